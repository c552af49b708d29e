# Features from the anchor itself instead of its envelope.
_base_ = "../../6k/pairseg_r18_6k_hrsc.py"

model = dict(
    roi_head=dict(
        bbox_roi_extractor=dict(
            _delete_=True,
            type="RotatedSingleRoIExtractor",
            roi_layer=dict(type="RoIAlignRotated", output_size=7, sampling_ratio=2, clockwise=True),
            out_channels=_base_.width,
            featmap_strides=[4],
        )
    )
)
