"""A table of a layer's ships, by image and by length."""

from bisect import bisect_right
from itertools import pairwise

from .layer_formats import Layer

_LENGTHS = (25, 50, 100, 200)  # metres, between one column and the next
_MAX_IMAGES = 20


def format_counts(layer: Layer) -> str:
    """The images with the most ships come first."""
    counts = {source: [0] * (len(_LENGTHS) + 2) for source in layer.searches}
    for feature in layer.features:
        ship = feature["properties"]
        counts[ship["source"]][0] += 1
        if ship["length_m"] is not None:
            counts[ship["source"]][1 + bisect_right(_LENGTHS, ship["length_m"])] += 1
    rows = sorted(counts.items(), key=lambda row: -row[1][0])
    if rest := rows[_MAX_IMAGES:]:
        rows[_MAX_IMAGES:] = [(f"{len(rest)} more", _total(rest))]
    if len(rows) > 1:
        rows.append(("All", _total(rows)))
    spans = [f"{low}-{high} m" for low, high in pairwise(_LENGTHS)]
    titles = ["Ships", f"<{_LENGTHS[0]} m", *spans, f">={_LENGTHS[-1]} m"]
    lines = ["".join(f"{title:>10}" for title in titles) + "  Image"]
    lines += ["".join(f"{count:>10}" for count in row) + f"  {name}" for name, row in rows]
    if unplaced := sum(feature["properties"]["length_m"] is None for feature in layer.features):
        lines.append(f"{unplaced} ship(s) have no polygon or length, for want of a georeference.")
    return "\n".join(lines)


def _total(rows: list[tuple[str, list[int]]]) -> list[int]:
    return [sum(column) for column in zip(*(counts for _, counts in rows), strict=True)]
