# A check of the machinery: learn eight training images by heart, and score on the same eight.
_base_ = "rdfpn_r18_15m_hrsc.py"

eight = dict(split="train", indices=list(range(20, 420, 50)))
unvaried = [step for step in _base_.train_dataloader.dataset.pipeline if "Random" not in step.type]

train_dataloader = dict(batch_size=1, dataset=dict(eight, pipeline=unvaried))
val_dataloader = test_dataloader = dict(dataset=eight)
train_cfg = dict(minutes=8)
