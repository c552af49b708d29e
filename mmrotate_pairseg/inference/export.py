"""A Quad checkpoint to a model folder, with the score threshold that suits its ``val`` split."""

import tempfile
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from ..errors import PairSegError
from ..model_folder import Manifest
from ..plugin.datasets.crops import read_truths
from ..plugin.engine.checkpoints import load_detector
from ..plugin.engine.onnx_export import export_files
from ..plugin.models import PairSegQuad
from ..reports.evaluation import Evaluation
from ..scoring.matching import Matches
from ..scoring.precision import summarize
from .detector import ShipDetector


def export_model(
    config_path: Path, checkpoint: Path, out: Path, score: float | None
) -> Evaluation | None:
    """Write the folder. With no ``score``, first score the model on ``val``, and return that."""
    config, model, classes = load_detector(checkpoint, config_path)
    if not isinstance(model, PairSegQuad):
        raise PairSegError(
            f"only Quad models can be exported; pairseg detect --model {checkpoint} runs this one"
        )
    pixel_size, bands = config.get("pixel_size"), config.get("bands")
    manifest = Manifest(list(classes), score or 0, pixel_size, config.model.to_dict(), bands)
    files, evaluation = export_files(model), None
    if score is None:
        if not config.get("val_dataloader"):
            raise PairSegError(f"{config_path} has no val split to set a threshold; give --score")
        try:
            paths, truths, _ = read_truths(config.val_dataloader.dataset)
        except PairSegError as error:
            raise PairSegError(
                f"{error}\nThe val split sets the threshold; or give --score"
            ) from error
        with tempfile.TemporaryDirectory() as draft:
            manifest.save(Path(draft), files)
            detector = ShipDetector(draft)
        matches = Matches(
            truths, [detector(path) for path in tqdm(paths, disable=None, leave=False)]
        )
        evaluation = Evaluation(matches, classes, [path.stem for path in paths], paths)
        figures = summarize(matches)
        manifest = replace(manifest, score=figures["best_F1_score"] if figures["best_F1"] else 0.5)
    manifest.save(out, files)
    return evaluation
