"""Rasters with vector layers as a labelled set: which layers are of ships, and of which images."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..errors import PairSegError
from . import layers, layout
from .formats import check_size
from .identity import ImageIndex, stated_file
from .placing import Placer
from .record import LabelledImage
from .results import searched_images, searched_windows
from .vectors import NotALayerError, read_layers


class Reading(NamedTuple):
    records: list[LabelledImage]
    notes: list[str]
    errors: list[str]


def read_ship_layers(files: Sequence[Path], index: ImageIndex, chosen: bool) -> Reading:
    """The parts of the layers that hold ships, rather than an area of interest or a coast.

    ``chosen`` says that the user named the file.
    """
    result, found = Reading([], [], []), []
    for file in files:
        try:
            check_size(file)
            found += [(file, layer) for layer in read_layers(file)]
        except NotALayerError as error:
            if file.suffix.lower() != ".json" and (chosen or file.stem in index):
                result.errors.append(str(error))
        except PairSegError as error:
            result.errors.append(str(error))
    any_has_fields = any(layers.has_ship_fields(layer) for _, layer in found)
    for file, layer in found:
        is_ships = layers.has_ship_fields(layer) or (
            layers.could_be_ships(layer) and (file.stem in index or not any_has_fields)
        )
        try:
            if is_ships:
                result.records.extend(layers.read_ships(file, layer))
            elif len(layer.geometries):
                name = layers.layer_name(file, layer)
                result.notes.append(f"{name}: not taken for ships; if it is, give it a field class")
        except PairSegError as error:
            result.errors.append(str(error))
    return result


def by_layer(parts: Iterable[LabelledImage]) -> list[list[LabelledImage]]:
    groups = defaultdict(list)
    for part in parts:
        groups[part.layer].append(part)
    return list(groups.values())


def label_with_layers(
    parts: Sequence[LabelledImage], index: ImageIndex, images: Sequence[Path], whole_folder: bool
) -> Reading:
    """A record for each image that the layers are about.

    Args:
        images: those that have no other labels.
        whole_folder: a raster near a layer is part of the set even if no polygon lies on it.
    """
    labeller, result = _Labeller(index, images, whole_folder), Reading([], [], [])
    for layer in by_layer(parts):
        try:
            result.records.extend(labeller.label(layer))
        except PairSegError as error:
            result.errors.append(str(error))
    labelled = {record.image for record in result.records}
    empty = [record for image, record in labeller.open_water.items() if image not in labelled]
    result.records.extend(empty)
    result.notes.extend(labeller.notes)
    if empty:
        result.notes.append(
            f"{len(empty)} image(s), such as {empty[0].image}, have no polygon on them, and count"
            " as open water"
        )
    return result


class _Labeller:
    def __init__(self, index: ImageIndex, images: Sequence[Path], whole_folder: bool) -> None:
        self.notes: list[str] = []
        self.open_water: dict[Path, LabelledImage] = {}
        self._index, self._whole_folder, self._placer = index, whole_folder, Placer()
        self._under: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for image in images:
            folders = layout.folders_of(image)
            for depth in range(len(folders) + 1):
                self._under[folders[:depth]].append(image)

    def label(self, parts: list[LabelledImage]) -> list[LabelledImage]:
        first = parts[0]
        paths_hold = any(map(self._index.stated, parts))
        for part in parts:
            part.image = self._image_of(part, paths_hold)
        if missing := [part for part in parts if part.image_name and part.image is None]:
            message = f"{first.layer}: no image at {missing[0].image_name}, nor one of its name"
            if not any(part.image for part in parts):
                raise PairSegError(f"{message}; put the rasters beside the layer")
            self.notes.append(f"{message}; the ships of {len(missing)} such are left out")
            parts = [part for part in parts if part.image or not part.image_name]
        named = [part.image for part in parts if part.image]
        if first.image:  # the file is of this one image
            records, notes = self._placer.place(parts, named)
            self.notes += notes
            return records

        batch = searched_images(first.source)
        entries = [replace(first, image_name=name, shares_file=True) for name in batch or []]
        searched = list(filter(None, (self._image_of(entry, paths_hold) for entry in entries)))
        beside = self._images_near(first.source)
        near = dict.fromkeys(named + searched + beside + self._neighbours(named))
        records, notes = self._placer.place(parts, near, set(searched))
        self.notes += notes
        empty = self._looked_at(first, searched)
        if batch is None and self._whole_folder:
            taken = {record.image for record in records}
            empty = self._placer.untouched(parts, [one for one in beside if one not in taken])
        for image in empty:
            self.open_water[image] = LabelledImage(first.source, first.format, [], image=image)
        return records

    def _looked_at(self, layer: LabelledImage, batch: Sequence[Path]) -> list[Path]:
        """A batch's images, less those outside its area of interest. Notes those partly inside."""
        windows, images = searched_windows(layer.source), []
        for image in batch:
            path = os.path.abspath(image)
            if path in windows and windows[path] is None:
                continue
            images.append(image)
            raster = self._placer.raster(image) if path in windows else None
            if raster and windows[path] != [0, 0, *raster.size]:
                self.notes.append(
                    f"{layer.layer}: only part of {image.name} was searched, but all of it counts"
                    " as labelled; draw any other ships, or clip the raster"
                )
        return images

    def _image_of(self, part: LabelledImage, paths_hold: bool) -> Path | None:
        """A part's image, in the set or not.

        If none of a layer's paths leads into the set, the images in it are taken for copies.
        """
        outside = None if self._index.stated(part) else stated_file(part)
        return outside if outside and paths_hold else self._index.find(part) or outside

    def _images_near(self, layer: Path) -> list[Path]:
        """Those under the layer's folder or, if it has none, under the nearest that has."""
        folders = layout.folders_of(layer)
        groups = (self._under.get(folders[:depth]) for depth in range(len(folders), -1, -1))
        return next(filter(None, groups), [])

    def _neighbours(self, images: Sequence[Path]) -> list[Path]:
        """The images beside those that lie outside the set, on which ships may have been added."""
        folders = {image.parent for image in images if self._index.at(image) is None}
        files = [file for folder in sorted(folders) for file in layout.files_in(folder)]
        return [image for image in layout.find_images(files) if self._index.at(image) is None]
