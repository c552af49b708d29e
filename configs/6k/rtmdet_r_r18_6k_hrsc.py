_base_ = ["../_base_/6k_protocol.py", "../_base_/rtmdet_r_tiny.py"]

model = dict(
    data_preprocessor=dict(
        mean=_base_.model.data_preprocessor.mean[::-1],  # CSPNeXt takes BGR, and ResNet RGB
        std=_base_.model.data_preprocessor.std[::-1],
        bgr_to_rgb=True,
        pad_size_divisor=32,
    ),
    backbone=dict(_base_.resnet18, out_layers=("layer2", "layer3", "layer4")),
    neck=dict(in_channels=[128, 256, 512]),
    # As published, boxes start with no size and only their IoU turns them, which is slow to learn.
    bbox_head=dict(
        exp_on_reg=True,
        angle_coder=dict(type="BatchedPSCCoder", angle_version="le90", dual_freq=False, thr_mod=0),
        loss_angle=dict(_delete_=True, type="mmdet.L1Loss", loss_weight=0.5),
    ),
)
