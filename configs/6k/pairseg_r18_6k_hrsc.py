# The paper's detector. Its batches, optimiser and weaker part weight are not the paper's.
_base_ = ["../_base_/6k_protocol.py", "../_base_/pairseg_r18.py"]

train_dataloader = dict(dataset=dict(pipeline=[*_base_.augmented, *_base_.pack_parts]))

model = dict(
    backbone=_base_.resnet18,
    neck=dict(magnified_channels=_base_.width),
    rpn_head=dict(distance=5, balance=0.5, loss_weight=5.0),
    roi_head=dict(bbox_head=_base_.box_head),
    train_cfg=dict(rcnn=_base_.rois),
    # Smaller parts come apart in a raft, and must then pair over a wider gap.
    test_cfg=dict(rpn=dict(threshold=0.7, distance=10)),
)
# The logits must grow to about ten, which takes the output layer too long at the common rate.
_quicker = {"neck.head.parts": dict(lr_mult=10, decay_mult=0, muon=False)}
optim_wrapper = dict(paramwise_cfg=dict(custom_keys=_quicker))
