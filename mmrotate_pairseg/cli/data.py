import argparse
import sys
from pathlib import Path

from ..errors import PairSegError
from .options import add_class_options


def add_parser(commands: argparse._SubParsersAction) -> None:
    summary = "check or convert labels"
    actions = commands.add_parser("data", help=summary).add_subparsers(
        required=True, metavar="ACTION"
    )

    summary = "describe a labelled folder and list its faults"
    parser = actions.add_parser("check", help=summary, description=summary)
    parser.set_defaults(run=check)
    parser.add_argument("root", type=Path, metavar="ROOT_OR_FILE")
    parser.add_argument(
        "--sheet", type=Path, default=Path("contact_sheet.jpg"), help="a .jpg or .png"
    )

    summary = "write labels in another format, with copies of their images"
    parser = actions.add_parser("convert", help=summary, description=summary)
    parser.set_defaults(run=convert)
    parser.add_argument("root", type=Path, metavar="ROOT_OR_FILE")
    parser.add_argument("--to", required=True, choices=["dota", "yolo", "coco", "labelme"])
    parser.add_argument("--out", required=True, type=Path, help="a new or empty folder")
    add_class_options(parser)


def check(args: argparse.Namespace) -> int:
    from ..imagery.drawing import save_picture
    from ..labels.dataset import abridge, scan
    from ..reports.data_check import contact_sheet, describe, inspect_images

    if args.sheet.suffix.lower() not in (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff"):
        raise PairSegError(f"--sheet must name a picture, such as a .jpg or .png, not {args.sheet}")
    found = scan(args.root)
    print(describe(found))
    errors, warnings = inspect_images(found)
    errors += found.errors if found.records or found.errors else [f"{args.root}: no label files"]
    for title, messages in (("Warnings", warnings + found.warnings()), ("Errors", errors)):
        print(f"{title}: {len(messages)}", abridge(messages, 100), sep="\n" * bool(messages))
    if (sheet := contact_sheet(found.records)) is not None:
        save_picture(args.sheet, sheet)
        print(f"Labels are drawn in {args.sheet}")
    return 1 if errors else 0


def convert(args: argparse.Namespace) -> int:
    from ..labels.classes import ClassMap
    from ..labels.convert import convert
    from ..labels.dataset import abridge, read_labels

    found = read_labels(args.root)
    notes = convert(found, args.to, args.out, ClassMap(found.classes, args.classes, args.merge))
    if notes := notes + found.warnings():
        print(abridge(notes), file=sys.stderr)
    print(f"Wrote the labels of {len(found.records)} image(s) to {args.out}")
    return 0
