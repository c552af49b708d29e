_base_ = ["../baselines/ssd512_vgg16_120k_hrsc.py", "../_base_/short_protocol.py"]

globals().update(_base_.short)
train_dataloader = _base_.short.train_dataloader
train_dataloader.dataset.pipeline = _base_.envelope_pipeline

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
