# DOTA v1.0 as published, uncut: ROOT/{train,val}/{images,labelTxt}. Its test labels are private.
_base_ = "quad_recipe.py"

data = dict(data_root="{{$DOTA_ROOT:data/dota}}")

train_dataloader = dict(
    dataset=dict(
        dataset=dict(**data, split="train"),
        per_epoch=64_000,
        raft=0.0,
        stubby=0.0,
    )
)
val_dataloader = dict(dataset=dict(**data, split="val"))
test_dataloader = val_dataloader
