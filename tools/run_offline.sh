#!/usr/bin/env bash
# Usage, in a folder made by pack_offline.py: run.sh SUITE MINUTES [arguments of suite.py]
# Installs beside the machine's own packages, compiles mmcv, and runs the suite until MINUTES have
# passed in all. Run it again to go on. Records, checkpoints and mmcv's wheel are kept in out/.
# In place of a suite, "tests" runs the tests that need CUDA.
set -euo pipefail
suite=${1:?give a suite} minutes=${2:?give the minutes}
shift 2
cd "$(dirname "$0")"
bundle=$PWD python=${PYTHON:-python3}
PAIRSEG_COMMIT=$(cat COMMIT)
export PAIRSEG_COMMIT PIP_NO_INDEX=1 PIP_NO_DEPS=1 PIP_FIND_LINKS=wheels
export HF_HUB_OFFLINE=1 HF_HUB_CACHE=$bundle/hub XDG_CACHE_HOME=$bundle/out/cache

if [ ! -e env/ready ]; then
  "$python" -m venv --without-pip env
  # --system-site-packages would miss them if the machine's Python is itself in a venv.
  # addsitedir also runs their own .pth files, such as the one that gives Python 3.12 a distutils.
  "$python" -c 'import site
for folder in site.getsitepackages(): print(f"import site; site.addsitedir({folder!r})")' \
    >"$(env/bin/python -c 'import site; print(site.getsitepackages()[0])')/machine.pth"
  env/bin/python -m pip install --quiet wheels/*.whl
  env/bin/python -m pip install --quiet --no-build-isolation --editable project
  env/bin/pairseg setup
  touch env/ready
fi

mkdir -p out
cd project
if [ "$suite" = tests ]; then
  # Other files of tests import extras, which the bundle leaves out.
  mapfile -t files < <(grep -rl --include '*.py' mark.cuda tests)
  timeout "${minutes}m" ../env/bin/python -m pytest -m cuda -rA "${files[@]}" "$@" |
    tee ../out/cuda_tests.txt
  exit
fi
left=$(awk "BEGIN { print $minutes - $SECONDS / 60 }")
exec ../env/bin/python benchmarks/suite.py "$suite" --deadline "$left" \
  --work-dir ../out/work --results ../out/results "$@"
