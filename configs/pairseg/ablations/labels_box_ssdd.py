# Table 2: part labels from boxes, on SSDD.
_base_ = ["../../6k/pairseg_r18_6k_hrsc.py", "../../_base_/ssdd.py"]

data = dict(data_root=_base_.ssdd_root)

train_dataloader = dict(dataset=dict(**data, exclude=_base_.not_for_training))
val_dataloader = dict(dataset=dict(**data, split="train", include=_base_.val))
test_dataloader = dict(dataset=data)
