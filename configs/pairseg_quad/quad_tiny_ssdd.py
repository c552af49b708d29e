_base_ = ["../_base_/runtime.py", "../_base_/quad_tiny.py", "../_base_/quad_ssdd.py"]
