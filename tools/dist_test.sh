#!/usr/bin/env bash
# Usage: dist_test.sh CONFIG PROCESSES CHECKPOINT [arguments of test.py]
exec bash "$(dirname "$0")/launch.sh" test.py "$@"
