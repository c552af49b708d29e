_base_ = ["../pairseg_quad/quad_tiny_hrsc.py", "../_base_/short_protocol.py"]

globals().update(_base_.short)

model = dict(
    reductions=(1,),  # at this size, training shows every ship whole
    backbone=_base_.resnet18,
    neck=dict(in_channels=(64, 128, 256, 512)),
    roi_head=dict(
        bbox_head=dict(
            backbone=dict(_base_.resnet18, out_layers=("layer3",)), in_features=256 * 8 * 3
        )
    ),
)
