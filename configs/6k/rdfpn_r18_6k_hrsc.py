_base_ = ["../_base_/6k_protocol.py", "../_base_/rdfpn_r101.py"]


proposals = dict(nms_pre=60, max_per_img=300)  # rotated NMS is slow on a CPU

model = dict(
    backbone=_base_.resnet18,
    neck=dict(in_channels=(64, 128, 256, 512), out_channels=_base_.width),
    rpn_head=dict(
        in_channels=_base_.width,
        feat_channels=_base_.width,
        anchor_generator=dict(base_sizes=[19, 56, 94, 131, 188]),  # in proportion to the image
    ),
    roi_head=dict(
        bbox_roi_extractor=dict(out_channels=_base_.width),
        bbox_head=dict(_base_.box_head, in_channels=_base_.width * (49 + 48 + 48)),
    ),
    train_cfg=dict(
        rpn_proposal=proposals,
        rcnn=dict(sampler=dict(_base_.rois.sampler, add_gt_as_proposals=True)),
    ),
    test_cfg=dict(rpn=proposals),
)
