"""Choosing and merging classes."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..errors import PairSegError
from .dota import one_word
from .record import LabelledImage


class ClassMap:
    """Numbers the ``present`` class names: those in ``keep``, as one if ``merge`` names it.

    A name means the same with spaces as with DOTA's hyphens.
    """

    def __init__(
        self, present: Sequence[str], keep: str | Sequence[str] | None, merge: str | None
    ) -> None:
        kept = [keep] if isinstance(keep, str) else list(keep or present)
        self._labels = {one_word(name): 0 if merge else k for k, name in enumerate(kept)}
        if present and not self._labels.keys() & set(map(one_word, present)):
            raise PairSegError(f"no label is of the classes {kept}; the labels have {present}")
        self.names = (merge,) if merge else tuple(kept)

    def select(self, record: LabelledImage) -> tuple[np.ndarray, np.ndarray]:
        """The rows of a record's objects that are wanted and have an area, and their labels."""
        labels = np.array([self._labels.get(one_word(s.name), -1) for s in record.shapes], np.int64)
        rows = np.flatnonzero((labels >= 0) & ~record.degenerate)
        return rows, labels[rows]


def look_alikes(names: Sequence[str]) -> list[list[str]]:
    """The groups of names that differ only in case or punctuation, as ``ship`` and ``Ship.`` do."""
    groups = defaultdict(list)
    for name in names:
        letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())
        groups[letters or name].append(name)
    return [group for group in groups.values() if len(set(map(one_word, group))) > 1]
