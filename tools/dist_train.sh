#!/usr/bin/env bash
# Usage: dist_train.sh CONFIG PROCESSES [arguments of train.py]
exec bash "$(dirname "$0")/launch.sh" train.py "$@"
