_base_ = ["../baselines/oriented_rcnn_r50_3x_hrsc.py", "../_base_/short_protocol.py"]

globals().update(_base_.short)

model = _base_.narrow_fpn_rcnn
