# Horizontal Faster R-CNN on VGG16.
_base_ = "mmdet::_base_/models/faster-rcnn_r50_fpn.py"

model = dict(
    data_preprocessor=dict(pad_size_divisor=16),
    backbone=dict(
        _delete_=True,
        type="mmrotate.TimmBackbone",
        model_name="vgg16.tv_in1k",
        out_layers=["features.29"],
        frozen_layers=[f"features.{layer}" for layer in (0, 2, 5, 7)],
    ),
    neck=None,
    rpn_head=dict(
        in_channels=512, feat_channels=512, anchor_generator=dict(scales=[8, 16, 32], strides=[16])
    ),
    roi_head=dict(
        bbox_roi_extractor=dict(out_channels=512, featmap_strides=[16]),
        bbox_head=dict(in_channels=512, fc_out_channels=4096, num_classes=1),
    ),
    train_cfg=dict(
        rpn_proposal=dict(nms_pre=12_000, max_per_img=2000), rcnn=dict(sampler=dict(num=128))
    ),
    test_cfg=dict(
        rpn=dict(nms_pre=6000, max_per_img=300),
        rcnn=dict(nms=dict(iou_threshold=0.3), max_per_img=-1),
    ),
)
