import ast
import subprocess
import sys

import cv2

# Each part of the package may import only those that come before it.
LAYERS = """errors cores files stack model_folder geometry imagery pipeline labels scoring
    reports plugin inference cli"""


def test_imports_point_one_way(checkout):
    layers, package = LAYERS.split(), checkout / "mmrotate_pairseg"
    for path in package.glob("*/**/*.py"):
        parts = path.relative_to(package).parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts) and node.module:
                assert layers.index(node.module.split(".")[0]) < layers.index(parts[0]), path


def test_a_wheel_carries_models_configs_and_tools_and_detects_on_its_own(wheel_site, harbour):
    for name in (
        "model-index.yml",
        "tools/train.py",
        "configs/_base_/runtime.py",
        "configs/pairseg_quad/quad_tiny_hrsc.py",
    ):
        assert (wheel_site / "mmrotate_pairseg/.mim" / name).exists()
    cv2.imwrite(str(wheel_site / "a.png"), harbour[0])
    subprocess.run(
        [sys.executable, "-m", "mmrotate_pairseg", "detect", "a.png"], cwd=wheel_site, check=True
    )
    assert (wheel_site / "mmrotate_pairseg/weights/general/screen.onnx").exists()
    assert '"class": "ship"' in (wheel_site / "detections/a.json").read_text()
