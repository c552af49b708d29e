"""From the ships of a layer, in degrees, to the pixels of the rasters that they lie on."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import shapely

from ..errors import PairSegError
from ..imagery.rasters import open_scene
from .identity import stated_file
from .record import LabelledImage, Shape

if TYPE_CHECKING:
    from ..imagery.georeference import Georeference

_BORDER = np.array([(x, y) for x in range(5) for y in range(5) if {x, y} & {0, 4}]) / 4
_MARGIN = 0.05  # of a footprint, for the bulge of its edges between the points of _BORDER


@dataclass(frozen=True)
class Raster:
    size: tuple[int, int]
    georeference: "Georeference"

    def place(self, shapes: Sequence[Shape], envelopes: shapely.STRtree) -> dict[int, Shape]:
        """The shapes that touch this raster, in its pixels, by their position in ``shapes``."""
        near = np.unique(envelopes.query(self._footprints)[1]).tolist()
        if not near:
            return {}
        rings = [ring for row in near for ring in shapes[row].polygons]
        pixels = self.georeference.to_pixels(np.concatenate(rings))
        pieces = iter(np.split(pixels, np.cumsum([len(ring) for ring in rings])))
        placed = {}
        for row in near:
            polygons = tuple(next(pieces) for _ in shapes[row].polygons)
            every = np.concatenate(polygons)
            if (every.max(axis=0) > 0).all() and (every.min(axis=0) < self.size).all():
                placed[row] = replace(shapes[row], polygons=polygons)
        return placed

    def holds_centre(self, shape: Shape) -> bool:
        x, y = np.concatenate(shape.polygons).mean(axis=0)
        return 0 <= x < self.size[0] and 0 <= y < self.size[1]

    @cached_property
    def _footprints(self) -> np.ndarray:
        """Boxes in degrees round the raster: one, and its copies a turn to the west and east."""
        longitude, latitude = self.georeference.locate(_BORDER * self.size).T
        longitude = (longitude - longitude[0] + 180) % 360 - 180 + longitude[0]
        across, up = np.ptp(longitude) * _MARGIN, np.ptp(latitude) * _MARGIN
        turns = np.array([-360, 0, 360])
        west, east = longitude.min() - across + turns, longitude.max() + across + turns
        return shapely.box(west, latitude.min() - up, east, latitude.max() + up)


class Placer:
    """Places layers on images, each of which it opens once."""

    def __init__(self) -> None:
        self._rasters: dict[Path, Raster | None] = {}

    def raster(self, image: Path | None) -> Raster | None:
        """None for an image that is missing or has no georeference."""
        if image is None or not image.exists():
            return None
        if image not in self._rasters:
            with open_scene(image) as scene:
                place = scene.georeference
                self._rasters[image] = None if place is None else Raster(scene.size, place)
        return self._rasters[image]

    def place(
        self,
        parts: Sequence[LabelledImage],
        images: Collection[Path],
        searched: Collection[Path] = (),
    ) -> tuple[list[LabelledImage], list[str]]:
        """One layer as a record for each image that it has ships on or names, and notes.

        Args:
            parts: those of the layer whose ``image`` was found, and those that name none.
            images: where a polygon may lie that names no image, or one that it is not on.
            searched: the images that the layer is known to be of, which win where rasters overlap.
        """
        first = parts[0]
        on_image: dict[Path, list[Shape]] = defaultdict(list)
        loose, notes = [], [note for part in parts for note in part.notes]
        sources: dict[Path, str | None] = {}
        for part in parts:
            if part.image is not None:
                if (
                    part.shapes
                    and sources.setdefault(part.image, part.image_name) != part.image_name
                ):
                    _check_same(part, sources[part.image])
                placed, strays = self._on_own_image(part)
                on_image[part.image] += placed
                loose += strays
            elif part.unit == "pixels":
                raise PairSegError(
                    f"{part.layer}: {len(part.shapes)} ships have neither a polygon nor an image;"
                    " name the file after the image, or fill in the field source"
                )
            else:
                loose += part.shapes
        lost = overlapped = 0
        for shape, homes in zip(loose, self._homes(loose, images), strict=True):
            homes = {image: homes[image] for image in homes if image in searched} or homes
            if len(homes) > 1 and any(part.image_name for part in parts):
                one, other, *_ = homes
                raise PairSegError(
                    f"{first.layer}: the polygon at {_where(shape)} lies on both {one} and {other};"
                    " put the right one in its field source"
                )
            lost += not homes
            overlapped += len(homes) > 1
            for image, in_pixels in homes.items():
                on_image[image].append(in_pixels)
        if lost and not any(on_image.values()):
            raise PairSegError(
                f"{first.layer}: no polygon lies on a georeferenced image (the first is at"
                f" {_where(loose[0])}); put the rasters beside it, and check its coordinate system"
            )
        if lost:
            notes.append(f"{first.layer}: {lost} polygons lie on no image, and are left out")
        if overlapped:
            notes.append(f"{first.layer}: {overlapped} polygons label each of several images")
        records = [
            replace(first, shapes=shapes, image=image, unit="pixels", notes=[], pixel_shapes=None)
            for image, shapes in on_image.items()
        ]
        return records, notes + _scattered(records)

    def untouched(self, parts: Sequence[LabelledImage], images: Collection[Path]) -> list[Path]:
        """The georeferenced images on which none of a layer's polygons lies."""
        shapes = [shape for part in parts if part.unit == "degrees" for shape in part.shapes]
        envelopes = _envelopes(shapes if images else [])
        rasters = {image: self.raster(image) for image in images}
        return [image for image, one in rasters.items() if one and not one.place(shapes, envelopes)]

    def _on_own_image(self, part: LabelledImage) -> tuple[list[Shape], list[Shape]]:
        """A part's shapes in pixels, and those that were moved or pasted off its image."""
        if part.unit == "pixels" or not part.shapes:
            return part.shapes, []
        raster = self.raster(part.image) or self.raster(stated_file(part))
        # Versions fit control points differently, so older results' degrees do not lead back.
        may_differ = raster and not part.shares_file and _by_control_points(raster)
        if part.pixel_shapes and (raster is None or may_differ):
            return part.pixel_shapes, []
        if raster is None:
            raise PairSegError(
                f"{part.layer}: its polygons are in degrees, but {part.stem} is missing or has no"
                " georeference; put the georeferenced image with the labels"
            )
        placed = raster.place(part.shapes, _envelopes(part.shapes))
        return list(placed.values()), [s for k, s in enumerate(part.shapes) if k not in placed]

    def _homes(self, shapes: Sequence[Shape], images: Collection[Path]) -> list[dict[Path, Shape]]:
        """Each shape in the pixels of the images that hold its centre, or else that it touches."""
        if not shapes:
            return []
        centred: list[dict[Path, Shape]] = [{} for _ in shapes]
        touched: list[dict[Path, Shape]] = [{} for _ in shapes]
        envelopes = _envelopes(shapes)
        for image in images:
            if raster := self.raster(image):
                for row, shape in raster.place(shapes, envelopes).items():
                    (centred if raster.holds_centre(shape) else touched)[row][image] = shape
        return [best or other for best, other in zip(centred, touched, strict=True)]


def _check_same(part: LabelledImage, other: str | None) -> None:
    """Two sources that lead to one image must be one path, of which a user may type the end."""
    short, long = sorted([Path(part.image_name or "").parts, Path(other or "").parts], key=len)
    if short and long[-len(short) :] != short:
        raise PairSegError(
            f"{part.layer}: the sources {other} and {part.image_name} both lead to {part.image};"
            " keep the images in the folders that the layer names"
        )


def _by_control_points(raster: Raster) -> bool:
    return isinstance(raster.georeference.transform, list)


def _envelopes(shapes: Sequence[Shape]) -> shapely.STRtree:
    """Of each shape's first polygon only, as its second may be across the antimeridian."""
    if not shapes:
        return shapely.STRtree([])
    rings = [shape.polygons[0] for shape in shapes]
    owners = np.repeat(np.arange(len(rings)), [len(ring) for ring in rings])
    return shapely.STRtree(shapely.multipoints(np.concatenate(rings), indices=owners))


def _scattered(records: Sequence[LabelledImage]) -> list[str]:
    """Notes on features whose parts lie apart, as when a GIS has merged several ships."""
    notes = []
    for record in records:
        for shape in record.shapes:
            if len(shape.polygons) > 1:
                hulls = [shapely.MultiPoint(ring).convex_hull.buffer(1) for ring in shape.polygons]
                if (count := shapely.get_num_geometries(shapely.union_all(hulls))) > 1:
                    notes.append(
                        f"{record.layer}: a feature on {record.stem} has {count} separate parts,"
                        " which count as one ship"
                    )
    return notes


def _where(shape: Shape) -> str:
    longitude, latitude = shape.polygons[0][0]
    return f"longitude {longitude:.5f}, latitude {latitude:.5f}"
