# How Quad is trained and scored on any data set. The sets' own files add where the data is.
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

_load = dict(type="mmrotate_pairseg.LoadImageFromFile")
_annotate = dict(type="mmdet.LoadAnnotations", box_type="qbox")
_rotated = dict(type="ConvertBoxType", box_type_mapping=dict(gt_bboxes="rbox"))
_pack = dict(type="mmdet.PackDetInputs")

val_dataloader = dict(
    batch_size=1,
    num_workers=0,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(
        type="ShipDataset",
        test_mode=True,
        pipeline=[_load, dict(type="EnlargeSmall"), _annotate, _rotated, _pack],
    ),
)
test_dataloader = val_dataloader

tta_model = dict(type="ShipTTAModel")
tta_pipeline = [
    _load,
    dict(
        type="TestTimeAug",
        transforms=[
            [dict(type="EnlargeSmall", factor=factor) for factor in (1, 1.3)],
            [dict(type="mmdet.RandomFlip", prob=prob) for prob in (0.0, 1.0)],
            [_annotate],
            [_rotated],
            [_pack],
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
