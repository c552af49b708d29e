# HRSC2016 for mmrotate's own models, at the size and with the augmentation of its RTMDet-R recipe.
_data = dict(type="ShipDataset", data_root="{{$HRSC_ROOT:data/hrsc2016}}")
_load = dict(type="LoadShipImage")
_resize = dict(type="mmdet.Resize", scale=(800, 800), keep_ratio=True, clip_object_border=False)
_annotate = dict(type="mmdet.LoadAnnotations", box_type="qbox")
_augment = [
    dict(type="mmdet.RandomFlip", prob=0.75, direction=["horizontal", "vertical", "diagonal"]),
    dict(type="RandomRotate", prob=0.5, angle_range=180),
]
_pack = [
    dict(type="ConvertBoxType", box_type_mapping=dict(gt_bboxes="rbox")),
    dict(type="mmdet.Pad", size_divisor=32, pad_val=dict(img=(114, 114, 114))),
    dict(
        type="mmdet.PackDetInputs",
        meta_keys=("img_id", "img_path", "ori_shape", "img_shape", "scale_factor"),
    ),
]
_train = dict(_data, split="train", pipeline=[_load, _annotate, _resize, *_augment, *_pack])
_test = dict(_data, _delete_=True, test_mode=True, pipeline=[_load, _resize, _annotate, *_pack])
_metric = dict(_delete_=True, type="ShipMetric")

# mmengine refuses one key from two bases, hence globals().update(_base_.on_hrsc) in each config.
on_hrsc = dict(
    train_dataloader=dict(
        dataset=dict(_delete_=True, type="RepeatDataset", times=3, dataset=_train),
        batch_sampler=None,
    ),
    val_dataloader=dict(dataset=dict(_test, split="val")),
    test_dataloader=dict(dataset=dict(_test, split="test")),
    val_evaluator=_metric,
    test_evaluator=_metric,
    default_hooks=dict(
        checkpoint=dict(type="SafeCheckpointHook"),
        visualization=dict(_delete_=True, type="ShipPictureHook"),
    ),
    randomness=dict(seed=0),
)
