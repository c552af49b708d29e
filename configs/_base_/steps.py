# The steps that the pipelines are made of.
# Boxes stay corners until they are packed, because corners survive any resize exactly.
load = dict(type="mmrotate_pairseg.LoadImageFromFile")
annotate = dict(type="mmdet.LoadAnnotations", box_type="qbox")
resize = dict(type="mmdet.Resize", scale=(1024, 768), keep_ratio=True, clip_object_border=False)
flip_and_turn = [
    dict(type="mmdet.RandomFlip", prob=0.75, direction=["horizontal", "vertical", "diagonal"]),
    dict(type="RandomRotate", prob=0.5, angle_range=180),
]

to_rotated = dict(type="ConvertBoxType", box_type_mapping=dict(gt_bboxes="rbox"))
to_sample = dict(
    type="mmdet.PackDetInputs",
    meta_keys=("img_id", "img_path", "ori_shape", "img_shape", "scale_factor"),
)
pack = [to_rotated, to_sample]
pack_envelopes = [dict(to_rotated, box_type_mapping=dict(gt_bboxes="hbox")), to_sample]
pack_parts = [*pack, dict(type="PartTargets")]

one_by_one = dict(batch_size=1, num_workers=0, sampler=dict(type="DefaultSampler", shuffle=False))
