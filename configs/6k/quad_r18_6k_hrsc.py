_base_ = ["../_base_/6k_protocol.py", "../_base_/quad_tiny.py"]

pack = [*_base_.pack, dict(type="VoteTargets")]
train_dataloader = dict(dataset=dict(pipeline=[*_base_.augmented, *pack]))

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
