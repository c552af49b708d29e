_base_ = ["../_base_/24k_protocol.py", "../_base_/faster_rcnn_vgg16.py"]

train_dataloader = dict(dataset=dict(pipeline=[*_base_.augmented, *_base_.pack_envelopes]))

model = dict(
    backbone=dict(_base_.resnet18, out_layers=["layer3"]),
    rpn_head=dict(
        in_channels=256,
        anchor_generator=dict(scales=[4, 8, 16]),  # in proportion to the image
    ),
    roi_head=dict(
        bbox_roi_extractor=dict(out_channels=256),
        bbox_head=dict(in_channels=256, fc_out_channels=1024),
    ),
    train_cfg=dict(rpn_proposal=dict(nms_pre=2000, max_per_img=1000), rcnn=_base_.rois),
)
