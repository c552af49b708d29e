# Deltas relative to the envelope, in a head that is not told the anchor's pose.
_base_ = "../pairseg_r18_overfit_hrsc.py"

model = dict(
    roi_head=dict(
        bbox_head=dict(
            with_pose=False,
            bbox_coder=dict(
                _delete_=True,
                type="EnvelopeCoder",
                angle_version="le90",
                edge_swap=True,
                target_stds=(0.1, 0.1, 0.2, 0.2, 0.1),
            ),
        )
    )
)
