# RBox-SSDD as published. It has no val split, so training images numbered ...5 serve as one.
ssdd_root = "{{$SSDD_ROOT:data/ssdd}}"
val = r"\d*5"
twins_of_test_images = "000(093|006|227|033|637|456|237|634|243|502)|001(108|122)"
not_for_training = f"{val}|{twins_of_test_images}"
