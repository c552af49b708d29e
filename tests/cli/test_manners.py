"""The product keeps to its share of the machine, and to itself."""

import json
import sys

import pytest

from mmrotate_pairseg import cores

# Notes the switch as it stands when ONNX Runtime is first asked for.
WATCH_TELEMETRY = """
import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print("switch:", os.environ.get("ORT_DISABLE_TELEMETRY"))
        assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1"  # so this test reports to nobody
sys.addaudithook(watch)
"""
COUNT_THREADS = """
import json, cv2, rasterio.env
from mmrotate_pairseg import ShipDetector
cv2.setNumThreads(8)
ShipDetector(threads=1)
print(json.dumps([cv2.getNumThreads(), rasterio.env.get_gdal_config("GDAL_NUM_THREADS")]))
"""


@pytest.mark.parametrize(
    "use",
    [
        "from mmrotate_pairseg.cli.main import main; main(['detect', 'a.png'])",
        "from mmrotate_pairseg import ShipDetector; ShipDetector()('a.png')",
    ],
    ids=["command", "python"],
)
def test_onnx_runtime_is_told_to_report_to_nobody(shell, image, tmp_path, use):
    image("a.png")
    (home := tmp_path / "home").mkdir()
    clean = ["env", "-u", "ORT_DISABLE_TELEMETRY", "-u", "XDG_CACHE_HOME", f"HOME={home}"]
    assert "switch: 1" in shell(*clean, sys.executable, "-c", WATCH_TELEMETRY + use)
    assert list(home.iterdir()) == []


def test_opencv_and_gdal_keep_to_the_threads(shell):
    printed = shell("env", "GDAL_NUM_THREADS=ALL_CPUS", sys.executable, "-c", COUNT_THREADS)
    assert json.loads(printed) == [1, 1]


@pytest.mark.parametrize(
    ("group", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/pod/box", {"pod/cpu.max": "50000 100000", "pod/box/cpu.max": "max 100000"}, 1),
        ("3:cpu,cpuacct:/box", {"cpu/cpu.cfs_quota_us": "400", "cpu/cpu.cfs_period_us": "100"}, 4),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 64),
    ],
)
def test_a_containers_quota_limits_the_threads(monkeypatch, tmp_path, group, files, expected):
    for name, text in (files | {"own": f"4:memory:/elsewhere\n{group}"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(cores, "_CGROUPS", tmp_path)
    monkeypatch.setattr(cores, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(cores, "_visible_cores", lambda: 64)
    monkeypatch.setattr(cores.os, "environ", {})
    cores.limit_threads(None)
    assert cores.cores() == expected
    assert int(cores.os.environ.get("GDAL_NUM_THREADS", 64)) == expected
