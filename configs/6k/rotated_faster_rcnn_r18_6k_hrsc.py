_base_ = ["../_base_/6k_protocol.py", "../_base_/rotated_faster_rcnn_r50.py"]

model = _base_.narrow_fpn_rcnn
# Radians. In whole turns, as published, the few degrees that lose a ship cost almost nothing.
model.roi_head.bbox_head.bbox_coder = dict(norm_factor=None)
