Collections:
- Name: mmrotate_pairseg shipped
  README: docs/leaderboard.md
- Name: mmrotate_pairseg 15m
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
- Name: 15m-quad
  In Collection: mmrotate_pairseg 15m
  Config: configs/15m/quad_r18_15m_hrsc.py
  Metadata:
    Parameters: 15756306
    FLOPs: 12320670080
    inference time (ms/im):
    - value: 179.8
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 87.2
      AP50_95: 61.6
- Name: 15m-pairseg
  In Collection: mmrotate_pairseg 15m
  Config: configs/15m/pairseg_r18_15m_hrsc.py
  Metadata:
    Parameters: 12557743
    FLOPs: 9731807573
    inference time (ms/im):
    - value: 126.6
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 44.4
      AP50_95: 18.8
- Name: 15m-oriented_rcnn
  In Collection: mmrotate_pairseg 15m
  Config: configs/15m/oriented_rcnn_r18_15m_hrsc.py
  Metadata:
    Parameters: 11997692
    FLOPs: 8928988032
    inference time (ms/im):
    - value: 184.6
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 77.9
      AP50_95: 41.1
- Name: 15m-rtmdet_r
  In Collection: mmrotate_pairseg 15m
  Config: configs/15m/rtmdet_r_r18_15m_hrsc.py
  Metadata:
    Parameters: 15137298
    FLOPs: 11196580134
    inference time (ms/im):
    - value: 172.9
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 10.3
      AP50_95: 1.9
- Name: 15m-faster_rcnn
  In Collection: mmrotate_pairseg 15m
  Config: configs/15m/faster_rcnn_r18_15m_hrsc.py
  Metadata:
    Parameters: 3586115
    FLOPs: 6174556800
    inference time (ms/im):
    - value: 139.5
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 3.9
      AP50_95: 0.7
- Name: 15m-ssd512
  In Collection: mmrotate_pairseg 15m
  Config: configs/15m/ssd512_r18_15m_hrsc.py
  Metadata:
    Parameters: 13074840
    FLOPs: 7940359509
    inference time (ms/im):
    - value: 105.3
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 0.9
      AP50_95: 0.1
- Name: 15m-rdfpn
  In Collection: mmrotate_pairseg 15m
  Config: configs/15m/rdfpn_r18_15m_hrsc.py
  Metadata:
    Parameters: 13609139
    FLOPs: 11071236010
    inference time (ms/im):
    - value: 310.7
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 7.6
      AP50_95: 1.4
- Name: 15m-quad_half_time
  In Collection: mmrotate_pairseg 15m
  Config: configs/15m/quad_r18_15m_hrsc.py
  Metadata:
    Parameters: 15756306
    FLOPs: 14280408320
    inference time (ms/im):
    - value: 203.9
      hardware: AMD EPYC
      backend: PyTorch
      batch size: 1
      mode: FP32
  Results:
  - Task: Oriented Object Detection
    Dataset: HRSC2016 val
    Metrics:
      AP50: 75.1
      AP50_95: 43.8
