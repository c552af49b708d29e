_base_ = ["../_base_/stock_hrsc.py", "../_base_/oriented_rcnn_r50.py"]
