_base_ = ["../pairseg/pairseg_r18_short_hrsc.py", "../_base_/short_protocol.py"]

globals().update(_base_.short)

model = dict(
    neck=dict(magnified_channels=_base_.width),
    roi_head=dict(bbox_head=_base_.box_head),
)
