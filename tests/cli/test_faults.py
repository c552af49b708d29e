"""Kills, full disks, read-only folders and memory caps, as the operating system deals them."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

PAIRSEG = [sys.executable, "-m", "mmrotate_pairseg"]
# Loads the libraries, then allows only so many more megabytes.
CAPPED = """
import resource, sys, cv2, psutil
import mmrotate_pairseg.inference.batch, mmrotate_pairseg.imagery.gdal_raster
import mmrotate_pairseg.reports.data_check
from mmrotate_pairseg.cli.main import main
cv2.setNumThreads(0)
cap = psutil.Process().memory_info().vms + int(sys.argv[1]) * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
sys.exit(main(sys.argv[2:]))
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


@pytest.fixture
def root(write_harbours, tmp_path):
    return write_harbours(tmp_path / "data", range(3), size=(320, 256))


def test_a_killed_batch_resumes_to_the_results_of_a_whole_one(pairseg, write_harbours, tmp_path):
    root = write_harbours(tmp_path / "data", range(40))
    with subprocess.Popen([*PAIRSEG, "detect", root, "--out", "killed"]) as process:
        while len(list(tmp_path.glob("killed/*.json"))) < 3 and process.poll() is None:
            time.sleep(0.002)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert "done earlier" in pairseg("detect", root, "--out", "killed")[1]
    pairseg("detect", root, "--out", "whole")
    assert contents(tmp_path / "killed") == contents(tmp_path / "whole")


def test_a_full_disk_leaves_earlier_results_whole(pairseg, root, tmp_path, full_disk):
    pairseg("detect", root, "--draw")
    before = contents(tmp_path / "detections")
    with full_disk(5000):  # room for the journal and the ships, but not for a picture
        status, printed = pairseg("detect", root, "--draw", "--score", 0)
    assert (status, printed.count("\n"), "h0.ships.jpg" in printed) == (1, 1, True)
    assert contents(tmp_path / "detections") == before
    assert not list(tmp_path.glob("detections/*.part"))
    assert pairseg("detect", root, "--draw", "--score", 0)[0] == 0


def test_a_full_disk_leaves_no_half_converted_folder(pairseg, root, tmp_path, full_disk):
    command = ["data", "convert", root, "--to", "coco", "--out", "coco"]
    with full_disk(5000):
        assert pairseg(*command)[0] == 1
    assert not list(tmp_path.glob("coco/*"))
    assert pairseg(*command)[0] == 0


def test_a_read_only_folder_is_named(pairseg, harbour):
    with tempfile.TemporaryDirectory() as scratch:
        cv2.imwrite(f"{scratch}/a.png", harbour[0])
        command = ["data", "convert", scratch, "--to", "dota", "--out", f"{scratch}/out"]
        Path(scratch, "a.txt").touch()
        assert pairseg(*command[:-1], "warm-up")[0] == 0
        os.chmod(scratch, 0o555)
        user = os.geteuid()
        try:
            os.seteuid(user or 65534)  # root may write anywhere
            status, printed = pairseg(*command)
        finally:
            os.seteuid(user)
    assert (status, printed) == (1, f"pairseg: [Errno 13] Permission denied: '{scratch}/out'\n")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_under_a_memory_cap_a_large_image_is_named_and_the_rest_are_done(shell, root, tmp_path):
    cv2.imwrite(str(root / "images/a_large.jpg"), np.zeros((7900, 7900), np.uint8))
    capped = [sys.executable, "-c", CAPPED, 300]
    printed = shell(*capped, "detect", root, "--threads", 1, status=1)
    assert printed.count("\n") == 3  # the decision, the failure and the summary
    assert "a_large.jpg: out of memory" in printed
    assert sorted(contents(tmp_path / "detections")) == ["h0.json", "h1.json", "h2.json"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(("size", "cause"), [(900 << 20, "out of memory"), (2 << 30, "at most")])
def test_under_a_memory_cap_a_large_label_file_is_named(shell, root, size, cause):
    os.truncate(root / "labelTxt/h1.txt", size)
    printed = shell(sys.executable, "-c", CAPPED, 300, "data", "check", root, status=1)
    [line] = [line for line in printed.splitlines() if "h1.txt" in line]
    assert cause in line


def test_a_reader_that_stops_early_causes_no_complaint(root, tmp_path):
    pipes = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with subprocess.Popen([*PAIRSEG, "data", "check", root], cwd=tmp_path, **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
