_base_ = ["../baselines/faster_rcnn_vgg16_70k_hrsc.py", "../_base_/short_protocol.py"]

globals().update(_base_.short)
train_dataloader = _base_.short.train_dataloader
train_dataloader.dataset.pipeline = _base_.envelope_pipeline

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
