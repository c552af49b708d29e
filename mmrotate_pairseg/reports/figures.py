"""Scores as text."""

import math
from collections.abc import Mapping

_NAMES = {
    "AP50": "AP50",
    "AP50_11pt": "AP50, 11-point",
    "AP60": "AP60",
    "AP70": "AP70",
    "AP75": "AP75",
    "AP50_95": "AP50:95",
    "recall": "Recall",
    "raft_recall": "Recall, side by side",
    "best_F1": "Best F1",
}


def percent(share: float) -> str:
    return "n/a" if math.isnan(share) else f"{100 * share:.1f}"


def figure_rows(figures: Mapping[str, float]) -> list[tuple[str, str]]:
    """Names and values for what ``scoring.precision.summarize`` returns."""
    threshold = figures["best_F1_score"]
    suggested = "n/a" if math.isnan(threshold) else f"{math.floor(threshold * 1000) / 1000:.3f}"
    rows = [(name, percent(figures[key])) for key, name in _NAMES.items()]
    return [*rows, ("Suggested threshold", suggested)]


def format_figures(figures: Mapping[str, float]) -> str:
    return "\n".join(f"  {name:22}{value:>6}" for name, value in figure_rows(figures))
