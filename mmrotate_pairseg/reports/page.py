"""One self-contained HTML page of a detector's scores and worst images."""

import base64
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np

from ..errors import PairSegError
from ..geometry.boxes import rescale
from ..imagery import drawing
from ..imagery.rasters import open_scene
from ..imagery.scenes import overview
from ..scoring.breakdown import Breakdown
from ..scoring.precision import IOU_THRESHOLDS, average_precision, curve, summarize
from .evaluation import Evaluation
from .figures import figure_rows, percent

_WORST, _PICTURE_SIDE = 8, 1200
_LINE_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")
_STYLE = """
body{font:15px/1.5 system-ui,sans-serif;max-width:1000px;margin:2em auto;padding:0 1em;color:#222}
.row{display:flex;flex-wrap:wrap;gap:1em 2.5em;align-items:start}.row>figure{flex:1 1 420px}
figure{margin:0;max-width:480px;overflow-wrap:anywhere}img,svg{width:100%}
td,th{padding:.15em .8em;border-bottom:1px solid #ddd;text-align:right}
td:first-child,th:first-child{text-align:left}table{border-collapse:collapse}
polyline{fill:none;stroke-width:2}svg text{font-size:12px}b.key{padding:0 .4em;color:#000}
"""


def render_page(evaluation: Evaluation, title: str) -> str:
    matches = evaluation.matches
    figures = summarize(matches)
    breakdown = Breakdown(matches, figures["best_F1_score"])
    groups = [
        (group.name, group.ships, *map(percent, (group.ap50, group.recall, group.iou)))
        for group in breakdown.groups(evaluation.classes)
    ]
    curves = {f"IoU {iou}": curve(matches, iou) for iou in (0.5, 0.6, 0.7, 0.8)}
    lines = {name: (one.recall, one.precision) for name, one in curves.items()}
    by_iou = np.nan_to_num([average_precision(matches, iou) for iou in IOU_THRESHOLDS])
    pictures = "".join(_picture(evaluation, breakdown, k) for k in breakdown.worst_images(_WORST))
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{escape(title)}</title><style>{_STYLE}</style>
<h1>{escape(title)}</h1>
<p>{len(evaluation.names)} images, {(~matches.truth.difficult).sum()} ships. At the suggested
threshold and IoU 0.5: {breakdown.hit.sum()} hits, {breakdown.missed.sum()} misses and
{breakdown.false_alarm.sum()} false alarms. AP is all-point unless named otherwise.</p>
{"".join(f"<p>{escape(note)}</p>" for note in evaluation.notes)}
<div class="row">{_table(("All scores", ""), figure_rows(figures))}
{_table(("Group", "Ships", "AP50", "Recall at threshold", "Mean IoU"), groups)}</div>
<h2>Curves</h2>
<div class="row">{_chart(lines, "Recall", "Precision", 0)}
{_chart({"": (IOU_THRESHOLDS, by_iou)}, "IoU threshold", "AP", 0.5)}</div>
<h2>Worst images</h2>
<p><b class="key" style="background:#3ce63c">hit</b>
<b class="key" style="background:#ffe100">miss</b>
<b class="key" style="background:#ff6464">false alarm</b></p>
<div class="row">{pictures or "None has a miss or a false alarm."}</div></html>
"""


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{line('th', header)}{''.join(line('td', row) for row in rows)}</table>"


def _chart(
    lines: dict[str, tuple[np.ndarray, np.ndarray]], x_name: str, y_name: str, x_start: float
) -> str:
    """An SVG line chart whose axes both end at 1."""
    parts = []
    for share in np.linspace(0, 1, 6):
        x, y = 50 + 400 * share, 290 - 280 * share
        parts.append(
            f'<path d="M{x} 10V290M50 {y}H450" stroke="#ddd"/>'
            f'<text x="26" y="{y + 4}">{share:.1f}</text>'
            f'<text x="{x - 8}" y="306">{x_start + (1 - x_start) * share:.1f}</text>'
        )
    for k, (name, (xs, ys)) in enumerate(lines.items()):
        places = np.column_stack([50 + 400 * (xs - x_start) / (1 - x_start), 290 - 280 * ys])
        points = " ".join(dict.fromkeys(f"{x:.0f},{y:.0f}" for x, y in places.tolist()))
        parts.append(
            f'<polyline points="{points}" stroke="{_LINE_COLOURS[k]}"/>'
            f'<text x="60" y="{225 + 17 * k}" fill="{_LINE_COLOURS[k]}">{name}</text>'
        )
    return (
        f'<figure><svg viewBox="0 0 465 330" role="img" aria-label="{y_name} against {x_name}">'
        f'{"".join(parts)}<text x="250" y="325" text-anchor="middle">{x_name}</text>'
        f'<text transform="translate(14 150) rotate(-90)" text-anchor="middle">{y_name}</text>'
        "</svg></figure>"
    )


def _picture(evaluation: Evaluation, breakdown: Breakdown, image: int) -> str:
    matches, path = evaluation.matches, evaluation.images[image]
    misses = matches.truth.boxes[breakdown.missed & (matches.ship_image == image)]
    hits, alarms = (
        matches.found.boxes[flags & (matches.image == image)]
        for flags in (breakdown.hit, breakdown.false_alarm)
    )
    caption = f"{evaluation.names[image]}: {len(misses)} missed, {len(alarms)} false"
    try:
        if path is None:
            raise PairSegError("its image is not with the labels")
        with open_scene(path) as scene:
            picture, scales = overview(scene, _PICTURE_SIDE)
    except PairSegError as error:
        return f"<figure><figcaption>{escape(f'{caption} ({error})')}</figcaption></figure>"
    for boxes, colour in ((hits, drawing.GREEN), (misses, drawing.YELLOW), (alarms, drawing.RED)):
        drawing.draw_boxes(picture, rescale(boxes, *scales), colour, max(picture.shape) // 400 + 1)
    data = base64.b64encode(drawing.encode_picture(picture)).decode()
    return (
        f'<figure><img alt="" src="data:image/jpeg;base64,{data}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )
