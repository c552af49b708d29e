"""The modules of both detectors.

Shapes: B is the batch, N counts anchors, C classes; H and W are a map's height and width.
"""

from .backbone import TimmBackbone
from .chip_head import ChipBBoxHead, ChipRoIExtractor, ChipRoIHead
from .decoder_blocks import DeconvPartHead, LinkBlock, SeparableBlock, VoteHead
from .detectors import PairSeg, PairSegQuad
from .envelope_head import (
    EnvelopeCoder,
    HorizontalEnvelopeRoIExtractor,
    PairSegBBoxHead,
    PairSegRoIHead,
)
from .near_overlaps import NearOverlaps
from .neck import PairSegNeck
from .seg_anchors import SegAnchorGenerator
from .vote_anchors import VoteAnchorGenerator

__all__ = [
    "ChipBBoxHead",
    "ChipRoIExtractor",
    "ChipRoIHead",
    "DeconvPartHead",
    "EnvelopeCoder",
    "HorizontalEnvelopeRoIExtractor",
    "LinkBlock",
    "NearOverlaps",
    "PairSeg",
    "PairSegBBoxHead",
    "PairSegNeck",
    "PairSegQuad",
    "PairSegRoIHead",
    "SegAnchorGenerator",
    "SeparableBlock",
    "TimmBackbone",
    "VoteAnchorGenerator",
    "VoteHead",
]
