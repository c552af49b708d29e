"""How data sets are laid out: which files and folders are what."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from ..imagery.rasters import IMAGE_SUFFIXES
from ..imagery.sources import images_among, source_stem

SCORES_FOLDER = "with_scores"

# Folders of published data sets that repeat the images' names without being images or labels.
_OTHER_FOLDERS = {"__macosx", "segmentations", "landmask", "masks", "horizontal bounding boxes"}
_OTHER_FOLDERS |= {"work_dirs", "vis_data", SCORES_FOLDER}  # and those of our own commands
_OWN_PICTURES = (".ships.jpg", "contact_sheet.jpg")
_OTHER_TEXT = re.compile(
    r"(readme|licen[cs]e|notes).*|_?classes|label(s|map)|class_names", re.IGNORECASE
)
_SPLIT = re.compile(r"(?:^|[\W_])(trainval|train|val|test)(?:ing|id|idation)?\d*$", re.IGNORECASE)


def walk(root: Path) -> Iterator[Path]:
    """The files under a folder, in order, less hidden ones. Links are followed once."""
    seen = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        if "FullDataSet" in subfolders:  # HRSC2016 repeats all of it under Train and Test
            subfolders[:] = set(subfolders) - {"Train", "Test"}
        subfolders[:] = sorted(
            s for s in subfolders if s[0] != "." and s.lower() not in _OTHER_FOLDERS
        )
        yield from (Path(folder, name) for name in sorted(names) if name[0] != ".")


def files_near(label: Path) -> list[Path]:
    """The files beside a lone label file, and in the ``images`` folders that go with its own."""
    folder = Path(os.path.abspath(label)).parent
    twin = Path(*("images" if part == "labels" else part for part in folder.parts))
    others = [base / name for base in (folder, folder.parent) for name in ("images", "JPEGImages")]
    places = [place for place in dict.fromkeys([folder, twin, *others]) if place.is_dir()]
    return [file for place in places for file in files_in(place)]


def files_in(folder: Path) -> list[Path]:
    """A folder's own files, less hidden ones, and the manifest of each product in it."""
    files = [file for file in sorted(folder.iterdir()) if file.name[0] != "."]
    return [file / "manifest.safe" if file.suffix == ".SAFE" else file for file in files]


def find_images(files: Sequence[Path]) -> list[Path]:
    """The images among some files, less the pictures that our own commands draw."""
    return [image for image in images_among(files) if not image.name.endswith(_OWN_PICTURES)]


def outside_images(files: Sequence[Path], images: Sequence[Path]) -> list[Path]:
    """The files that are no image, nor in the folder of a product."""
    products = tuple(
        f"{image}{os.sep}"
        for image in images
        if image.suffix.lower() not in IMAGE_SUFFIXES and image.is_dir()
    )
    known = set(images)
    return [file for file in files if file not in known and not str(file).startswith(products)]


def mosaic_pieces(others: Sequence[Path], images: Sequence[Path]) -> list[Path]:
    """The rasters that a VRT or STAC item stands for, which may still have labels of their own."""
    rasters = [file for file in others if file.suffix.lower() in IMAGE_SUFFIXES]
    stems = set(map(source_stem, images)) if rasters else set()
    return [file for file in rasters if file.stem not in stems]


def is_split_list(path: Path) -> bool:
    """Whether a file lists a split's images, as ``ImageSets/Main/test_inshore.txt`` does."""
    named = path.stem.isalpha() and split_named(path.stem) is not None
    return (named or "ImageSets" in path.parts[-3:]) and path.suffix.lower() == ".txt"


def is_aside(path: Path) -> bool:
    """Whether a file with a label's extension is known to be something else."""
    is_text = path.suffix.lower() == ".txt"
    return path.name.endswith(".aux.xml") or (is_text and bool(_OTHER_TEXT.fullmatch(path.stem)))


@lru_cache(maxsize=1024)
def split_named(name: str) -> str | None:
    """The split that a name such as ``Validation`` or ``instances_val2017`` ends in."""
    match = _SPLIT.search(name)
    return match[1].lower() if match else None


def as_file_name(name: str) -> str:
    """An image's name with an extension, which lists leave out, so that its own dots are kept."""
    return name if Path(name).suffix.lower() in IMAGE_SUFFIXES else f"{name}.image"


def folders_of(path: Path | str) -> tuple[str, ...]:
    """The names of the folders above a file, outermost first."""
    return tuple(os.path.abspath(path).split(os.sep)[1:-1])


def common_folder(files: Iterable[Path]) -> Path:
    folders = {os.path.dirname(os.path.abspath(file)) for file in files}
    return Path(os.path.commonpath(list(folders) or ["."]))


def folders_under(root: Path, path: Path) -> tuple[str, ...]:
    """The folders between a root and a file; none if the file is elsewhere."""
    outer, folders = folders_of(os.path.join(root, "file")), folders_of(path)
    return folders[len(outer) :] if folders[: len(outer)] == outer else ()
