# HRSC2016 in any label format, with train, val and test splits.
_base_ = "quad_recipe.py"

data = dict(data_root="{{$HRSC_ROOT:data/hrsc2016}}")
pixel_size = [0.5, 3]  # metres: an exported model resamples scenes outside this range

train_dataloader = dict(dataset=dict(dataset=dict(**data, split="train")))
val_dataloader = dict(dataset=dict(**data, split="val"))
test_dataloader = dict(dataset=dict(**data, split="test"))
