# Table 1: two parts.
_base_ = "../../6k/pairseg_r18_6k_hrsc.py"

model = dict(rpn_head=dict(diagonals=["tr-bl"]))
