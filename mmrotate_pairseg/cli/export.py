import argparse
from pathlib import Path


def add_parser(commands: argparse._SubParsersAction) -> None:
    summary = "turn a Quad checkpoint into a model that runs without torch"
    parser = commands.add_parser("export", help=summary, description=summary)
    parser.set_defaults(run=run)
    parser.add_argument("config", type=Path)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--out", type=Path, help="folder (default: the checkpoint less .pth)")
    parser.add_argument("--score", type=float, help="default threshold (default: best F1 on val)")


def run(args: argparse.Namespace) -> int:
    from ..inference.detector import check_score
    from ..stack.diagnosis import require_stack

    check_score(args.score)
    require_stack()
    from ..inference.export import export_model
    from ..reports.figures import format_figures
    from ..scoring.precision import summarize

    out = args.out or args.checkpoint.with_suffix("")
    if evaluation := export_model(args.config, args.checkpoint, out, args.score):
        print(f"On val:\n{format_figures(summarize(evaluation.matches))}")
    print(f"The model is in {out}")
    return 0
