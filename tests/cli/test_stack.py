import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.stack import cuda, diagnosis, installer, packages
from mmrotate_pairseg.stack.diagnosis import Problem


@pytest.fixture
def pip_calls(monkeypatch):
    calls = []
    monkeypatch.setattr(installer, "_pip", lambda *arguments, **_: calls.append(arguments))
    return calls


def test_setup_leaves_a_working_stack_alone(pairseg, pip_calls):
    assert pairseg("setup") == (0, "The training stack is ready.\n")
    assert pip_calls == []


def test_setup_installs_in_order_and_compiles_mmcv_only_once(monkeypatch, tmp_path):
    calls = []

    def pip(*arguments, **environment):
        calls.append(" ".join(arguments))
        if arguments[0] == "wheel":
            (tmp_path / arguments[arguments.index("--wheel-dir") + 1] / "mmcv.whl").touch()

    monkeypatch.setattr(installer, "_pip", pip)
    monkeypatch.setattr(installer, "user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr(packages, "version", lambda name: None)
    for torch in ("2.11.0", "2.11.0", "2.12.0"):
        stages = iter(
            [[Problem(part, "")] for part in ("torch", "mmcv", "mmrotate", "timm")] + [[]]
        )
        monkeypatch.setattr(installer, "diagnose", stages.__next__)
        monkeypatch.setattr(installer, "_TORCH_BUILD", f"print('{torch} cpu')")
        installer.install()
    expected = [
        "torch==",
        "ninja",
        "--no-build-isolation",
        "mmcv.whl",
        "mmcv.whl",
        "mmrotate",
        "timm",
    ]
    assert all(word in call for word, call in zip(expected, calls, strict=False))
    assert sum(call.startswith("wheel") for call in calls) == 2


def test_mixed_families_are_named_and_not_touched(pairseg, monkeypatch, pip_calls):
    monkeypatch.setattr(packages, "version", {"mmcv": "2.0.1", "onedl-mmcv": "2.3.6"}.get)
    for command in ("doctor", "setup"):
        status, printed = pairseg(command)
        assert (status, "pip uninstall onedl-mmcv mmcv" in printed) == (1, True)
    assert pip_calls == []


def test_mmcv_without_ops_gets_the_same_advice_from_doctor_and_plugin(tmp_path, monkeypatch):
    for name in ("mmcv", "torch", "torchvision"):
        (tmp_path / f"{name}.py").write_text("def __getattr__(name): raise AttributeError(name)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(diagnosis, "_PROBES", diagnosis._PROBES[2:])
    [problem] = diagnosis.diagnose()
    assert (problem.part, problem.remedy) == ("mmcv", "pairseg setup")
    command = [sys.executable, "-c", "import mmrotate_pairseg.plugin"]
    printed = subprocess.run(command, capture_output=True, text=True).stderr
    assert "needs mmcv with compiled ops" in printed
    assert "run: pairseg setup" in printed


@pytest.mark.parametrize(
    ("libgl", "before", "fails", "after"),
    [
        (False, "headless", False, "headless"),
        (False, "headless", True, "headless"),
        (False, "windowed", False, "headless"),  # as an earlier setup left it
        (True, "headless", False, "headless"),
        (True, "windowed", False, "windowed"),  # the user's own choice
    ],
)
def test_setup_leaves_an_opencv_that_imports(pairseg, monkeypatch, libgl, before, fails, after):
    versions = {"opencv-python-headless": "4.12"}
    if before == "windowed":
        versions["opencv-python"] = "4.12"
    state = dict(cv2=before, mmrotate=False)

    def pip(*arguments):
        if "opencv-python-headless==4.12" in arguments:
            state["cv2"] = "headless"
            return
        versions["opencv-python"] = "4.12"
        state.update(cv2="windowed", mmrotate=True)
        if fails:
            raise PairSegError("pip failed")

    def failure(code):
        if "cv2" in code and state["cv2"] == "windowed" and not libgl:
            return "ImportError: libGL.so.1"
        return "ImportError" if "mmrotate" in code and not state["mmrotate"] else None

    monkeypatch.setattr(installer, "_pip", pip)
    monkeypatch.setattr(diagnosis, "_failure", failure)
    monkeypatch.setattr(packages, "version", versions.get)
    assert (pairseg("setup")[0], state["cv2"]) == (int(fails), after)


@pytest.fixture
def bare_nvcc(tmp_path, monkeypatch):
    """A wrapper on the path for a toolkit that has no library's headers, and torch's wheels."""
    for folder in ("bin", "toolkit/bin", "toolkit/include", "site/nvidia/cu13/include"):
        (tmp_path / folder).mkdir(parents=True)
    log = f"#$ TOP={tmp_path}/toolkit/bin/..\nprobe.cu:1:10: fatal error: cusparse.h: No such file"
    (tmp_path / "bin/nvcc").write_text(f"#!/bin/sh\necho '{log}' >&2; exit 1\n")
    (tmp_path / "bin/nvcc").chmod(0o755)
    for name in ("CUDA_HOME", "CUDA_PATH", "CPATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    wheels = SimpleNamespace(submodule_search_locations=[tmp_path / "site/nvidia"])
    monkeypatch.setattr(cuda, "find_spec", {"nvidia": wheels}.get)
    return tmp_path / "site/nvidia/cu13/include"


def test_mmcv_is_compiled_with_torchs_headers_where_nvcc_has_none(bare_nvcc, monkeypatch, tmp_path):
    given = {}
    monkeypatch.setattr(installer, "_pip", lambda *_, **environment: given.update(environment))
    with pytest.raises(PairSegError, match=r"lacks cusparse\.h.*install the whole toolkit"):
        installer._compile_mmcv(tmp_path / "cache", "2.11.0", "sm90")
    (bare_nvcc / "cusparse.h").touch()
    installer._compile_mmcv(tmp_path / "cache", "2.11.0", "sm90")
    expected = [str(bare_nvcc), str(tmp_path / "toolkit"), "1"]
    assert [given[name] for name in ("CPATH", "CUDA_HOME", "FORCE_CUDA")] == expected


def test_doctor_names_the_missing_header(pairseg, bare_nvcc, monkeypatch):
    (bare_nvcc / "cusparse.h").touch()
    monkeypatch.setattr(diagnosis, "diagnose", list)
    assert "lacks cusparse.h, where mmcv's build would stop; pairseg setup" in pairseg("doctor")[1]
