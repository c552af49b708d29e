# mmrotate's model and schedule, with KLD for the rotated IoU loss, which has no CPU kernel.
_base_ = ["mmrotate::rotated_rtmdet/rotated_rtmdet_tiny-9x-hrsc.py", "../_base_/stock_hrsc.py"]

custom_imports = dict(imports=["mmrotate_pairseg.plugin"])
model = dict(
    bbox_head=dict(
        loss_bbox=dict(
            _delete_=True, type="GDLoss_v1", loss_type="kld", fun="log1p", tau=1, loss_weight=2.0
        )
    )
)
train_dataloader = dict(
    dataset=dict(_delete_=True, type="RepeatDataset", times=3, dataset=_base_.ship_train),
    batch_sampler=None,
)
val_dataloader = dict(dataset=dict(_base_.ship_val, _delete_=True))
test_dataloader = dict(dataset=dict(_base_.ship_val, _delete_=True, split="test"))
val_evaluator = test_evaluator = dict(_delete_=True, type="ShipMetric")
default_hooks = dict(visualization=dict(_delete_=True, type="ShipPictureHook"))
