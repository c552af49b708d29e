import argparse
import sys
from pathlib import Path

from .options import add_class_options


def add_parser(commands: argparse._SubParsersAction) -> None:
    summary = "score any detector's output against labels, and write a report"
    parser = commands.add_parser("evaluate", help=summary, description=summary)
    parser.set_defaults(run=run)
    parser.add_argument("labels", type=Path)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("--split", help="default: the one that the predictions are for, or all")
    parser.add_argument("--report", type=Path, default=Path("report.html"))
    add_class_options(parser)


def run(args: argparse.Namespace) -> int:
    from ..files import write_atomically
    from ..reports.evaluation import evaluate_files
    from ..reports.figures import format_figures
    from ..reports.page import render_page
    from ..scoring.precision import summarize

    evaluation = evaluate_files(args.labels, args.predictions, args.split, args.classes, args.merge)
    for note in evaluation.notes:
        print(note, file=sys.stderr)
    print(format_figures(summarize(evaluation.matches)))
    title = f"{args.predictions.resolve().name} against {args.labels.resolve().name}"
    write_atomically(args.report, render_page(evaluation, title))
    print(f"The report is {args.report}")
    return 0
