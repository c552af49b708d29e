# mmrotate's model; 12 epochs of three passes each make the usual 3x for HRSC2016.
_base_ = [
    "mmrotate::oriented_rcnn/oriented-rcnn-le90_r50_fpn_1x_dota.py",
    "../_base_/stock_hrsc.py",
]

globals().update(_base_.on_hrsc)
custom_imports = dict(imports=["mmrotate_pairseg.plugin"])
model = dict(
    backbone=dict(init_cfg=dict(checkpoint="timm://resnet50.a1_in1k")),
    roi_head=dict(bbox_head=dict(num_classes=1)),
)
