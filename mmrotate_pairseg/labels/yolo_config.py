"""The ``data.yaml`` of a YOLO set, or what stands in for it: class names and splits."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ..errors import PairSegError
from .layout import split_named
from .record import reading, stated_path

_MAIN_NAMES = ("data.yaml", "data.yml", "dataset.yaml", "dataset.yml")
_YAML = (".yaml", ".yml")
_NAME_LISTS = ("classes.txt", "obj.names")
_FOLDERS_UP = 3  # from labels/train/ or train/labels/ to the data set's root


@dataclass(frozen=True, eq=False)
class YoloConfig:
    """``splits`` holds each split's image folders and list files."""

    path: Path | None = None
    names: dict[int, str] = field(default_factory=dict)
    splits: dict[str, list[Path]] = field(default_factory=dict)
    keypoints: bool = False


class YoloConfigs:
    """Finds the config for each label folder under a root, looking into no folder twice."""

    def __init__(self, root: Path) -> None:
        self._root = Path(os.path.abspath(root))
        self._listings: dict[Path, list[Path]] = {}
        self._configs: dict[Path, YoloConfig | None] = {}
        self._chosen: dict[Path, YoloConfig] = {}

    def for_folder(self, folder: Path) -> YoloConfig:
        """The nearest config. Within the root, ``data.yaml`` wins over a YAML of another name."""
        if folder not in self._chosen:
            self._chosen[folder] = self._choose(Path(os.path.abspath(folder)))
        return self._chosen[folder]

    def _choose(self, folder: Path) -> YoloConfig:
        places = [folder, *folder.parents]
        inside = len(folder.parts) - len(self._root.parts) + 1
        past_labels = max((k + 3 for k, p in enumerate(places) if p.name == "labels"), default=0)
        has_main = any(self._named(place, _MAIN_NAMES) for place in places[:inside])
        for place in places[: max(inside, past_labels, _FOLDERS_UP)]:
            configs = self._named(place, _MAIN_NAMES)[:1]
            if not configs and not has_main:
                files = [path for path in self._listing(place) if path.suffix.lower() in _YAML]
                configs = list(filter(None, map(self._config, files)))
            if any(config.names != configs[0].names for config in configs):
                raise PairSegError(
                    f"{place}: {' and '.join(str(c.path and c.path.name) for c in configs)} list"
                    " different classes; call the right one data.yaml"
                )
            if configs := configs or self._named(place, _NAME_LISTS):
                return configs[0]
        return YoloConfig()

    def _named(self, folder: Path, names: tuple[str, ...]) -> list[YoloConfig]:
        files = [path for path in self._listing(folder) if path.name.lower() in names]
        return list(filter(None, map(self._config, files)))

    def _listing(self, folder: Path) -> list[Path]:
        if folder not in self._listings:
            names = sorted(os.listdir(folder)) if os.access(folder, os.R_OK) else []
            wanted = [n for n in names if n.lower().endswith(_YAML) or n.lower() in _NAME_LISTS]
            self._listings[folder] = [folder / name for name in wanted if name[0] != "."]
        return self._listings[folder]

    def _config(self, path: Path) -> YoloConfig | None:
        if path not in self._configs:
            with reading(path):
                self._configs[path] = _read_config(path)
        return self._configs[path]


def _read_config(path: Path) -> YoloConfig | None:
    """None for a YAML file about something else, which is not even parsed."""
    if path.suffix.lower() not in _YAML:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        names = [line for line in lines if line.strip()]
        if any(not line.strip() for line in lines[: len(names)]):
            raise ValueError("a blank line among the names leaves their numbers in doubt")
        return YoloConfig(path, _numbered(names))
    text = path.read_bytes()
    if path.name.lower() not in _MAIN_NAMES and not re.search(rb"\bnames\W?\s*:", text):
        return None
    try:
        # Every value stays text, so that a class may be called "no" and no date can be wrong.
        content = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise PairSegError(f"{path}: {' '.join(str(error).split())}") from error
    if not isinstance(content, dict) or "names" not in content:
        return None
    splits = _splits(path.parent, content)
    return YoloConfig(path, _numbered(content["names"]), splits, "kpt_shape" in content)


def _numbered(names: Any) -> dict[int, str]:
    names = [names] if isinstance(names, str) else names
    numbered = names if isinstance(names, dict) else dict(enumerate(names))
    if not all(isinstance(name, str) for name in numbered.values()):
        raise ValueError("names must be a list of class names, or give one for each number")
    return {int(index): name.strip() for index, name in numbered.items()}


def _splits(folder: Path, content: dict) -> dict[str, list[Path]]:
    splits = {}
    for key, value in content.items():
        if key.isalpha() and (split := split_named(key)):
            texts = [text for text in (value if isinstance(value, list) else [value]) if text]
            found = [next(_places(folder, content.get("path"), text), None) for text in texts]
            splits[split] = [place for place in found if place]
    if splits.get("train") == splits.get("val"):  # a set with no val names its train twice
        splits["train"] = splits["val"] = []
    return {split: places for split, places in splits.items() if places}


def _places(folder: Path, base: str | None, text: str) -> Iterator[Path]:
    """What a path may mean. It is often another machine's, so that only its end still holds."""
    parts = f"{stated_path(base) or ''}/{stated_path(text)}".split("/")
    parts = [part for part in parts if part not in ("", ".", "..")]
    for start in range(len(parts)):
        if (place := folder.joinpath(*parts[start:])).exists():
            yield place
