"""The modules of both detectors.

Shapes: B is the batch, N counts anchors, C classes; H and W are a map's height and width.
"""

from .backbone import TimmBackbone
from .chip_extractor import ChipRoIExtractor
from .chip_head import ChipBBoxHead, ChipRoIHead
from .chip_sampler import ChipSampler
from .decoder_blocks import DeconvPartHead, LinkBlock, SeparableBlock, VoteHead
from .detectors import PairSeg
from .envelope_head import (
    EnvelopeCoder,
    HorizontalEnvelopeRoIExtractor,
    PairSegBBoxHead,
    PairSegRoIHead,
)
from .losses import DeltaLoss, PartLoss, SoftFocalLoss, VoteLoss
from .near_overlaps import NearOverlaps
from .neck import PairSegNeck
from .quad import PairSegQuad
from .seg_anchors import SegAnchorGenerator
from .thin_backbone import ThinBackbone
from .vote_anchors import VoteAnchorGenerator

__all__ = [
    "ChipBBoxHead",
    "ChipRoIExtractor",
    "ChipRoIHead",
    "ChipSampler",
    "DeconvPartHead",
    "DeltaLoss",
    "EnvelopeCoder",
    "HorizontalEnvelopeRoIExtractor",
    "LinkBlock",
    "NearOverlaps",
    "PairSeg",
    "PairSegBBoxHead",
    "PairSegNeck",
    "PairSegQuad",
    "PairSegRoIHead",
    "PartLoss",
    "SegAnchorGenerator",
    "SeparableBlock",
    "SoftFocalLoss",
    "ThinBackbone",
    "TimmBackbone",
    "VoteAnchorGenerator",
    "VoteHead",
    "VoteLoss",
]
