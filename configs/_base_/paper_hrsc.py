# Whole HRSC2016 images with the paper's augmentation, one at a time, for a schedule in steps.
_base_ = "runtime.py"

data_root = "{{$HRSC_ROOT:data/hrsc2016}}"

# Boxes stay corners until the last step, because corners survive any resize exactly.
load = dict(type="LoadShipImage")
resize = dict(type="mmdet.Resize", scale=(1024, 768), keep_ratio=True, clip_object_border=False)
annotate = dict(type="mmdet.LoadAnnotations", box_type="qbox")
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
pack = [
    dict(type="ConvertBoxType", box_type_mapping=dict(gt_bboxes="rbox")),
    dict(
        type="mmdet.PackDetInputs",
        meta_keys=("img_id", "img_path", "ori_shape", "img_shape", "scale_factor"),
    ),
]
pack_envelopes = [dict(pack[0], box_type_mapping=dict(gt_bboxes="hbox")), pack[1]]

train_dataloader = dict(
    batch_size=1,
    num_workers=2,
    sampler=dict(type="InfiniteSampler", shuffle=True),
    dataset=dict(
        type="ShipDataset",
        data_root=data_root,
        split="train",
        pipeline=[load, annotate, resize, augment, *pack],
    ),
)
val_dataloader = dict(
    batch_size=1,
    num_workers=0,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(
        type="ShipDataset",
        data_root=data_root,
        split="val",
        test_mode=True,
        pipeline=[load, resize, annotate, *pack],
    ),
)
test_dataloader = dict(val_dataloader, dataset=dict(val_dataloader["dataset"], split="test"))

default_hooks = dict(checkpoint=dict(by_epoch=False, interval=1000))
log_processor = dict(by_epoch=False)
