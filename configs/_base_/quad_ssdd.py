_base_ = ["quad_recipe.py", "ssdd.py"]

data = dict(data_root=_base_.ssdd_root)
pixel_size = [1.5, 15]

train_dataloader = dict(
    dataset=dict(
        dataset=dict(**data, split="train", exclude=_base_.not_for_training),
        lengths=(40, 275),
        mosaic_lengths=(16, 125),
        mosaic=0.7,
        max_zoom=2.0,
        background=0.2,
        background_zoom=(0.8, 2.0),
        stubby=0.0,
        colour=0.0,
    )
)
val_dataloader = dict(dataset=dict(**data, split="train", include=_base_.val))
test_dataloader = dict(dataset=dict(**data, split="test"))
