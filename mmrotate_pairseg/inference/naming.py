"""What each image's results are called. Images are given by absolute path, or by address."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count, takewhile
from pathlib import PurePath

from ..imagery.sources import as_source, source_stem
from .journal import digest

_MAX_NAME_BYTES = 255


def choose_stems(images: Sequence[str], taken: Mapping[str, str]) -> dict[str, str]:
    """A stem for each image, given those that other images have ``taken``.

    It is the image's own. If images in different folders share one, every stem starts with the
    image's folders, from the first that differs. Namesakes in one folder are numbered.
    """
    own = {image: source_stem(as_source(image)) for image in [*taken, *images]}
    wanted = {own[image].casefold() for image in images}
    rivals = [image for image in own if own[image].casefold() in wanted]
    folders = {image: _folders(image) for image in rivals}
    if len({(folders[image], own[image].casefold()) for image in rivals}) > len(wanted):
        levels = zip(*folders.values(), strict=False)
        shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
        own = {image: "/".join([*folders[image][shared:], own[image]]) for image in images}
    return _numbered({image: own[image] for image in images}, set(taken.values()))


def file_name(stem: str, ending: str) -> str:
    """The two joined. A name too long for a file system ends in its digest instead."""
    folders, slash, name = stem.rpartition("/")
    if len(os.fsencode(name + ending)) > _MAX_NAME_BYTES:
        ending = f"-{digest(os.fsencode(name))}{ending}"
        while len(os.fsencode(name + ending)) > _MAX_NAME_BYTES:
            name = name[:-1]
    return folders + slash + name + ending


def _folders(image: str) -> tuple[str, ...]:
    """Less the root, or an address's scheme."""
    return tuple(part for part in PurePath(image).parts[1:-1] if part != "..")


def _numbered(wishes: Mapping[str, str], taken: set[str]) -> dict[str, str]:
    """Stems that differ even where file names ignore case."""
    stems, taken = {}, {stem.casefold() for stem in taken}
    numbers: dict[str, count] = defaultdict(lambda: count(2))
    for numbered in (False, True):  # so that no added number takes a real image's stem
        for image, wish in wishes.items():
            if image in stems:
                continue
            stem = wish
            while numbered and stem.casefold() in taken:
                stem = f"{wish}-{next(numbers[wish])}"
            if stem.casefold() not in taken:
                stems[image] = stem
                taken.add(stem.casefold())
    return stems
