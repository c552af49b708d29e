"""Seconds and peak memory of each feature through each interface, at two sizes, as a table."""

import argparse
import sys
import tempfile
from pathlib import Path

from inputs import Inputs
from timing import command

from mmrotate_pairseg.stack.configs import named_configs
from mmrotate_pairseg.stack.packages import providers

PAIRSEG = [sys.executable, "-m", "mmrotate_pairseg"]
MIM, TOOLBOX = Path(sys.executable).with_name("mim"), providers("mmrotate")[0]
QUAD, PAPER = (named_configs()[name] for name in ("quad_tiny_hrsc", "pairseg_r18_short_hrsc"))
_SEARCH_ALL = """
from pathlib import Path
from mmrotate_pairseg import ShipDetector
detector = ShipDetector()
for path in Path("in").rglob("*.[jpt][pni][gf]"):
    detector(path)
"""


def mim_train(config, *options):
    common = ["val_cfg=None", "val_dataloader=None", "val_evaluator=None"]
    return [MIM, "train", TOOLBOX, config, "--cfg-options", *common, *options]


# Each command runs in a folder whose input is in/.
COMMANDS = {
    "`pairseg detect`": [*PAIRSEG, "detect", "in"],
    "`ShipDetector`": [sys.executable, "-c", _SEARCH_ALL],
    "`mim test`": [
        *(MIM, "test", TOOLBOX, QUAD, "--checkpoint", "pairseg://optical", "--cfg-options"),
        *(
            f"test_dataloader.dataset.{s}"
            for s in ("data_root=in", "labelled=False", "classes=[ship]")
        ),
        *("test_evaluator.type=DotaSubmission", "test_evaluator.folder=sent"),
    ],
    "`pairseg data check`": [*PAIRSEG, "data", "check", "in/data"],
    "`pairseg data convert`": [
        *PAIRSEG,
        "data",
        "convert",
        "in/data",
        "--to",
        "coco",
        "--out",
        "coco",
    ],
    "`pairseg evaluate`": [*PAIRSEG, "evaluate", "in/data", "in/found"],
    "`pairseg train`, 64 crops and export": [
        *(*PAIRSEG, "train", "in/data", "--epochs", "1"),
        *("--cfg-options", "train_dataloader.dataset.per_epoch=64"),
    ],
    "`mim train`, Quad, 2 steps": mim_train(
        QUAD,
        *("train_cfg.max_epochs=1", "train_dataloader.batch_size=1"),
        *(
            f"train_dataloader.dataset.{s}"
            for s in (
                "per_epoch=2",
                "size=1024",
                "mosaic=0",
                "dataset.data_root=in",
                "dataset.split=None",
            )
        ),
    ),
    "`mim train`, the paper's, 2 steps": mim_train(
        PAPER,
        "train_cfg.max_iters=2",
        *(f"train_dataloader.dataset.{s}" for s in ("data_root=in", "split=None")),
    ),
}
_names = list(COMMANDS)
DETECTING, LABELLING, TRAINING = _names[:3], _names[3:7], _names[7:]

# A method of Inputs: what it is at the usual size and at ten times that, and the commands to time.
CASES = {
    "chip": ("A chip: 64, 202 px square", DETECTING),
    "photo": ("A photo: 1, 10 harbours of 1024x768", DETECTING),
    "strip": ("A strip: 20,000, 200,000 by 64 px", DETECTING),
    "sea": ("Open sea: 4, 40 megapixels", DETECTING),
    "city": ("Dense city: 4, 40 megapixels", DETECTING),
    "marina": ("A marina: 531, 5,310 boats", DETECTING),
    "harbours": ("A GeoTIFF of harbours: 90, 900 megapixels", DETECTING[:1]),
    "chips": ("A folder: 1,000, 10,000 labelled 64 px chips", DETECTING + LABELLING),
    "crowd": ("A training image: 200, 2,000 ships", TRAINING),
}


def measure(fill, times, names):
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "in").mkdir()
        fill(Path(scratch, "in"), times)
        return [command(COMMANDS[name], scratch) for name in names]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder of real harbours")
    parser.add_argument("scenes", type=Path, help="has everett_20060731.jpg and dota_P0706.*")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--through", default="", help="only commands with this in their name")
    args = parser.parse_args()
    inputs = Inputs(args.images, args.scenes)
    print("| Input: usual, ten times | Through | Seconds | Peak MB |\n|---|---|---|---|")
    for case in args.only:
        title, names = CASES[case]
        names = [name for name in names if args.through in name]
        sizes = [measure(getattr(inputs, case), times, names) for times in (1, 10) if names]
        for name, (s, mb), (more_s, more_mb) in zip(names, *sizes, strict=False):
            cells = title, name, f"{s:.1f}, {more_s:.1f}", f"{mb:.0f}, {more_mb:.0f}"
            print("| " + " | ".join(cells) + " |", flush=True)
            title = ""
