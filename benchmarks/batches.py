"""Seconds and peak memory of layers, areas and folders of namesakes, at two sizes, as a table."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from inputs import Inputs
from timing import command

from mmrotate_pairseg.inference.layer_formats import LAYER_FORMATS


def detect(folder, *options):
    return command([sys.executable, "-m", "mmrotate_pairseg", "detect", "in", *options], folder)


def time_layers(folder):
    """Each layer resumes from the same finished search, so that only its writing is timed."""
    figures = {"Searching": detect(folder, "--out", "first.geojson")}
    for suffix in LAYER_FORMATS:
        shutil.copytree(folder / ".first.geojson.pairseg", folder / f".ships{suffix}.pairseg")
        (folder / f".ships{suffix}.pairseg" / "layer.json").unlink()
        figures[f"Writing `ships{suffix}`"] = detect(folder, "--out", f"ships{suffix}")
    return figures


def time_resuming(folder):
    return {"Searching": detect(folder), "Again, with nothing left to do": detect(folder)}


def time_areas(folder):
    options = ("--aoi", "--exclude")
    return {f"`{option}`": detect(folder, option, "in/islands.gpkg") for option in options}


# A method of Inputs: what it is at the usual size and at ten times that, and what to time.
CASES = {
    "fleet": ("Marinas in GeoTIFFs: 3, 30, of 531 boats each", time_layers),
    "namesakes": ("Namesakes: 500, 5,000 folders of a 64 px GeoTIFF", time_resuming),
    "islands": ("Open sea, 4 megapixels, under 1,000, 10,000 islands of 400 points", time_areas),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder of real harbours")
    parser.add_argument("scenes", type=Path, help="has everett_20060731.jpg and dota_P0706.*")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    inputs = Inputs(args.images, args.scenes)
    print("| Input: usual, ten times | Work | Seconds | Peak MB |\n|---|---|---|---|")
    for case in args.only:
        (title, measure), sizes = CASES[case], []
        for times in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "in").mkdir()
                getattr(inputs, case)(Path(folder, "in"), times)
                sizes.append(measure(Path(folder)))
        usual, larger = sizes
        for work, (seconds, megabytes) in usual.items():
            more_seconds, more_megabytes = larger[work]
            print(
                f"| {title} | {work} | {seconds:.1f}, {more_seconds:.1f}"
                f" | {megabytes:.0f}, {more_megabytes:.0f} |",
                flush=True,
            )
            title = ""


if __name__ == "__main__":
    main()
