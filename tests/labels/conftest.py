import json

import cv2
import numpy as np
import pytest


@pytest.fixture
def tree(tmp_path):
    """Writes files by path: text as it is, JSON from objects, and for None a 200 x 120 picture."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                cv2.imwrite(str(path), np.zeros((120, 200), np.uint8))
            else:
                text = content if isinstance(content, str) else json.dumps(content)
                path.write_bytes(text.encode())
        return tmp_path

    return write


@pytest.fixture
def ap50(pairseg):
    """Runs ``pairseg evaluate``, which must succeed, and returns its AP50."""

    def evaluate(*arguments):
        status, printed = pairseg("evaluate", *arguments)
        assert status == 0, printed
        return float(printed.split("  AP50 ")[1].split()[0])

    return evaluate
