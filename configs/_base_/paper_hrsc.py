# Whole HRSC2016 images with the paper's augmentation, one at a time, for a schedule in steps.
_base_ = ["runtime.py", "steps.py"]

data_root = "{{$HRSC_ROOT:data/hrsc2016}}"
hrsc = dict(type="ShipDataset", data_root=data_root)
augment = dict(
    type="mmdet.RandomChoice",  # nine equally likely versions of each image
    transforms=[
        [],
        [dict(type="mmdet.RandomFlip", prob=1.0, direction="horizontal")],
        [dict(type="mmdet.RandomFlip", prob=1.0, direction="vertical")],
        [dict(type="GaussianSmooth", sigma=2)],
        *[[dict(type="Rotate", rotate_angle=angle)] for angle in (30, 60, 90, 120, 150)],
    ],
)
augmented = [_base_.load, _base_.annotate, _base_.resize, augment]
scored = dict(
    hrsc, test_mode=True, pipeline=[_base_.load, _base_.resize, _base_.annotate, *_base_.pack]
)

train_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="InfiniteSampler", shuffle=True),
    dataset=dict(hrsc, split="train", pipeline=[*augmented, *_base_.pack]),
)
val_dataloader = dict(_base_.one_by_one, dataset=dict(scored, split="val"))
test_dataloader = dict(_base_.one_by_one, dataset=dict(scored, split="test"))

default_hooks = dict(checkpoint=dict(by_epoch=False, interval=1000))
log_processor = dict(by_epoch=False)
