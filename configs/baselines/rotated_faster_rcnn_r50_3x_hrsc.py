_base_ = ["../_base_/stock_hrsc.py", "../_base_/rotated_faster_rcnn_r50.py"]
