_base_ = ["../_base_/6k_protocol.py", "../_base_/rdfpn_r101.py"]

proposals = dict(nms_pre=100, max_per_img=300)  # rotated NMS is slow on a CPU

model = dict(
    backbone=_base_.resnet18,
    neck=dict(in_channels=(64, 128, 256, 512), out_channels=_base_.width),
    rpn_head=dict(
        in_channels=_base_.width,
        feat_channels=_base_.width,
        # The published sizes, shrunk with the image, leave three ships in ten with no anchor.
        anchor_generator=dict(base_sizes=[24, 42, 68, 100, 140]),
        bbox_coder=dict(proj_xy=True),
        loss_cls=dict(use_sigmoid=True),
    ),
    roi_head=dict(
        bbox_roi_extractor=dict(out_channels=_base_.width),
        # As PairSeg's does, it corrects the rotated proposal, and does not start from the envelope.
        bbox_head=dict(
            _base_.box_head,
            in_channels=_base_.width * (49 + 48 + 48),
            with_pose=True,
            bbox_coder=dict(
                type="DeltaXYWHTRBBoxCoder", proj_xy=True, target_stds=(0.1, 0.1, 0.2, 0.2, 0.1)
            ),
        ),
    ),
    train_cfg=dict(
        rpn_proposal=proposals,
        rcnn=dict(sampler=dict(_base_.rois.sampler, add_gt_as_proposals=True)),
    ),
    test_cfg=dict(rpn=proposals),
)
