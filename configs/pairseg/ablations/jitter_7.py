# Table 3: 7 by 7 jitters, in the steps of the default five.
_base_ = "../../6k/pairseg_r18_6k_hrsc.py"

model = dict(
    rpn_head=dict(angles=[-6, -4, -2, 0, 2, 4, 6], scales=[0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6]),
    test_cfg=dict(rpn=dict(num_anchors=None)),
)
