# Table 1: two parts.
_base_ = "../pairseg_r18_100k_hrsc.py"

model = dict(rpn_head=dict(diagonals=["tl-br"]))
