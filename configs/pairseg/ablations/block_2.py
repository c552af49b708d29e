# Table 4: magnified features from decoder block 2.
_base_ = "../../6k/pairseg_r18_6k_hrsc.py"

model = dict(neck=dict(magnified_block=2), roi_head=dict(bbox_roi_extractor=dict(stride=4)))
