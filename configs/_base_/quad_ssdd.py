# RBox-SSDD as published. It has no val split, so training images numbered ...5 serve as one.
_base_ = "quad_recipe.py"

data = dict(data_root="{{$SSDD_ROOT:data/ssdd}}")
val = r"\d*5"
twins_of_test_images = "000(093|006|227|033|637|456|237|634|243|502)|001(108|122)"
pixel_size = [1.5, 15]

train_dataloader = dict(
    dataset=dict(
        dataset=dict(**data, split="train", exclude=f"{val}|{twins_of_test_images}"),
        lengths=(40, 275),
        mosaic_lengths=(16, 125),
        mosaic=0.7,
        max_zoom=2.0,
        background=0.2,
        background_zoom=(0.8, 2.0),
        colour=0.0,
    )
)
val_dataloader = dict(dataset=dict(**data, split="train", include=val))
test_dataloader = dict(dataset=dict(**data, split="test"))
