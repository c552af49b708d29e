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

ship_train = dict(_data, split="train", pipeline=[_load, _annotate, _resize, *_augment, *_pack])
ship_val = dict(_data, split="val", test_mode=True, pipeline=[_load, _resize, _annotate, *_pack])
