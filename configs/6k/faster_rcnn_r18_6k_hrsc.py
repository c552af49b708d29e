_base_ = ["../_base_/6k_protocol.py", "../_base_/faster_rcnn_vgg16.py"]

train_dataloader = dict(dataset=dict(pipeline=[*_base_.augmented, *_base_.pack_envelopes]))

model = dict(
    backbone=dict(_base_.resnet18, out_layers=["layer3"]),
    neck=dict(_delete_=True, type="ChannelMapper", in_channels=[256], out_channels=_base_.width),
    rpn_head=dict(
        in_channels=_base_.width,
        feat_channels=_base_.width,
        anchor_generator=dict(scales=[3, 6, 12]),  # in proportion to the image
    ),
    roi_head=dict(
        bbox_roi_extractor=dict(out_channels=_base_.width),
        bbox_head=_base_.box_head,
    ),
    train_cfg=dict(rpn_proposal=dict(nms_pre=2000, max_per_img=300), rcnn=_base_.rois),
)
