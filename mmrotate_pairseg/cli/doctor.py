import argparse
from itertools import groupby


def add_parser(commands: argparse._SubParsersAction) -> None:
    summary = "show what is wrong with the training stack, and how to mend it"
    commands.add_parser("doctor", help=summary, description=summary).set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from ..stack import packages
    from ..stack.cuda import find_toolkit
    from ..stack.diagnosis import diagnose

    toolboxes = [name for module in packages.FAMILIES for name in packages.providers(module)]
    for name in ("torch", "torchvision", *toolboxes):
        print(f"{name:20}{packages.version(name) or 'not installed'}")
    print(f"{'CUDA toolkit':20}{find_toolkit() or 'not found; only a GPU needs it'}")
    problems = diagnose()
    for remedy, group in groupby(problems, lambda problem: problem.remedy):
        print(*(problem.cause for problem in group), f"  To mend it, run: {remedy}", sep="\n")
    if not problems:
        print("The training stack works.")
    return 1 if problems else 0
