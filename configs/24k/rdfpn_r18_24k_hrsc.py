_base_ = ["../_base_/24k_protocol.py", "../_base_/rdfpn_r101.py"]

proposals = dict(nms_pre=300, max_per_img=1000)  # rotated NMS grows as the square of these

model = dict(
    backbone=_base_.resnet18,
    neck=dict(in_channels=(64, 128, 256, 512)),
    rpn_head=dict(
        anchor_generator=dict(base_sizes=[25, 75, 125, 175, 250]),  # in proportion to the image
    ),
    train_cfg=dict(
        rpn_proposal=proposals,
        rcnn=dict(sampler=dict(_base_.rois.sampler, add_gt_as_proposals=True)),
    ),
    test_cfg=dict(rpn=proposals),
)
