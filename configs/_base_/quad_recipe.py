# How Quad is trained and scored on any data set. The sets' own files add where the data is.
_base_ = "steps.py"

train_dataloader = dict(
    batch_size=16,
    num_workers=0,
    sampler=dict(type="DefaultSampler", shuffle=True),
    collate_fn=dict(type="collate_crops"),
    dataset=dict(
        type="ShipCrops",
        dataset=dict(type="ShipDataset"),
        per_epoch=3200,
        size=256,
        lengths=(85, 275),
        mosaic_lengths=(28, 125),
        mosaic=0.4,
        max_zoom=1.4,
        background=0.15,
        background_zoom=(0.35, 1.3),
        raft=0.2,
        stubby=0.2,
        colour=1.0,
    ),
)

val_dataloader = test_dataloader = dict(
    _base_.one_by_one,
    dataset=dict(
        type="ShipDataset",
        test_mode=True,
        pipeline=[_base_.load, dict(type="EnlargeSmall"), _base_.annotate, *_base_.pack],
    ),
)

tta_model = dict(type="ShipTTAModel")
tta_pipeline = [
    _base_.load,
    dict(
        type="TestTimeAug",
        transforms=[
            [dict(type="EnlargeSmall", factor=factor) for factor in (1, 1.3)],
            [dict(type="mmdet.RandomFlip", prob=prob) for prob in (0.0, 1.0)],
            [_base_.annotate],
            [_base_.to_rotated],
            [
                dict(
                    _base_.to_sample,
                    meta_keys=(*_base_.to_sample.meta_keys, "flip", "flip_direction"),
                )
            ],
        ],
    ),
]

train_cfg = dict(type="EpochBasedTrainLoop", max_epochs=25, val_interval=25)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="MuonAdamW", lr=2e-3, weight_decay=0.05),
    paramwise_cfg=dict(
        custom_keys={"neck.blocks": dict(lr_mult=2), "neck.head": dict(lr_mult=3, decay_mult=0)},
        norm_decay_mult=0,
        bias_decay_mult=0,
    ),
    clip_grad=dict(max_norm=20),
)
warmup = dict(type="LinearLR", by_epoch=False, start_factor=0.05, end=30)
decay = dict(type="LinearLR", start_factor=1, end_factor=0.01, convert_to_iter_based=True)
param_scheduler = [warmup, dict(decay, begin=5, end=25)]
