# Horizontal Faster R-CNN on VGG16, with the original's schedule for PASCAL VOC.
_base_ = ["../_base_/paper_hrsc.py", "mmdet::_base_/models/faster-rcnn_r50_fpn.py"]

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
train_dataloader = dict(
    dataset=dict(
        pipeline=[
            _base_.load,
            _base_.annotate,
            _base_.resize,
            _base_.augment,
            *_base_.pack_envelopes,
        ]
    )
)

train_cfg = dict(type="IterBasedTrainLoop", max_iters=70_000, val_interval=5000)
optim_wrapper = dict(
    type="OptimWrapper",
    optimizer=dict(type="SGD", lr=0.001, momentum=0.9, weight_decay=5e-4),
    clip_grad=dict(max_norm=35),
)
param_scheduler = [dict(type="MultiStepLR", by_epoch=False, milestones=[50_000])]
