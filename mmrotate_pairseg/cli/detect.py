import argparse
import os
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import PairSegError
from ..model_folder import DEFAULT_MODEL, SHIPPED

if TYPE_CHECKING:
    from ..inference.batch import Summary

_DETECTOR_OPTIONS = (
    *("model", "scale", "score", "device", "bands", "tiling", "threads", "radiometry"),
    *("aoi", "exclude", "min_length", "max_length", "water_mask"),
)


def add_parser(commands: argparse._SubParsersAction) -> None:
    summary = "find the ships in images, products, addresses and folders of them"
    parser = commands.add_parser("detect", help=summary, description=summary)
    parser.set_defaults(run=run)
    # Before Python 3.14, a box such as -122.3,47.9,-122.2,48 would be taken for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    parser.add_argument("inputs", nargs="+", metavar="INPUT")

    add = parser.add_argument_group("results").add_argument
    add(
        "--out",
        type=Path,
        default=Path("detections"),
        help="a folder (default: detections), or one layer: a .gpkg, .geojson, .parquet, .shp,"
        " .kml or .csv",
    )
    add(
        "--format",
        choices=["geojson", "dota", "csv", "json", "labelme"],
        help="of a folder's files (default: geojson for a georeferenced image, else json)",
    )
    add("--draw", action="store_true", help="also write STEM.ships.jpg")
    add("--overwrite", action="store_true", help="redo finished images and replace any file")

    add = parser.add_argument_group("where and what").add_argument
    add("--aoi", type=area, help="search only here: WEST,SOUTH,EAST,NORTH or a vector file")
    add("--exclude", type=area, metavar="AREA", help="leave this out, given likewise")
    add("--min-length", type=float, metavar="METRES")
    add("--max-length", type=float, metavar="METRES", help="default: 500")
    add(
        "--no-water-mask",
        dest="water_mask",
        action="store_false",
        help="ignore Sentinel-2 L2A's own land and cloud mask",
    )
    add("--score", type=float, help="lowest score to report (default: the model's best-F1 point)")

    add = parser.add_argument_group("how").add_argument
    add(
        "--model",
        default=DEFAULT_MODEL,
        help=f"{', '.join(SHIPPED)}, an exported folder or a .pth (default: {DEFAULT_MODEL})",
    )
    add("--scale", type=float, help="enlarge images this much (default: by ground resolution)")
    add("--bands", type=band_list, help="red, green and blue, such as 4,3,2; or one band")
    add(
        "--radiometry",
        choices=["optical", "amplitude", "power", "decibels"],
        help="what the values are (default: inferred from the file)",
    )
    add("--tiling", choices=["whole-ships", "paper"], help="how large scenes are cut up")
    add("--device", default="cpu", help="cpu (default), cuda or cuda:N")
    add("--threads", type=int, help="default: one per core")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def band_list(text: str) -> tuple[int, ...]:
    return tuple(int(band) for band in text.split(","))


def area(text: str) -> tuple[float, ...] | Path:
    """A bounding box's numbers, or a file's path."""
    try:
        return tuple(float(number) for number in text.strip("[]()").replace(",", " ").split())
    except ValueError:
        return Path(text).absolute()


def run(args: argparse.Namespace) -> int:
    started = time.perf_counter()
    from ..imagery.sources import as_source
    from ..inference.batch import find_images, prepare, run_batch
    from ..inference.counts import format_counts
    from ..inference.output_folder import OutputFolder
    from ..inference.output_layer import OutputLayer, is_layer
    from ..inference.workers import Job

    if args.model not in SHIPPED:
        args.model = os.path.abspath(args.model)  # Dask's workers run in other folders
    if args.scheduler and args.threads is None:
        args.threads = 1  # Dask gives each core a task of its own
    if is_layer(args.out):
        if args.format not in (None, args.out.suffix.lower()[1:]):
            raise PairSegError(f"--format {args.format} is for a folder, and {args.out} is a layer")
        args.format = "geojson"
    detector = tuple((name, getattr(args, name)) for name in _DETECTOR_OPTIONS)
    images = find_images([as_source(name) for name in args.inputs])
    job = prepare(Job(detector, args.format, args.draw))
    output = OutputLayer(args.out, args.overwrite) if is_layer(args.out) else None
    folder = output.parts if output else OutputFolder(args.out, args.overwrite)
    done = run_batch(images, job, folder, args.scheduler)
    if output and done.stems:
        layer = output.write(done.stems)
        print(format_counts(layer))
        if earlier := len(layer.searches) - len(done.stems):
            print(f"The layer keeps {earlier} image(s) of earlier runs; --overwrite starts afresh.")
    _print_summary(done, args.out, time.perf_counter() - started)
    return 1 if done.failed else 0


def _print_summary(done: "Summary", out: Path, seconds: float) -> None:
    if done.left_out:
        print(f"Left out: {', '.join(f'{n} {reason}' for reason, n in done.left_out.items())}.")
    line = f"{done.ships} ship(s) in {len(done.stems)} image(s)"
    if done.resumed:
        line += f" ({done.resumed} done earlier)"
    if done.failed:
        line += f"; {done.failed} failed"
    print(f"{line}. Results are in {out} ({seconds:.1f} s)." if done.stems else f"{line}.")
