# A check of the machinery: learn eight training images by heart, and score on the same eight.
_base_ = "pairseg_r18_short_hrsc.py"

steps = 600
eight = dict(split="train", indices=list(range(20, 420, 50)))

model = dict(test_cfg=dict(rpn=dict(threshold=0.5)))
train_dataloader = dict(
    dataset=dict(
        **eight, pipeline=[_base_.load, _base_.annotate, _base_.resize, *_base_.pack_parts]
    )
)
val_dataloader = dict(dataset=eight)
test_dataloader = val_dataloader

train_cfg = dict(max_iters=steps, val_interval=200)
param_scheduler = [
    dict(type="LinearLR", by_epoch=False, start_factor=0.05, end=20),
    dict(
        type="LinearLR",
        by_epoch=False,
        start_factor=1,
        end_factor=0.02,
        begin=steps // 2,
        end=steps,
    ),
]
