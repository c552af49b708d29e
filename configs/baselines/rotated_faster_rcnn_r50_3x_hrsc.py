# mmrotate's model; 12 epochs of three passes each make the usual 3x for HRSC2016.
_base_ = [
    "mmrotate::rotated_faster_rcnn/rotated-faster-rcnn-le90_r50_fpn_1x_dota.py",
    "../_base_/stock_hrsc.py",
]

custom_imports = dict(imports=["mmrotate_pairseg.plugin"])
model = dict(
    backbone=dict(init_cfg=dict(checkpoint="timm://resnet50.a1_in1k")),
    roi_head=dict(bbox_head=dict(num_classes=1)),
)
train_dataloader = dict(
    dataset=dict(_delete_=True, type="RepeatDataset", times=3, dataset=_base_.ship_train),
    batch_sampler=None,
)
val_dataloader = dict(dataset=dict(_base_.ship_val, _delete_=True))
test_dataloader = dict(dataset=dict(_base_.ship_val, _delete_=True, split="test"))
val_evaluator = test_evaluator = dict(_delete_=True, type="ShipMetric")
default_hooks = dict(visualization=dict(_delete_=True, type="ShipPictureHook"))
