# A suite's `defaults` apply to each of its `runs`. A run has:
#   config    a name that `pairseg config` lists
#   split     the data loader that is scored: val or test
#   options   changes to the config
#   weights   a checkpoint to score, in place of training
#   after     a config that is trained once, and whose checkpoint is scored
#   tta       whether to score with the config's tta_model
#   curve     whether to score on val while training, too
#   timed     whether to time it (default: yes)
6k:
  defaults: {data: HRSC2016 val, split: val, curve: true}
  runs:
    quad: {title: PairSeg-Quad, config: quad_r18_6k_hrsc}
    pairseg: {title: PairSeg, config: pairseg_r18_6k_hrsc, after: pairseg_r18_6k_hrsc}
    oriented_rcnn:
      {title: Oriented R-CNN, config: oriented_rcnn_r18_6k_hrsc, after: oriented_rcnn_r18_6k_hrsc}
    rtmdet_r: {title: RTMDet-R, config: rtmdet_r_r18_6k_hrsc}
    rotated_faster_rcnn: {title: Rotated Faster R-CNN, config: rotated_faster_rcnn_r18_6k_hrsc}
    rdfpn: {title: R-DFPN, config: rdfpn_r18_6k_hrsc}
    faster_rcnn: {title: Faster R-CNN, config: faster_rcnn_r18_6k_hrsc}
    ssd512: {title: SSD, config: ssd512_r18_6k_hrsc}

controls:
  defaults: {data: HRSC2016 val, split: val, timed: false}
  runs:
    rtmdet_r:
      title: RTMDet-R with a plain angle, at 3,200 images
      config: rtmdet_r_r18_6k_hrsc
      options:
        train_cfg.max_iters: 800
        model.bbox_head.angle_coder: {_delete_: true, type: PseudoAngleCoder}
    rdfpn:
      title: R-DFPN with published anchors and envelope deltas, at 1,600 images
      config: rdfpn_r18_6k_hrsc
      options:
        train_cfg.max_iters: 400
        model.rpn_head.anchor_generator.base_sizes: [19, 56, 94, 131, 188]
        model.roi_head.bbox_head.with_pose: false
        model.roi_head.bbox_head.bbox_coder:
          _delete_: true
          type: EnvelopeCoder
          angle_version: le90
          edge_swap: true
          target_stds: [0.1, 0.1, 0.2, 0.2, 0.2]

full:
  defaults: {data: HRSC2016 (351 test images), split: test}
  runs:
    quad_tiny: {title: PairSeg-Quad tiny, config: quad_tiny_hrsc}
    quad_large: {title: PairSeg-Quad large, config: quad_large_hrsc}
    pairseg: {title: PairSeg, config: pairseg_r18_100k_hrsc}
    oriented_rcnn: {title: Oriented R-CNN, config: oriented_rcnn_r50_3x_hrsc}
    rtmdet_r: {title: RTMDet-R tiny, config: rtmdet_r_tiny_9x_hrsc}
    faster_rcnn: {title: Faster R-CNN, config: faster_rcnn_vgg16_70k_hrsc}
    ssd512: {title: SSD512, config: ssd512_vgg16_120k_hrsc}
    rdfpn: {title: R-DFPN, config: rdfpn_r101_80k_hrsc}
    rotated_faster_rcnn: {title: Rotated Faster R-CNN, config: rotated_faster_rcnn_r50_3x_hrsc}

shipped:
  defaults: {split: test, data: HRSC2016 (351 test images)}
  runs:
    general: {title: general, config: quad_thin_mixed, weights: "pairseg://general"}
    general_tta:
      {title: "general, `--tta`", config: quad_thin_mixed, weights: "pairseg://general", tta: true}
    optical: {title: optical, config: quad_tiny_hrsc, weights: "pairseg://optical"}
    sar: {title: sar, config: quad_tiny_ssdd, weights: "pairseg://sar", data: RBox-SSDD test}

refined:
  defaults:
    data: HRSC2016 (351 test images)
    split: test
    config: oriented_rcnn_r18_6k_hrsc
    after: oriented_rcnn_r18_6k_hrsc
  runs:
    plain: {title: Oriented R-CNN}
    boxes:
      title: With the chip stage's boxes, and its own scores
      options: {custom_hooks: [{type: ChipRefinementHook, anchor_weight: 1, quality_weight: 0}]}
    boxes_and_scores:
      title: With the chip stage
      options: {custom_hooks: [{type: ChipRefinementHook}]}

test_time:
  defaults:
    data: HRSC2016 val
    split: val
    config: pairseg_r18_6k_hrsc
    after: pairseg_r18_6k_hrsc
    curve: true
    timed: false
  runs:
    base: {title: "Four parts, 5 by 5, 300 anchors"}
    as_trained:
      title: Training's threshold of 0.5 and distance of 5
      options: {model.test_cfg.rpn.threshold: 0.5, model.test_cfg.rpn.distance: 5}
    either_rectangle:
      title: Either minimum rectangle
      options: {model.rpn_head.break_ties: false}
    parts_tl_br:
      title: "Table 1: top left and bottom right"
      options: {model.rpn_head.diagonals: [tl-br]}
    parts_tr_bl:
      title: "Table 1: top right and bottom left"
      options: {model.rpn_head.diagonals: [tr-bl]}
    jitter_1:
      title: "Table 3: 1 by 1"
      options: {model.rpn_head.angles: [0], model.rpn_head.scales: [1.0]}
    jitter_3:
      title: "Table 3: 3 by 3"
      options:
        model.rpn_head.angles: [-2, 0, 2]
        model.rpn_head.scales: [0.8, 1.0, 1.2]
        model.test_cfg.rpn.num_anchors: null
    jitter_5:
      title: "Table 3: 5 by 5"
      options: {model.test_cfg.rpn.num_anchors: null}
    jitter_7:
      title: "Table 3: 7 by 7"
      options:
        model.rpn_head.angles: [-6, -4, -2, 0, 2, 4, 6]
        model.rpn_head.scales: [0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6]
        model.test_cfg.rpn.num_anchors: null

ablations:
  defaults: {data: HRSC2016 val, split: val, timed: false}
  runs:
    base:
      title: Four parts, box labels, 5 by 5, block 1
      config: pairseg_r18_6k_hrsc
      after: pairseg_r18_6k_hrsc
    parts_tl_br: {title: "Table 1: top left and bottom right", config: parts_tl_br}
    parts_tr_bl: {title: "Table 1: top right and bottom left", config: parts_tr_bl}
    labels_box: {title: "Table 2: box labels, on SSDD", config: labels_box_ssdd, data: RBox-SSDD val}
    labels_outline:
      {title: "Table 2: outlines, on SSDD", config: labels_outline_ssdd, data: RBox-SSDD val}
    jitter_1: {title: "Table 3: 1 by 1", config: jitter_1}
    jitter_3: {title: "Table 3: 3 by 3", config: jitter_3}
    jitter_5:
      title: "Table 3: 5 by 5"
      config: pairseg_r18_6k_hrsc
      after: pairseg_r18_6k_hrsc
      options: {model.test_cfg.rpn.num_anchors: null}
    jitter_7: {title: "Table 3: 7 by 7", config: jitter_7}
    block_2: {title: "Table 4: block 2", config: block_2}
    block_3: {title: "Table 4: block 3", config: block_3}
    block_4: {title: "Table 4: block 4", config: block_4}
    rotated_pooling: {title: Rotated pooling, config: rotated_pooling}
    paper_weight: {title: "Equation 2's full weight", config: paper_weight}
    either_rectangle:
      title: Either minimum rectangle
      config: pairseg_r18_6k_hrsc
      options: {model.rpn_head.break_ties: false}
