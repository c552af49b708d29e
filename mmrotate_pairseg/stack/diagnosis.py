"""What is wrong with an environment, and the command that mends it."""

import subprocess
import sys
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec

from ..errors import StackError
from . import packages

SETUP = "pairseg setup"


@dataclass(frozen=True)
class Problem:
    """``part`` is the module at fault, or "families" if they are mixed."""

    part: str
    cause: str
    remedy: str = SETUP

    def __str__(self) -> str:
        return f"{self.cause}\n  To mend it, run: {self.remedy}"


# In the order in which they build on each other: a module, a use of it, and what a failure means.
_PROBES = (
    ("opencv", "import cv2", "OpenCV does not import; opencv-python may have overwritten it"),
    (
        "torch",
        "import torch, torchvision; torchvision.ops.nms(torch.zeros(1, 4), torch.ones(1), 0.5)",
        "torch and torchvision are missing or do not match",
    ),
    (
        "mmcv",
        "import torch, mmcv.ops; box = torch.ones(1, 5); "
        "mmcv.ops.box_iou_rotated(*[box.cuda() if torch.cuda.is_available() else box] * 2)",
        "mmcv is missing, or its ops are not compiled for this torch and device",
    ),
    ("mmrotate", "import mmrotate.models", "mmdet or mmrotate is missing or does not import"),
)


def diagnose() -> list[Problem]:
    """Check the environment in child processes, which a crash in compiled code cannot take down."""
    for module in packages.FAMILIES:
        if len(names := packages.providers(module)) > 1:
            remedy = f"pip uninstall {' '.join(names)} && {SETUP}"
            return [Problem("families", f"{' and '.join(names)} overwrite each other", remedy)]
    problems = []
    if _failure("\n".join(code for _, code, _ in _PROBES)):
        for part, code, meaning in _PROBES:
            if error := _failure(code):
                problems.append(_explain(Problem(part, f"{meaning} ({error})")))
                break
    missing = [name for name in (*packages.EXTRAS, "mim") if find_spec(name) is None]
    return problems + [Problem(name, f"{name} is not installed") for name in missing]


def opencv_imports() -> bool:
    return _failure("import cv2") is None


def require_stack() -> None:
    """Raise an error with advice unless torch, mmcv's ops and the rest are there."""
    for module in ("torch", "mmcv._ext", "mmdet", "mmrotate", "timm", "safetensors"):
        try:
            import_module(module)
        except ImportError as error:
            what = "mmcv with compiled ops" if module == "mmcv._ext" else module
            problem = Problem(module, f"The plugin needs {what} ({error}).")
            raise StackError(f"{problem}\n  For details, run: pairseg doctor") from error


def _failure(code: str) -> str | None:
    """The last line that a piece of code prints when it fails, or None if it works."""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    lines = result.stderr.strip().splitlines() or [f"exit status {result.returncode}"]
    return lines[-1] if result.returncode else None


def _explain(problem: Problem) -> Problem:
    """mmrotate 1.0.0rc1 has one import that Python 3.10 removed; no reinstall mends that."""
    if "'Sequence' from 'collections'" not in problem.cause:
        return problem
    source = "git+https://github.com/open-mmlab/mmrotate@1.x"
    return Problem(problem.part, problem.cause, f"pip install --force-reinstall --no-deps {source}")
