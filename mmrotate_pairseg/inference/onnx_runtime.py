"""Runs an exported Quad model in ONNX Runtime."""

from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from ..cores import cores
from ..errors import PairSegError
from ..geometry.chips import ChipCutter
from ..geometry.detections import Detections
from ..geometry.stages import in_batches, merge_levels, refine
from ..geometry.votes import group_votes
from ..imagery.scenes import Window, enlargement
from ..model_folder import CHIPS_NETWORK, MAPS_NETWORK, Manifest
from .tiling import WHOLE_SHIPS

# How far past the core a level looks, in its own pixels. The coarsest must see long ships whole.
_HALO, _COARSEST_HALO = 64, 128
_CHIPS_AT_ONCE = 32
_MAX_LANES = 8


class OnnxRuntime:
    """Does with NumPy and two ONNX networks what ``PairSegQuad.predict`` does with torch."""

    tiling = WHOLE_SHIPS

    def __init__(self, folder: Path, device: str, threads: int | None) -> None:
        manifest = Manifest.load(folder)
        self.classes, self.score = tuple(manifest.classes), manifest.score
        self.pixel_size, self._model = manifest.pixel_size, manifest.model
        self._folder, self._device, self._threads = folder, device, threads or cores()
        self.lanes = min(self._threads, _MAX_LANES) if device == "cpu" else 1
        self._sessions: dict[int, list[onnxruntime.InferenceSession]] = {}
        inputs = [network.get_inputs()[0].name for network in self._networks(1)]
        try:
            if inputs != ["images", "chips"]:
                raise ValueError(f"its networks take {inputs}")
            self._fill = tuple(map(round, self._model["data_preprocessor"]["mean"][::-1]))
            self.search(np.zeros((1, 1, 3), np.uint8), (0, 0, 1, 1), self.score, 1)
        except (KeyError, TypeError, ValueError) as error:
            raise PairSegError(
                f"{folder}: damaged, or not from pairseg export ({error!r})"
            ) from error

    def plain_scale(self, size: tuple[int, int]) -> float:
        return enlargement(size)

    def search(self, pixels: np.ndarray, core: Window, score: float, lanes: int) -> Detections:
        model, chips = self._model, self._model["roi_head"]["bbox_roi_extractor"]
        maps_network, chips_network = self._networks(lanes)
        grouping, refining = _pruned(model["test_cfg"], score)
        levels = {
            factor: self._anchors(maps_network, pixels, core, factor, grouping)
            for factor in model["reductions"]
        }
        anchors = merge_levels(levels, **model["test_cfg"]["merge"])
        cut = ChipCutter(pixels, chips["size"], chips["context"], self._fill)

        def judge(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            aspects = (boxes[:, 2] / boxes[:, 3]).astype(np.float32)
            return chips_network.run(None, {"chips": cut(boxes), "aspects": aspects})

        return refine(anchors, in_batches(judge, _CHIPS_AT_ONCE), **refining)

    def _networks(self, lanes: int) -> list[onnxruntime.InferenceSession]:
        if lanes not in self._sessions:
            # A session's own threads help every caller, and each caller is a thread too.
            threads = self._threads - lanes + 1
            paths = [self._folder / name for name in (MAPS_NETWORK, CHIPS_NETWORK)]
            self._sessions[lanes] = [open_session(path, self._device, threads) for path in paths]
        return self._sessions[lanes]

    def _anchors(
        self,
        network: onnxruntime.InferenceSession,
        pixels: np.ndarray,
        core: Window,
        factor: int,
        grouping: dict,
    ) -> Detections:
        """The anchors of one level, in that level's pixels."""
        halo = _COARSEST_HALO if factor == max(self._model["reductions"]) else _HALO
        x, y = (max(edge // factor - halo, 0) for edge in core[:2])
        part = pixels[y * factor : core[3] + halo * factor, x * factor : core[2] + halo * factor]
        multiple = factor * self._model["data_preprocessor"]["pad_size_divisor"]
        below, right = (-side % multiple for side in part.shape[:2])
        if below or right:
            part = cv2.copyMakeBorder(
                part, 0, below, 0, right, cv2.BORDER_CONSTANT, None, self._fill
            )
        if factor > 1:
            part = cv2.resize(part, None, None, 1 / factor, 1 / factor, cv2.INTER_AREA)
        [maps] = network.run(None, {"images": np.ascontiguousarray(part)[None]})
        anchors = group_votes(maps[0], self._model["rpn_head"]["stride"], **grouping)
        anchors.boxes[:, :2] += x, y
        return anchors


def _pruned(test_cfg: dict, score: float) -> tuple[dict, dict]:
    """The two stages' settings, with no work spent on what will not reach ``score``."""
    grouping, refining = test_cfg["rpn"], test_cfg["rcnn"]
    weight = refining["anchor_weight"]
    hopeless = min(score ** (1 / weight), 0.99) if weight else 0  # even with a perfect chip
    return (
        grouping | {"min_score": max(grouping["min_score"], hopeless)},
        refining | {"min_score": max(refining["min_score"], score / 2)},
    )


def open_session(path: Path, device: str, threads: int) -> onnxruntime.InferenceSession:
    kind, _, index = device.partition(":")
    if kind not in ("cpu", "cuda") or not (index or "0").isdecimal():
        raise PairSegError(f"the device must be cpu, cuda or cuda:N, not {device!r}")
    provider = f"{kind.upper()}ExecutionProvider"
    if provider not in onnxruntime.get_available_providers():
        raise PairSegError("this ONNX Runtime has no CUDA; install onnxruntime-gpu in its place")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it would keep a plan and a buffer for every image size
    # Each session has its own threads, which would otherwise spin while the other one works.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.log_severity_level = 4  # or it prints each error as well as raising it
    # By default it would try every cuDNN algorithm anew for each size of image.
    cuda = {"device_id": int(index or 0), "cudnn_conv_algo_search": "HEURISTIC"}
    content = path.read_bytes()
    try:
        session = onnxruntime.InferenceSession(
            content, options, [(provider, cuda if kind == "cuda" else {})]
        )
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise PairSegError(f"{path}: a damaged network ({error})") from error
    if provider not in session.get_providers():  # it falls back to the CPU without raising
        raise PairSegError(f"ONNX Runtime cannot start on {device}; check its CUDA libraries")
    return session
