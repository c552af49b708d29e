import zipfile
from pathlib import Path

import numpy as np

from mmrotate_pairseg.geometry.detections import Detections
from mmrotate_pairseg.labels.submission import join_tiles, write_submission


def ships(*rows):
    """From each one's x, y, length, score and label."""
    x, y, length, scores, labels = np.array(rows, float).T
    return Detections(
        np.column_stack([x, y, length, length * 0 + 20, x * 0]), scores, labels.astype(int)
    )


def test_tiles_go_back_into_their_scene_with_each_ship_once():
    found = {
        Path("P1__1024__0___0.png"): ships((900, 50, 100, 0.9, 0), (900, 50, 100, 0.5, 1)),
        Path("P1__1024__824___0.png"): ships((76, 50, 100, 0.8, 0), (500, 50, 100, 0.7, 0)),
        Path("P1__1024__930___0.png"): ships((10, 50, 20, 0.6, 0)),  # the cut end of the first
        Path("P2__0.5__100___200.png"): ships((10, 10, 50, 0.9, 0)),
        Path("whole.png"): ships((5, 5, 40, 0.9, 0)),
    }
    assert {path.stem: one.boxes[:, :3].tolist() for path, one in join_tiles(found).items()} == {
        "P1": [[900, 50, 100], [1324, 50, 100], [900, 50, 100]],
        "P2": [[220, 420, 100]],
        "whole": [[5, 5, 40]],
    }


def test_a_submission_is_zipped_and_keeps_namesakes_apart(tmp_path):
    found = dict.fromkeys(
        map(Path, ["x/a.png", "y/a.png", "y/b.png"]), ships((60, 20, 100, 0.5, 0))
    )
    write_submission(tmp_path / "sent", found, ["ship", "oil rig"])
    with zipfile.ZipFile(tmp_path / "sent/sent.zip") as archive:
        assert archive.namelist() == ["Task1_ship.txt", "Task1_oil-rig.txt"]
        text = archive.read("Task1_ship.txt").decode()
    assert text == (tmp_path / "sent/Task1_ship.txt").read_text()
    assert text.splitlines() == [
        f"{name} 0.5 10.00 10.00 110.00 10.00 110.00 30.00 10.00 30.00"
        for name in ("x/a.png", "y/a.png", "b")
    ]
