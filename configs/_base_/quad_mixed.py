# Eleven sources, optical and SAR. The general model's card says what each is, and its terms.
# ViewSettings explains the settings; those of quad_recipe.py hold where a source gives none.
_base_ = ["quad_recipe.py", "ssdd.py"]

_hrsc = dict(data_root="{{$HRSC_ROOT:data/hrsc2016}}")
_mixed = "{{$MIXED_ROOT:data/mixed}}"
pixel_size = [0.5, 1.25]

sources = dict(
    hrsc2016=dict(
        weight=17,
        whole_weight=55,
        dataset=_hrsc,
        labelled_from=110,
        min_zoom=0.07,
        max_zoom=1.4,
        background=0.05,
        background_zoom=(0.25, 1.2),
        alarms=0.08,
        coarse=0.14,
    ),
    vhrships=dict(
        dataset=dict(data_root=f"{_mixed}/vhrships"),
        weight=16,
        whole_weight=17,
        labelled_from=22,
        min_zoom=0.12,
        alarms=0.2,
        wake=0.1,
    ),
    googleearth=dict(
        dataset=dict(data_root=f"{_mixed}/googleearth"),
        weight=7,
        whole_weight=4,
        labelled_from=12,
        min_zoom=0.12,
    ),
    airbus=dict(
        dataset=dict(data_root=f"{_mixed}/airbus"),
        weight=12,
        whole_weight=5,
        min_zoom=0.2,
        level_difficult=True,
        wake=0.25,
    ),
    masati=dict(
        dataset=dict(data_root=f"{_mixed}/masati"),
        weight=14,
        whole_weight=1,
        min_zoom=0.7,
        max_zoom=2.2,
        background_zoom=(0.7, 2.2),
        level_difficult=True,
        wake=0.25,
    ),
    fair1m=dict(
        dataset=dict(data_root=f"{_mixed}/fair1m"),
        weight=7,
        whole_weight=5,
        labelled_from=12,
        min_zoom=0.2,
        raft=0.25,
    ),
    dota_marina=dict(
        dataset=dict(data_root=f"{_mixed}/dota_marina"),
        weight=1,
        coarse=0.3,
        whole_weight=0.3,
        min_zoom=0.3,
        alarms=0,
    ),
    ucm_marinas=dict(
        dataset=dict(data_root=f"{_mixed}/ucm_marinas"),
        weight=3.2,
        coarse=0.3,
        whole_weight=1,
        labelled_from=20,
        min_zoom=0.3,
        max_zoom=1.8,
        background=0,
        alarms=0,
    ),
    sentinel2=dict(
        dataset=dict(data_root=f"{_mixed}/sentinel2"),
        weight=4,
        whole_weight=1.5,
        labelled_from=8,
        min_zoom=1.3,
        max_zoom=3.2,
        background=0.25,
        background_zoom=(1.5, 3),
        alarms=0.25,
        coarse=0,
    ),
    land=dict(
        dataset=dict(data_root=f"{_mixed}/land"),
        weight=16,
        whole_weight=7,
        background_zoom=(0.45, 2.2),
        alarms=0.6,
    ),
    ssdd=dict(
        weight=14,
        whole_weight=6,
        dataset=dict(data_root=_base_.ssdd_root, exclude=_base_.not_for_training),
        min_zoom=0.4,
        background_zoom=(0.7, 2),
        stubby=0,
        colour=0,
        radar=0.3,
        coarse=0,
        background=0.12,
        alarms=0.25,
    ),
)

train_dataloader = dict(
    dataset=dict(
        dataset=dict(split="train", merge="ship"),
        sources=sources,
        cache_gigabytes=9,
        lengths=(70, 275),
        mosaic_lengths=(12, 125),
        mosaic=0.58,
        max_zoom=2.0,
        background=0.08,
        background_zoom=(0.4, 1.6),
        alarms=0.15,
        raft=0.1,
        stubby=0.08,
        coarse=0.17,
    )
)
val_dataloader = dict(dataset=dict(**_hrsc, split="val"))
test_dataloader = dict(dataset=dict(**_hrsc, split="test"))
custom_hooks = [dict(type="HardNegativeHook", images=800)]
