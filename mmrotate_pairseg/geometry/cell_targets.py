"""What each cell of Quad's maps is taught."""

from typing import NamedTuple

import numpy as np

from .arrays import Array
from .boxes import rotate
from .parts import label_parts
from .votes import TYPICAL_BEAM, TYPICAL_LENGTH, cell_centres

TYPICAL_CELLS = 40  # of a ship
_CENTRE_SPREAD = np.array([0.17, 0.27])  # standard deviations, in lengths and beams


class CellTargets(NamedTuple):
    """(1, H, W) maps, and (6, H, W) ``votes``. All are zero off the ships.

    Attributes:
        ships: a number for the cell's ship, from 1 to at most H times W.
        parts: an index into ``PARTS``.
        centreness: 1 at a ship's centre, falling toward its edge.
        balance: the cell's weight in finding its ship; 0 on a difficult one.
        vote_weights: its weight in the parts and votes. A ship's cells add up to 1 at most.
    """

    ships: Array
    parts: Array
    centreness: Array
    balance: Array
    vote_weights: Array
    votes: Array


def cell_targets(
    boxes: np.ndarray, difficult: np.ndarray, shape: tuple[int, int], stride: int
) -> CellTargets:
    """The targets of an (H, W) map, for (N, 5) normalised boxes and their (N,) flags."""
    ship_map, part_map = label_parts(boxes, shape, stride)
    cells = np.flatnonzero(ship_map >= 0)
    shown, ships = np.unique(ship_map.ravel()[cells], return_inverse=True)
    own, counted = boxes[shown][ships], ~difficult[shown][ships]
    offsets = own[:, :2] - cell_centres(cells, shape[1], stride)
    sizes = np.maximum(own[:, 2:4], 1)

    spread = np.maximum(sizes * _CENTRE_SPREAD, stride / 2)
    centreness = np.exp(-0.5 * np.square(rotate(offsets, -own[:, 4]) / spread).sum(axis=1))
    peaks = np.zeros(len(shown))
    np.maximum.at(peaks, ships, centreness)
    centreness /= peaks[ships]
    # A large ship has a hundred times the cells of a small one, and would drown it.
    balance = np.sqrt(TYPICAL_CELLS / np.bincount(ships)[ships]).clip(0.4, 2.5)
    # Central cells matter most to a box, and tiny ships a bit less than others.
    vote_weights = (centreness + 0.2) / np.bincount(ships, centreness + 0.2)[ships]
    vote_weights *= (sizes[:, 0] / (16 * stride)).clip(max=1)
    twice, log_sizes = 2 * own[:, 4], np.log(sizes / (TYPICAL_LENGTH, TYPICAL_BEAM))
    votes = np.column_stack([offsets / sizes[:, 1:], log_sizes, np.cos(twice), np.sin(twice)])

    def as_maps(values: np.ndarray, kind: type = np.float32) -> np.ndarray:
        rows = np.atleast_2d(values.T)
        maps: np.ndarray = np.zeros((len(rows), shape[0] * shape[1]), kind)
        maps[:, cells] = rows
        return maps.reshape(-1, *shape)

    return CellTargets(
        ships=as_maps(ships + 1, np.int32),
        parts=as_maps(part_map.ravel()[cells], np.int8),
        centreness=as_maps(centreness),
        balance=as_maps(balance * counted),
        vote_weights=as_maps(vote_weights * counted),
        votes=as_maps(votes),
    )
