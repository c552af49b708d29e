"""Cutting a length into overlapping windows."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple


class Span(NamedTuple):
    """A window along one axis. The cores of all windows cover the axis once."""

    start: int
    core_start: int
    core_end: int
    end: int

    def core(self, stride: int = 1) -> slice:
        """The core, among cells of ``stride`` pixels."""
        return slice(self.core_start // stride, self.core_end // stride)

    def core_within(self, stride: int = 1) -> slice:
        """The same, counted from the window's start."""
        return slice(
            (self.core_start - self.start) // stride, (self.core_end - self.start) // stride
        )


def spans(length: int, core: int, margin: int) -> list[Span]:
    """Windows of ``core`` plus two margins. Only the last may be shorter."""
    return _between([0, *range(core + margin, length - margin, core), length], margin)


def even_spans(
    length: int, longest: int, margin: int, multiple: int, lead: float = 0
) -> list[Span]:
    """The fewest cores of about equal size up to ``longest``, cut at multiples of ``multiple``.

    Of exactly two, the first is shorter by the share ``lead`` of the length.
    """
    count = -(-length // longest)
    shares = [0, (1 - lead) / 2] if count == 2 else [k / count for k in range(count)]
    cuts = [round(length * share / multiple) * multiple for share in shares]
    return _between([*cuts, length], margin)


def _between(cuts: Sequence[int], margin: int) -> list[Span]:
    return [Span(max(a - margin, 0), a, b, min(b + margin, cuts[-1])) for a, b in pairwise(cuts)]
