# The recipe of `pairseg train`, which fills in the model, the data and the number of epochs.
_base_ = ["runtime.py", "quad_recipe.py"]

train_dataloader = dict(dataset=dict(per_epoch=800, max_zoom=2.0, mosaic_lengths=(12, 125)))
default_hooks = dict(
    logger=dict(interval=10),
    checkpoint=dict(save_best="ship/AP50_95", rule="greater"),
)
