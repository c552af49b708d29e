# mmrotate's model, without the rest of its config.
_base_ = []  # or mmengine would take the import for its other style of config

from mmengine.hub import get_config

model = get_config(
    "mmrotate::rotated_faster_rcnn/rotated-faster-rcnn-le90_r50_fpn_1x_dota.py"
).model
model.backbone.init_cfg.checkpoint = "timm://resnet50.a1_in1k"
model.roi_head.bbox_head.num_classes = 1
