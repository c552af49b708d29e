# mmrotate's model and schedule, with KLD for the rotated IoU loss, which has no CPU kernel.
_base_ = ["mmrotate::rotated_rtmdet/rotated_rtmdet_tiny-9x-hrsc.py", "../_base_/stock_hrsc.py"]

globals().update(_base_.on_hrsc)
custom_imports = dict(imports=["mmrotate_pairseg.plugin"])
model = dict(
    bbox_head=dict(
        loss_bbox=dict(
            _delete_=True, type="GDLoss_v1", loss_type="kld", fun="log1p", tau=1, loss_weight=2.0
        )
    )
)
