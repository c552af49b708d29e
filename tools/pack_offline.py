"""Pack the last commit, wheels, backbone weights and data for a Linux machine with no network.

That machine must have torch, torchvision and a compiler. The other packages go in the versions that
this environment has, so run `make stack` first. There, run.sh in the folder does the rest.
"""

import argparse
import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from huggingface_hub import hf_hub_download
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mmrotate_pairseg.stack import packages

CHECKOUT = Path(__file__).resolve().parents[1]
BACKBONES = ["mobilenetv4_conv_small.e2400_r224_in1k", "resnet18.tv_in1k"]
# opencv-python needs a display's libraries, and its headless twin serves the same module.
LEFT_OUT = {"torch", "torchvision", packages.WINDOWED_OPENCV}
DATA_SETS = ("hrsc2016", "ssdd", "dota", "mixed")
JOIN = """#!/usr/bin/env bash
# Checks that every part beside this script has arrived whole, and unpacks them into bundle/ here.
set -euo pipefail
cd "$(dirname "$0")"
sha256sum --check --quiet SHA256SUMS
cut -d ' ' -f 3 SHA256SUMS | xargs cat | tar --extract --no-same-owner --file -
"""


def needed(python):
    """The names of the packages that the project and its tests need, at any depth."""
    stack = (*packages.BUILD_TOOLS, packages.ENGINE, packages.MMCV, *packages.TOOLBOXES)
    todo = [Requirement(text) for text in ("mmrotate_pairseg", "pytest", *stack, *packages.EXTRAS)]
    names = set()
    while todo:
        wanted = todo.pop()
        if (name := canonicalize_name(wanted.name)) in names | LEFT_OUT:
            continue
        names.add(name)
        places = [dict(python_version=python, extra=extra) for extra in ("", *wanted.extras)]
        for further in map(Requirement, metadata.requires(name) or ()):
            if not further.marker or any(map(further.marker.evaluate, places)):
                todo.append(further)
    return names - {"mmrotate-pairseg"}


def fetch_wheels(names, python, machine, folder):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    download = [*pip, "download", "--no-deps", "--dest", folder]
    tags = [f"manylinux_2_{glibc}" for glibc in range(17, 36)] + ["manylinux2014"]
    target = ["--python-version", python, *(f"--platform={tag}_{machine}" for tag in tags)]
    mmcv = Requirement(packages.MMCV).name
    pins = [f"{name}=={metadata.version(name)}" for name in sorted(names - {mmcv})]
    subprocess.run([*download, *target, *pins], check=True)
    for source in list(folder.glob("*.tar.gz")):  # pure Python, but published without a wheel
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, source], check=True)
        source.unlink()
    subprocess.run(
        [*download, "--no-build-isolation", f"--no-binary={mmcv}", packages.MMCV], check=True
    )


def pack(args, folder):
    def git(*words):
        return subprocess.check_output(["git", "-C", CHECKOUT, *words], text=True)

    git("archive", "--output", archive := folder / "project.tar", "HEAD")
    shutil.unpack_archive(archive, folder / "project")
    archive.unlink()
    (folder / "COMMIT").write_text(git("rev-parse", "--short=12", "HEAD"))
    shutil.copy(CHECKOUT / "tools" / "run_offline.sh", folder / "run.sh")
    for name in DATA_SETS:
        if source := getattr(args, name):
            shutil.copytree(source, folder / "project" / "data" / name)
    for backbone in args.backbones:
        hf_hub_download(f"timm/{backbone}", "model.safetensors", cache_dir=folder / "hub")
    lines = args.have.read_text().splitlines() if args.have else []
    there = {canonicalize_name(line.partition("==")[0]) for line in lines}
    fetch_wheels(needed(args.python) - there, args.python, args.machine, folder / "wheels")


def cut_into_parts(bundle, size, folder):
    """Write the bundle's archive as files of at most `size` bytes, with a script to join them."""
    folder.mkdir()
    archive = shutil.make_archive(bundle, "tar", bundle.parent, bundle.name)
    sums = []
    with open(archive, "rb") as file:
        while part := file.read(size):
            name = f"bundle.tar.{len(sums):03}"
            (folder / name).write_bytes(part)
            sums.append(f"{hashlib.sha256(part).hexdigest()}  {name}\n")
    (folder / "SHA256SUMS").write_text("".join(sums))
    (folder / "join.sh").write_text(JOIN)


def byte_count(text):
    """Such as 60M: thousands, millions or billions of bytes."""
    match = re.fullmatch(r"([1-9]\d*)([kMG])B?", text, re.IGNORECASE)
    if not match:
        raise argparse.ArgumentTypeError(f"give a size such as 500k, 60M or 2G, not {text}")
    return int(match[1]) * dict(k=10**3, m=10**6, g=10**9)[match[2].lower()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("out", type=Path, help="a new folder")
    add("--python", default="{}.{}".format(*sys.version_info), help="its version there")
    add("--machine", default="x86_64")
    add("--have", type=Path, help="`pip list --format freeze` from there; these are left out")
    add("--backbones", nargs="*", default=BACKBONES, help="timm's names")
    add("--part-size", type=byte_count, metavar="SIZE", help="cut it into files, such as of 60M")
    for data in DATA_SETS:
        add(f"--{data}", type=Path, metavar="ROOT")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} exists")
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=arguments.out.absolute().parent) as draft:
        (bundle := Path(draft, "bundle")).mkdir()
        pack(arguments, bundle)
        steps = f"bash {arguments.out.name}/run.sh"
        if arguments.part_size:
            cut_into_parts(bundle, arguments.part_size, parts := Path(draft, "parts"))
            bundle, steps = parts, f"cd {arguments.out.name} && bash join.sh && bash bundle/run.sh"
        bundle.rename(arguments.out)
    print(f"Copy {arguments.out} over, and there run: {steps} SUITE MINUTES")
