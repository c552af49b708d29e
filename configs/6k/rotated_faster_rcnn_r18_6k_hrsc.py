_base_ = ["../_base_/6k_protocol.py", "../_base_/rotated_faster_rcnn_r50.py"]

model = _base_.narrow_fpn_rcnn
