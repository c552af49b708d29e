import argparse
import shlex
import sys
from pathlib import Path

from ..model_folder import DEFAULT_MODEL, SHIPPED
from .detect import band_list
from .options import add_class_options


def add_parser(commands: argparse._SubParsersAction) -> None:
    summary = "fine-tune a model on a labelled folder or a layer; run it again to resume"
    parser = commands.add_parser("train", help=summary, description=summary)
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("root", type=Path)
    add(
        "--model",
        help=f"start from {', '.join(SHIPPED)} or an exported folder (default: {DEFAULT_MODEL})",
    )
    add("--bands", type=band_list, help="as for detect; the model remembers them")
    add("--out", type=Path, help="default: work_dirs/ and the root's name")
    add("--epochs", type=int, default=16, help="of 800 crops each (default: 16)")
    add("--seed", type=int, default=0, help="also decides the split, if the folder has none")
    add("--cfg-options", nargs="+", default=[], metavar="KEY=VALUE", help="change the config")
    add_class_options(parser)


def run(args: argparse.Namespace) -> int:
    from ..stack.diagnosis import require_stack

    require_stack()
    from ..files import write_atomically
    from ..inference.export import export_model
    from ..labels.dataset import abridge, read_labels
    from ..plugin.engine.finetune import finetune, recipe_changes, starting_model
    from ..plugin.engine.run_folder import CONFIG, MODEL, REPORT
    from ..reports.figures import format_figures
    from ..reports.page import render_page
    from ..scoring.precision import summarize

    name = args.root.resolve().name if args.root.is_dir() else args.root.stem
    out = args.out or Path("work_dirs", name)
    found = read_labels(args.root)
    if warnings := found.warnings():
        print(abridge(warnings), file=sys.stderr)
    model = args.model or starting_model(out)
    changes = recipe_changes(
        found, model, args.classes, args.merge, args.epochs, args.seed, args.bands, args.cfg_options
    )
    best = finetune(model, found, changes, out)
    evaluation = export_model(out / CONFIG, best, out / MODEL, score=None)
    assert evaluation is not None
    write_atomically(out / REPORT, render_page(evaluation, f"{out.name} on val"))
    print(f"On val:\n{format_figures(summarize(evaluation.matches))}")
    print(f"The report is {out / REPORT}, and the best checkpoint {best}.")
    print(f"To use the model: pairseg detect IMAGE --model {shlex.quote(str(out / MODEL))}")
    return 0
