import argparse
import os
import time
from pathlib import Path


def add_parser(commands: argparse._SubParsersAction) -> None:
    summary = "find the ships in images, scenes and folders of them"
    parser = commands.add_parser("detect", help=summary, description=summary)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("inputs", nargs="+", type=Path, metavar="INPUT")
    add("--model", default="optical", help="optical (default), sar, an exported folder or a .pth")
    add("--out", type=Path, default=Path("detections"), help="folder (default: detections)")
    add(
        "--format",
        choices=["geojson", "dota", "csv", "json", "labelme"],
        help="default: geojson for a georeferenced image, json for any other",
    )
    add("--score", type=float, help="lowest score to report (default: the model's best-F1 point)")
    add("--scale", type=float, help="enlarge images this much (default: by ground resolution)")
    add("--device", default="cpu", help="cpu (default), cuda or cuda:N")
    add("--bands", type=band_list, help="red, green and blue, such as 4,3,2; or one band")
    add("--tiling", choices=["whole-ships", "paper"], help="how large scenes are cut up")
    add("--threads", type=int, help="default: one per core")
    add("--draw", action="store_true", help="also write STEM.ships.jpg")
    add("--overwrite", action="store_true", help="redo finished images and replace any file")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def band_list(text: str) -> tuple[int, ...]:
    return tuple(int(band) for band in text.split(","))


def run(args: argparse.Namespace) -> int:
    started = time.perf_counter()
    from ..inference.batch import Job, find_images, run_batch
    from ..model_folder import SHIPPED

    if args.model not in SHIPPED:
        args.model = os.path.abspath(args.model)  # Dask's workers run in other folders
    if args.scheduler and args.threads is None:
        args.threads = 1  # Dask gives each core a task of its own
    names = ("model", "scale", "score", "device", "bands", "tiling", "threads")
    detector = tuple((name, getattr(args, name)) for name in names)
    job = Job(detector, args.format, args.draw, args.out.absolute())
    done = run_batch(find_images(args.inputs), job, args.overwrite, args.scheduler)
    notes = [f" ({done.resumed} done earlier)"] * bool(done.resumed)
    notes += [f"; {done.failed} failed"] * bool(done.failed)
    print(
        f"{done.ships} ship(s) in {done.images + done.resumed} image(s){''.join(notes)}."
        f" Results are in {args.out} ({time.perf_counter() - started:.1f} s)."
    )
    return 1 if done.failed else 0
