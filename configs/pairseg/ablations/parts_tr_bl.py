# Table 1: two parts.
_base_ = "../../24k/pairseg_r18_24k_hrsc.py"

model = dict(rpn_head=dict(diagonals=["tr-bl"]))
