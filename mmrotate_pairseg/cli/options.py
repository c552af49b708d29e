"""Options that several subcommands share."""

import argparse


def add_class_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--classes", nargs="+", metavar="NAME", help="keep only these classes")
    parser.add_argument("--merge", metavar="NAME", help="treat the kept classes as one, so named")
