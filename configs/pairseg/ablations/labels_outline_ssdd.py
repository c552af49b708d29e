# Table 2: part labels from real outlines, which a COCO file in SSDD's folder supplies.
_base_ = "labels_box_ssdd.py"

annotate = dict(_base_.annotate, with_mask=True)
train_dataloader = dict(
    dataset=dict(
        pipeline=[_base_.load, annotate, _base_.resize, *_base_.flip_and_turn, *_base_.pack_parts]
    )
)
