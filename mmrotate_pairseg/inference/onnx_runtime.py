"""Runs an exported Quad model in ONNX Runtime."""

from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from ..errors import PairSegError
from ..geometry.chips import ChipCutter
from ..geometry.detections import Detections
from ..geometry.stages import merge_levels, refine
from ..geometry.votes import group_votes
from ..imagery.scenes import Window
from ..model_folder import CHIPS_NETWORK, MAPS_NETWORK, Manifest
from .tiling import WHOLE_SHIPS

_HALO = 96  # how far past the core each level looks, in its own pixels
_CHIPS_AT_ONCE = 64


class OnnxRuntime:
    """Does with NumPy and two ONNX networks what ``PairSegQuad.predict`` does with torch."""

    tiling = WHOLE_SHIPS

    def __init__(self, folder: Path, device: str, threads: int | None) -> None:
        manifest = Manifest.load(folder)
        self.classes, self.score = tuple(manifest.classes), manifest.score
        self.pixel_size, self._model = manifest.pixel_size, manifest.model
        self._fill = tuple(map(round, self._model["data_preprocessor"]["mean"][::-1]))
        self._maps = open_session(folder / MAPS_NETWORK, device, threads)
        self._chips = open_session(folder / CHIPS_NETWORK, device, threads)

    def plain_scale(self, size: tuple[int, int]) -> float:
        return 1.0

    def search(self, pixels: np.ndarray, core: Window) -> Detections:
        model, chips = self._model, self._model["roi_head"]["bbox_roi_extractor"]
        levels = {factor: self._anchors(pixels, core, factor) for factor in model["reductions"]}
        anchors = merge_levels(levels, **model["test_cfg"]["merge"])
        cut = ChipCutter(pixels, chips["size"], chips["context"], self._fill)

        def judge(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            batches = [boxes[k : k + _CHIPS_AT_ONCE] for k in range(0, len(boxes), _CHIPS_AT_ONCE)]
            feeds = ({"chips": cut(b), "aspects": np.float32(b[:, 2] / b[:, 3])} for b in batches)
            logits, steps = zip(*(self._chips.run(None, feed) for feed in feeds), strict=True)
            return np.concatenate(logits), np.concatenate(steps)

        return refine(anchors, judge, **model["test_cfg"]["rcnn"])

    def _anchors(self, pixels: np.ndarray, core: Window, factor: int) -> Detections:
        """The anchors of one level, in that level's pixels."""
        x, y = (max(edge // factor - _HALO, 0) for edge in core[:2])
        part = pixels[y * factor : core[3] + _HALO * factor, x * factor : core[2] + _HALO * factor]
        multiple = factor * self._model["data_preprocessor"]["pad_size_divisor"]
        below, right = (-side % multiple for side in part.shape[:2])
        if below or right:
            part = cv2.copyMakeBorder(
                part, 0, below, 0, right, cv2.BORDER_CONSTANT, None, self._fill
            )
        if factor > 1:
            part = cv2.resize(part, None, None, 1 / factor, 1 / factor, cv2.INTER_AREA)
        [maps] = self._maps.run(None, {"images": np.ascontiguousarray(part)[None]})
        stride, settings = self._model["rpn_head"]["stride"], self._model["test_cfg"]["rpn"]
        anchors = group_votes(maps[0], stride, **settings)
        anchors.boxes[:, :2] += x, y
        return anchors


def open_session(path: Path, device: str, threads: int | None) -> onnxruntime.InferenceSession:
    kind, _, index = device.partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal():
        raise PairSegError(f"the device must be cpu, cuda or cuda:N, not {device!r}")
    provider = f"{kind.upper()}ExecutionProvider"
    if provider not in onnxruntime.get_available_providers():
        raise PairSegError("this ONNX Runtime has no CUDA; install onnxruntime-gpu in its place")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or 0
    # Each session has its own threads, which would otherwise spin while the other one works.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    settings = {"device_id": int(index or 0)} if kind == "cuda" else {}
    content = path.read_bytes()
    try:
        return onnxruntime.InferenceSession(content, options, [(provider, settings)])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise PairSegError(f"{path}: a damaged network ({error})") from error
