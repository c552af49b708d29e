import os
import subprocess
import sys

import pytest

from mmrotate_pairseg.stack import diagnosis, installer, packages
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
    monkeypatch.setattr(diagnosis, "_PROBES", diagnosis._PROBES[1:])
    [problem] = diagnosis.diagnose()
    assert (problem.part, problem.remedy) == ("mmcv", "pairseg setup")
    command = [sys.executable, "-c", "import mmrotate_pairseg.plugin"]
    printed = subprocess.run(command, capture_output=True, text=True).stderr
    assert "needs mmcv with compiled ops" in printed
    assert "run: pairseg setup" in printed
