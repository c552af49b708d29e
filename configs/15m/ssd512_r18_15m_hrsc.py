_base_ = ["../_base_/15m_protocol.py", "../_base_/ssd512_vgg16.py"]

train_dataloader = dict(dataset=dict(pipeline=[*_base_.augmented, *_base_.pack_envelopes]))

widths = (128, 256, 512, 256, 256, 256, 256)

model = dict(
    data_preprocessor=dict(pad_size_divisor=32),
    backbone=dict(_base_.resnet18, out_layers=("layer2", "layer3", "layer4")),
    neck=dict(
        in_channels=widths[:3],
        out_channels=widths,
        level_strides=(2, 2, 2, 2),
        level_paddings=(1, 1, 1, 1),
        last_kernel_size=3,
    ),
    bbox_head=dict(in_channels=widths),
)
