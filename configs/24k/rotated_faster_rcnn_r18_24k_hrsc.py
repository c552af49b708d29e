_base_ = ["../_base_/24k_protocol.py", "../_base_/rotated_faster_rcnn_r50.py"]

model = _base_.fpn_rcnn
