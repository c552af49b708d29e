# mmrotate's model and schedule, with a form of its rotated IoU loss that also runs on a CPU.
_base_ = ["mmrotate::rotated_rtmdet/rotated_rtmdet_tiny-9x-hrsc.py", "../_base_/stock_hrsc.py"]

globals().update(_base_.on_hrsc)
custom_imports = dict(imports=["mmrotate_pairseg.plugin"])
model = dict(bbox_head=dict(loss_bbox=dict(_delete_=True, type="PortableIoULoss", loss_weight=2.0)))
