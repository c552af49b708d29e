# mmrotate's model, with a form of its rotated IoU loss that also runs on a CPU.
_base_ = []  # or mmengine would take the import for its other style of config

from mmengine.hub import get_config

model = get_config("mmrotate::rotated_rtmdet/rotated_rtmdet_tiny-9x-hrsc.py").model
model.bbox_head.loss_bbox = dict(type="PortableIoULoss", loss_weight=2.0)
