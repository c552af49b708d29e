"""Entry point. Subcommands import what they need only when run, so that start-up is quick."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..cores import limit_threads
from ..errors import PairSegError, out_of_memory

SUBCOMMANDS = ("detect", "data", "train", "evaluate", "export", "config", "setup", "doctor")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="pairseg", description="Find ships in satellite images.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in SUBCOMMANDS:
        import_module(f".{name}", __package__).add_parser(commands)
    args = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # any file name must print on any console
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        limit_threads(getattr(args, "threads", None))  # before the libraries load
        status = args.run(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        explained = isinstance(error, PairSegError | OSError)
        if not explained and not out_of_memory(error):
            raise
        print(f"pairseg: {error if explained else 'out of memory'}", file=sys.stderr)
        return 1
