_base_ = ["../_base_/runtime.py", "../_base_/quad_tiny.py", "../_base_/quad_dota.py"]

model = dict(roi_head=dict(bbox_head=dict(num_classes=15)))
