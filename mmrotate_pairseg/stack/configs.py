"""The configs that come with the package."""

from pathlib import Path


def configs_folder() -> Path:
    """Inside an installed package, or beside the package in a checkout."""
    package = Path(__file__).parents[1]
    shipped = package / ".mim" / "configs"
    return shipped if shipped.is_dir() else package.parent / "configs"


def named_configs() -> dict[str, Path]:
    """Every config that runs as it is, by name."""
    return {path.stem: path for path in sorted(configs_folder().glob("[!_]*/**/*.py"))}
