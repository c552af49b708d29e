Collections:
- Name: mmrotate_pairseg shipped
  README: docs/leaderboard.md
- Name: mmrotate_pairseg 6k
  README: docs/leaderboard.md
Models:
- Name: shipped-general
  In Collection: mmrotate_pairseg shipped
  Config: configs/pairseg_quad/quad_thin_mixed.py
  Metadata:
    Parameters: 1707498
    FLOPs: 4304024821
    inference time (ms/im):
    - value: 109.4
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 (351 test images)
    Metrics:
      AP50: 93.5
      AP50_95: 74.5
- Name: shipped-optical
  In Collection: mmrotate_pairseg shipped
  Config: configs/pairseg_quad/quad_tiny_hrsc.py
  Metadata:
    Parameters: 1693554
    FLOPs: 7517770688
    inference time (ms/im):
    - value: 168.0
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 (351 test images)
    Metrics:
      AP50: 96.7
      AP50_95: 77.7
- Name: shipped-sar
  In Collection: mmrotate_pairseg shipped
  Config: configs/pairseg_quad/quad_tiny_ssdd.py
  Metadata:
    Parameters: 1693554
    FLOPs: 3713910933
    inference time (ms/im):
    - value: 124.4
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: RBox-SSDD test
    Metrics:
      AP50: 96.1
      AP50_95: 55.3
- Name: 6k-quad
  In Collection: mmrotate_pairseg 6k
  Config: configs/6k/quad_r18_6k_hrsc.py
  Metadata:
    Parameters: 15756306
    FLOPs: 11398440320
    inference time (ms/im):
    - value: 142.4
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 94.1
      AP50_95: 71.2
- Name: 6k-pairseg
  In Collection: mmrotate_pairseg 6k
  Config: configs/6k/pairseg_r18_6k_hrsc.py
  Metadata:
    Parameters: 12557743
    FLOPs: 9748575573
    inference time (ms/im):
    - value: 128.6
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 80.1
      AP50_95: 45.5
- Name: 6k-oriented_rcnn
  In Collection: mmrotate_pairseg 6k
  Config: configs/6k/oriented_rcnn_r18_6k_hrsc.py
  Metadata:
    Parameters: 11997692
    FLOPs: 8928988032
    inference time (ms/im):
    - value: 213.3
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 91.9
      AP50_95: 60.6
- Name: 6k-rtmdet_r
  In Collection: mmrotate_pairseg 6k
  Config: configs/6k/rtmdet_r_r18_6k_hrsc.py
  Metadata:
    Parameters: 15137880
    FLOPs: 11197417529
    inference time (ms/im):
    - value: 118.7
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 88.9
      AP50_95: 47.6
- Name: 6k-rotated_faster_rcnn
  In Collection: mmrotate_pairseg 6k
  Config: configs/6k/rotated_faster_rcnn_r18_6k_hrsc.py
  Metadata:
    Parameters: 11997398
    FLOPs: 8923880064
    inference time (ms/im):
    - value: 245.3
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 77.3
      AP50_95: 35.7
- Name: 6k-rdfpn
  In Collection: mmrotate_pairseg 6k
  Config: configs/6k/rdfpn_r18_6k_hrsc.py
  Metadata:
    Parameters: 13601599
    FLOPs: 11047250602
    inference time (ms/im):
    - value: 301.1
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 86.7
      AP50_95: 49.4
- Name: 6k-faster_rcnn
  In Collection: mmrotate_pairseg 6k
  Config: configs/6k/faster_rcnn_r18_6k_hrsc.py
  Metadata:
    Parameters: 3586115
    FLOPs: 6174556800
    inference time (ms/im):
    - value: 127.5
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 5.1
      AP50_95: 1.1
- Name: 6k-ssd512
  In Collection: mmrotate_pairseg 6k
  Config: configs/6k/ssd512_r18_6k_hrsc.py
  Metadata:
    Parameters: 13074840
    FLOPs: 7940359509
    inference time (ms/im):
    - value: 98.4
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 2.3
      AP50_95: 0.4
