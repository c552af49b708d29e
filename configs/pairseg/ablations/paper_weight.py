# Equation 2 as the paper has it.
_base_ = "../../6k/pairseg_r18_6k_hrsc.py"

model = dict(
    rpn_head=dict(balance=1, loss_weight=1.0),
    train_cfg=dict(rpn=dict(threshold=0.92)),
    test_cfg=dict(rpn=dict(threshold=0.92)),
)
