# Table 3: 1 by 1 jitters, in the steps of the default five.
_base_ = "../pairseg_r18_100k_hrsc.py"

model = dict(rpn_head=dict(angles=[0], scales=[1.0]))
