# Table 3: 1 by 1 jitters, in the steps of the default five.
_base_ = "../../6k/pairseg_r18_6k_hrsc.py"

model = dict(rpn_head=dict(angles=[0], scales=[1.0]), test_cfg=dict(rpn=dict(num_anchors=None)))
