"""The CUDA toolkit that would compile mmcv's ops, and the headers that it may lack."""

import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

# torch's own headers include these. A toolkit cut down to nvcc has none of them.
_HEADERS = ("cusparse.h", "cublas_v2.h", "cusolverDn.h")


@dataclass(frozen=True)
class Toolkit:
    """``lacks`` names a header that nvcc does not find, and ``spare`` the folders that have it."""

    home: Path
    lacks: str | None
    spare: list[Path]

    def __str__(self) -> str:
        if self.lacks is None:
            return str(self.home)
        remedy = "install the whole toolkit"
        if self.spare:
            remedy = "pairseg setup takes the headers that came with torch"
        return f"{self.home} lacks {self.lacks}, where mmcv's build would stop; {remedy}"

    def environment(self) -> dict[str, str]:
        """The variables under which torch's extensions compile."""
        variables = dict(CUDA_HOME=str(self.home))
        if self.spare:
            folders = [os.environ.get("CPATH"), *map(str, self.spare)]
            variables["CPATH"] = os.pathsep.join(filter(None, folders))
        return variables


def find_toolkit() -> Toolkit | None:
    """The one that torch would use."""
    given = os.environ.get("CUDA_HOME") or os.environ.get("CUDA_PATH")
    usual = os.pathsep.join([os.environ.get("PATH", ""), "/usr/local/cuda/bin"])
    nvcc = shutil.which("nvcc", path=Path(given, "bin") if given else usual)
    if nvcc is None:
        return None
    with tempfile.TemporaryDirectory() as draft:
        Path(draft, "probe.cu").write_text("".join(f"#include <{name}>\n" for name in _HEADERS))
        command = [nvcc, "--verbose", "--preprocess", "probe.cu"]
        log = subprocess.run(command, cwd=draft, capture_output=True, errors="replace").stderr
    home = Path(nvcc).parents[1]
    # torch would take the folder of a link or a wrapper for the toolkit's.
    if (top := re.search(r"^#\$ TOP=(.+)", log, re.MULTILINE)) and Path(top[1], "include").is_dir():
        home = Path(top[1]).resolve()
    lacks = next((name for name in _HEADERS if name in log), None)
    return Toolkit(home, lacks, _torch_headers() if lacks else [])


def _torch_headers() -> list[Path]:
    """In NVIDIA's wheels: ``nvidia/cu13/include``, or before CUDA 13 a folder per library."""
    nvidia = find_spec("nvidia")
    roots = (nvidia and nvidia.submodule_search_locations) or []
    folders = [folder for root in roots for folder in sorted(Path(root).glob("*/include"))]
    return [folder for folder in folders if any((folder / name).exists() for name in _HEADERS)]
