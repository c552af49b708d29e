custom_imports = dict(imports=["mmrotate_pairseg.plugin"])
default_scope = "mmrotate"
runner_type = "ShipRunner"

default_hooks = dict(
    logger=dict(type="LoggerHook", interval=50),
    checkpoint=dict(type="SafeCheckpointHook", interval=1, max_keep_ckpts=2),
    visualization=dict(type="ShipPictureHook"),
)
env_cfg = dict(mp_cfg=dict(opencv_num_threads=0), dist_cfg=dict(backend="nccl"))
visualizer = dict(type="RotLocalVisualizer", name="visualizer")
log_processor = dict(window_size=50)
randomness = dict(seed=0)

val_cfg = dict(type="ValLoop")
test_cfg = dict(type="TestLoop")
val_evaluator = dict(type="ShipMetric")
test_evaluator = dict(type="ShipMetric")
