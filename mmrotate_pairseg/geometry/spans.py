"""Cutting a length into overlapping windows."""

from itertools import pairwise


def spans(length: int, core: int, margin: int) -> list[tuple[int, int, int, int]]:
    """Along one axis: each window's start, its core's start and end, and its own end."""
    cuts = [0, *range(core + margin, length - margin, core), length]
    return [(max(a - margin, 0), a, b, min(b + margin, length)) for a, b in pairwise(cuts)]
