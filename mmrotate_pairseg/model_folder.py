"""An exported model: a folder of ONNX networks, their torch weights and ``model.json``."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from .errors import PairSegError
from .files import write_together

FORMAT = 2
SHIPPED = ("general", "optical", "sar")
DEFAULT_MODEL = "general"
MANIFEST, WEIGHTS = "model.json", "weights.safetensors"
MAPS_NETWORK = "maps.onnx"
STAGE_NETWORKS = {"screen": "screen.onnx", "rcnn": "chips.onnx"}


@dataclass(frozen=True)
class Manifest:
    """What ``model.json`` holds.

    Attributes:
        classes: the class names, by label.
        score: the default score threshold.
        pixel_size: the range of ground resolutions, in metres, that needs no resampling.
        model: the ``model`` section of the config, which also sets what happens between networks.
        bands: the bands that it was trained on, counting from 1, if they were chosen.
    """

    classes: list[str]
    score: float
    pixel_size: list[float] | None
    model: dict
    bands: list[int] | None = None

    def save(self, folder: Path, networks: Mapping[str, bytes]) -> None:
        """Write a whole model. If that fails, the model that was there stays."""
        text = json.dumps({"format": FORMAT, **asdict(self)}, indent=1)
        write_together(
            {folder / name: networks[name] for name in networks}
            | {folder / MANIFEST: text.encode()}
        )

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        try:
            content = json.loads(path.read_bytes())
            if (version := content.pop("format")) > FORMAT:
                raise PairSegError(
                    f"{path}: format {version} is newer than this release reads ({FORMAT});"
                    " upgrade mmrotate_pairseg"
                )
            if (kind := content["model"]["type"]) != "PairSegQuad":
                raise ValueError(f"it describes a {kind}, not a PairSegQuad")
            return cls(**content)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise PairSegError(f"{path}: damaged, or not from pairseg export ({error})") from error


def find_model(model: str | Path) -> Path:
    """The folder of a shipped model's name, or of an exported model."""
    folder = Path(__file__).parent / "weights" / model if model in SHIPPED else Path(model)
    if not (folder / MANIFEST).is_file():
        raise PairSegError(
            f"{model}: not a model. Give {', '.join(SHIPPED)}, a folder made by pairseg export,"
            " or a .pth checkpoint"
        )
    return folder
