_base_ = ["../_base_/15m_protocol.py", "../_base_/pairseg_r18_small.py"]

train_dataloader = dict(dataset=dict(pipeline=[*_base_.augmented, *_base_.pack_parts]))

model = dict(
    neck=dict(magnified_channels=_base_.width),
    roi_head=dict(bbox_head=_base_.box_head),
)
