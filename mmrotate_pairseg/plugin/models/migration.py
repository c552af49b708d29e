"""Brings the ``model`` section of a Quad config from release 0.2.0 or earlier up to date."""

import copy

_LOSS_TYPES = dict(
    centre=dict(type="SoftFocalLoss"),
    ship=dict(type="SoftFocalLoss", beta=0),
    part=dict(type="PartLoss"),
    vote=dict(type="VoteLoss"),
    cls=dict(type="SoftFocalLoss"),
    bbox=dict(type="DeltaLoss"),
)


def migrate_quad(model: dict) -> dict:
    """Turn ``loss_weights`` into loss modules, and the anchor draw's settings into a sampler."""
    model = copy.deepcopy(model)
    rpn_head, roi_head = model["rpn_head"], model["roi_head"]
    for holder, head in ((rpn_head, rpn_head), (roi_head, roi_head["bbox_head"])):
        for name, weight in holder.pop("loss_weights", {}).items():
            head[f"loss_{name}"] = dict(
                head.get(f"loss_{name}", _LOSS_TYPES[name]), loss_weight=weight
            )
    if rcnn := (model.get("train_cfg") or {}).get("rcnn"):
        loose = {key: rcnn.pop(key) for key in ("per_image", "jitter", "pos_iou") if key in rcnn}
        rcnn["sampler"] = dict(rcnn.get("sampler", dict(type="ChipSampler")), **loose)
    return model
