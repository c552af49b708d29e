"""Runs an exported Quad model in ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from ..cores import cores
from ..errors import PairSegError
from ..geometry.detections import Detections
from ..imagery.scenes import enlargement
from ..model_folder import MAPS_NETWORK, STAGE_NETWORKS, Manifest
from ..pipeline.networks import ChipOutputs
from ..pipeline.quad import QuadPipeline, View
from ..pipeline.refining import stages_of
from .tiling import WHOLE_SHIPS

_MAX_WORKERS = 8


class OnnxRuntime:
    tiling = WHOLE_SHIPS

    def __init__(self, folder: Path, device: str, threads: int | None) -> None:
        manifest = Manifest.load(folder)
        self.classes, self.score = tuple(manifest.classes), manifest.score
        self.pixel_size, self.bands = manifest.pixel_size, manifest.bands
        self._threads = threads or cores()
        self.workers = min(self._threads, _MAX_WORKERS)
        try:
            self.max_scale = manifest.model["test_cfg"].get("max_scale")
            stages = [stage.name for stage in stages_of(manifest.model)]
            self._pipeline = QuadPipeline(manifest.model, OnnxNetworks(folder, stages, device))
            self._pipeline([View.whole(np.zeros((1, 1, 3), np.uint8))], self.score)
        except (KeyError, TypeError, ValueError) as error:
            raise PairSegError(
                f"{folder}: damaged, or not from pairseg export ({error!r})"
            ) from error

    def plain_scale(self, size: tuple[int, int]) -> float:
        return enlargement(size)

    def search(self, views: Sequence[View], score: float, callers: int) -> list[Detections]:
        return self._pipeline(views, score, max(self._threads // callers, 1))


class OnnxNetworks:
    """The networks of a model folder. The folder is not needed once they are loaded."""

    def __init__(self, folder: Path, stages: Sequence[str], device: str) -> None:
        on_cpu = device == "cpu"
        self.batch_pixels, self.batch_chips = (300_000, 24) if on_cpu else (16_000_000, 1024)
        self._device, self._maps_path = device, folder / MAPS_NETWORK
        self._maps_content = self._maps_path.read_bytes()
        self._maps_by_threads: dict[int, onnxruntime.InferenceSession] = {}
        self._chips = {
            name: open_session(folder / STAGE_NETWORKS[name], device, 1) for name in stages
        }
        inputs = [
            network.get_inputs()[0].name for network in (self._maps(1), *self._chips.values())
        ]
        if inputs != ["images"] + ["chips"] * len(stages):
            raise ValueError(f"its networks take {inputs}")

    def maps(self, images: np.ndarray, threads: int) -> np.ndarray:
        return self._maps(threads if self._device == "cpu" else 1).run(None, {"images": images})[0]

    def refine(self, stage: str, chips: np.ndarray, aspects: np.ndarray) -> ChipOutputs:
        return ChipOutputs(*self._chips[stage].run(None, {"chips": chips, "aspects": aspects}))

    def _maps(self, threads: int) -> onnxruntime.InferenceSession:
        """A session's threads are fixed when it opens."""
        if threads not in self._maps_by_threads:
            session = open_session(self._maps_path, self._device, threads, self._maps_content)
            self._maps_by_threads[threads] = session
        return self._maps_by_threads[threads]


def open_session(
    path: Path, device: str, threads: int, content: bytes | None = None
) -> onnxruntime.InferenceSession:
    """A session for the network at ``path``, whose ``content`` may have been read already."""
    onnxruntime.disable_telemetry_events()  # in case it was imported before this package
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
    content = path.read_bytes() if content is None else content
    try:
        session = onnxruntime.InferenceSession(
            content, options, [(provider, cuda if kind == "cuda" else {})]
        )
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise PairSegError(f"{path}: a damaged network ({error})") from error
    if provider not in session.get_providers():  # it falls back to the CPU without raising
        raise PairSegError(f"ONNX Runtime cannot start on {device}; check its CUDA libraries")
    return session
