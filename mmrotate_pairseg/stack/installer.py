"""Installs what the training stack lacks, in the one order that gives mmcv its ops."""

import os
import platform
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import PairSegError
from . import packages
from .cuda import find_toolkit
from .diagnosis import SETUP, diagnose, opencv_imports

_TORCH_BUILD = (
    "import torch; gpu = torch.cuda.is_available();"
    "print(torch.__version__, 'sm%d%d' % torch.cuda.get_device_capability() if gpu else 'cpu')"
)


def install() -> None:
    """Mend one problem after another. Whatever already works is left alone."""
    tried, had_windows = set(), packages.version(packages.WINDOWED_OPENCV) is not None
    while problems := diagnose():
        problem = problems[0]
        if problem.remedy != SETUP:
            raise PairSegError(str(problem))
        if problem.part in tried:
            raise PairSegError(f"{problem.cause}, even after installing it; use a new environment")
        tried.add(problem.part)
        print(f"pairseg setup: {problem.cause}", flush=True)
        try:
            _mend(problem.part)
        finally:  # detection must go on working, even if this step failed
            if packages.version(packages.WINDOWED_OPENCV) and not (
                had_windows and opencv_imports()
            ):
                _restore_opencv()


def _restore_opencv() -> None:
    """opencv-python stays on pip's list, so that pip does not bring it back over this one."""
    version = packages.version(packages.HEADLESS_OPENCV) or "4.*"
    _pip("install", "--force-reinstall", "--no-deps", f"{packages.HEADLESS_OPENCV}=={version}")


def _mend(part: str) -> None:
    upstream = [name for module in packages.FAMILIES for name in packages.providers(module)]
    upstream = [name for name in upstream if not name.startswith("onedl-")]
    if part == "opencv":
        _restore_opencv()
    elif part in packages.EXTRAS:
        _pip("install", *packages.EXTRAS)
    elif part == "mim":
        _pip("install", "openmim" if upstream else packages.TOOLBOXES[-1])
    elif upstream:
        raise PairSegError(
            "upstream OpenMMLab is installed but does not work, and cannot be mixed with the"
            f" default stack.\n  To replace it, run: pip uninstall {' '.join(upstream)} && {SETUP}"
        )
    elif part == "torch":
        _pip("install", *packages.TORCH)
    elif part == "mmcv":
        _pip("install", *packages.BUILD_TOOLS, packages.ENGINE)
        wheel = str(_mmcv_wheel())
        _pip("install", "--force-reinstall", "--no-deps", wheel)
        _pip("install", wheel)
    else:
        _pip("install", *packages.TOOLBOXES)


def _mmcv_wheel() -> Path:
    """mmcv with ops for this torch and GPU. pip's own cache does not know what a wheel is for."""
    build = subprocess.check_output([sys.executable, "-c", _TORCH_BUILD], text=True).split()[-2:]
    key = [packages.MMCV.replace("==", "-"), "torch", *build, sys.implementation.cache_tag]
    folder = user_cache_path("mmrotate_pairseg") / "-".join([*key, platform.machine()])
    if not any(folder.glob("*.whl")):
        _compile_mmcv(folder, *build)
    return next(folder.glob("*.whl"))


def _compile_mmcv(folder: Path, torch_version: str, device: str) -> None:
    if tuple(map(int, torch_version.split(".")[:2])) >= (2, 14):
        remedy = f"pip install {' '.join(packages.TORCH)} && {SETUP}"
        raise PairSegError(f"mmcv does not compile against torch {torch_version}; run: {remedy}")
    if os.name == "posix" and not shutil.which(os.environ.get("CXX", "c++").split()[0]):
        raise PairSegError("compiling mmcv needs a C++ compiler; install g++ or clang")
    flags = dict(CFLAGS="-O2 -g0", CXXFLAGS="-O2 -g0", FORCE_CUDA="0")
    if device != "cpu":
        flags |= _cuda_environment()
    print("Compiling mmcv's ops. This takes about ten minutes, once per torch version.", flush=True)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])  # for ninja
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as draft:
        # In pip's usual isolation the build cannot see torch, and silently leaves the ops out.
        options = ("--no-build-isolation", "--no-deps", "--no-cache-dir", "--wheel-dir", draft)
        _pip("wheel", *options, packages.MMCV, PATH=path, **flags)
        for wheel in Path(draft).glob("*.whl"):
            wheel.replace(folder / wheel.name)


def _cuda_environment() -> dict[str, str]:
    toolkit = find_toolkit()
    if toolkit is None:
        raise PairSegError(
            "compiling mmcv for a GPU needs nvcc; install the CUDA toolkit, or set CUDA_HOME"
        )
    if toolkit.lacks and not toolkit.spare:
        raise PairSegError(str(toolkit))
    return toolkit.environment() | dict(FORCE_CUDA="1")


def _pip(*arguments: str, **environment: str) -> None:
    command = [sys.executable, "-m", "pip", *arguments]
    if subprocess.run(command, env=os.environ | environment).returncode:
        raise PairSegError(f"this failed, as shown above: pip {' '.join(arguments)}")
