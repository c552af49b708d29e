import argparse
from pathlib import Path


def add_parser(commands: argparse._SubParsersAction) -> None:
    summary = "write one of the package's configs as a single file to edit"
    parser = commands.add_parser("config", help=summary, description=summary)
    parser.set_defaults(run=run)
    parser.add_argument("name", nargs="?", help="leave it out to list the names")
    parser.add_argument("--out", type=Path, help="default: NAME.py")


def run(args: argparse.Namespace) -> int:
    from ..errors import PairSegError
    from ..files import write_atomically
    from ..stack.configs import named_configs
    from ..stack.diagnosis import require_stack

    configs = named_configs()
    if args.name is None:
        print("\n".join(configs))
        return 0
    name = args.name.removesuffix(".py")
    out = args.out or Path(f"{name}.py")
    if name not in configs:
        raise PairSegError(f"no config is called {name}; pairseg config lists them")
    if out.exists():
        raise PairSegError(f"{out} exists and is kept; choose another --out")
    require_stack()
    from mmengine import Config

    write_atomically(out, Config.fromfile(configs[name]).dump())
    print(f"Wrote {out}")
    return 0
