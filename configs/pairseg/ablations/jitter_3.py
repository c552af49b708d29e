# Table 3: 3 by 3 jitters, in the steps of the default five.
_base_ = "../../6k/pairseg_r18_6k_hrsc.py"

model = dict(
    rpn_head=dict(angles=[-2, 0, 2], scales=[0.8, 1.0, 1.2]),
    test_cfg=dict(rpn=dict(num_anchors=None)),
)
