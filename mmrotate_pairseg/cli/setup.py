import argparse


def add_parser(commands: argparse._SubParsersAction) -> None:
    summary = "install the training stack (torch and OpenMMLab) into this environment"
    commands.add_parser("setup", help=summary, description=summary).set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from ..stack.installer import install

    install()
    print("The training stack is ready.")
    return 0
