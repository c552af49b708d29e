#!/usr/bin/env bash
# Makes an environment in PREFIX with upstream OpenMMLab and this checkout. Needs micromamba.
set -euo pipefail
prefix=${1:?give a folder}
micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
  python=3.11 'mmcv=2.0.1=cpu*' torchvision pip
install() { "$prefix/bin/python" -m pip install --quiet "$@"; }
install mmdet==3.1.0 mmrotate==1.0.0rc1 openmim 'numpy<2' 'opencv-python<4.12' \
  timm safetensors onnx --editable "$(dirname "$0")/..[dev]"
install 'setuptools==80.*' # openmim's dependencies ask for one too old to build this package
# The one import of mmrotate 1.0.0rc1 that Python 3.10 removed.
perl -pi -e 's/^from collections import Sequence/from collections.abc import Sequence/' \
  "$prefix"/lib/python3.11/site-packages/mmrotate/models/detectors/refine_single_stage.py
