# quad_tiny_hrsc, trained further with half of a DOTA marina, since HRSC2016 labels no small boats.
# tools/halve_scene.py makes the marina's folder from DOTA's P0706.
_base_ = "quad_tiny_hrsc.py"

load_from = "work_dirs/quad_tiny_hrsc/epoch_25.pth"
epochs = 14
hrsc = dict(_base_.data, type="ShipDataset", split="train")
marina = dict(hrsc, data_root="{{$MARINA_ROOT:data/marina}}")

train_dataloader = dict(
    dataset=dict(
        dataset=dict(_delete_=True, type="ConcatDataset", datasets=[hrsc, marina]),
        mosaic_lengths=(20, 125),
    )
)
train_cfg = dict(max_epochs=epochs, val_interval=epochs)
optim_wrapper = dict(optimizer=dict(lr=1.2e-3))
param_scheduler = [_base_.warmup, dict(_base_.decay, begin=1, end=epochs)]
randomness = dict(seed=2)
