import os
import resource
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest

from mmrotate_pairseg.cli.main import main
from mmrotate_pairseg.geometry.cell_targets import cell_targets
from mmrotate_pairseg.imagery.harbours import generate_harbour
from mmrotate_pairseg.labels.dota import format_dota
from mmrotate_pairseg.stack.packages import providers


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[1]


@pytest.fixture
def rng():
    np.random.seed(0)
    return np.random.default_rng(0)


@pytest.fixture
def random_ships(rng):
    def draw(count, extent=1000):
        length = rng.uniform(40, 200, count)
        centres, beam = rng.uniform(0, extent, (count, 2)), length / rng.uniform(3, 9, count)
        return np.column_stack([centres, length, beam, rng.uniform(-1.57, 1.57, count)])

    return draw


@pytest.fixture(scope="session")
def perfect_votes():
    """The maps of a flawless first stage of Quad."""

    def make(boxes, shape):
        targets = cell_targets(boxes, np.zeros(len(boxes), bool), shape, 4)
        on_ship = targets.ships > 0
        flags = np.concatenate([on_ship, on_ship & (targets.parts == np.arange(4)[:, None, None])])
        centre = np.where(on_ship, 8 * targets.centreness - 4, -9)
        return np.concatenate([centre, np.where(flags, 9, -9), targets.votes], dtype=np.float32)

    return make


@pytest.fixture(scope="session")
def harbour():
    """A generated BGR picture and its boxes."""
    return generate_harbour(3, (640, 480), (110, 170), berths=4)


@pytest.fixture(scope="session")
def write_harbours():
    def write(folder, seeds, size=(160, 128)):
        """A DOTA folder: images/ and labelTxt/."""
        for name in ("images", "labelTxt"):
            (folder / name).mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            image, boxes = generate_harbour(seed, size, (50, 80), berths=3)
            cv2.imwrite(str(folder / "images" / f"h{seed}.png"), image)
            text = format_dota(boxes, ["ship"] * len(boxes), [0] * len(boxes))
            (folder / "labelTxt" / f"h{seed}.txt").write_text(text)
        return folder

    return write


@pytest.fixture
def pairseg(capsys, tmp_path, monkeypatch):
    """Runs the command in ``tmp_path``; returns its exit status and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return run


@pytest.fixture
def shell(tmp_path):
    """Runs a program of this environment in ``tmp_path``; returns all that it printed."""

    def run(*command, status=0, gpu=False):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        environment = os.environ | dict(PATH=path) | ({} if gpu else dict(CUDA_VISIBLE_DEVICES=""))
        command = [str(word) for word in command]
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600
        )
        assert result.returncode == status, result.stdout[-3000:] + result.stderr[-3000:]
        return result.stdout + result.stderr

    return run


@pytest.fixture(scope="session")
def toolbox():
    """What mim calls mmrotate in this environment."""
    return providers("mmrotate")[0]


@pytest.fixture
def full_disk():
    """A context in which no file can grow past ``size`` bytes."""

    @contextmanager
    def limit(size):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return limit


@pytest.fixture(scope="session")
def wheel_site(checkout, tmp_path_factory):
    """A folder into which the package's wheel has been unpacked."""
    tmp_path = tmp_path_factory.mktemp("wheel")
    source = shutil.copytree(
        checkout,
        tmp_path / "source",
        ignore=shutil.ignore_patterns(".*", "build", "work_dirs", "data", "*.egg-info"),
    )
    build = [
        "wheel",
        "--quiet",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
        "--wheel-dir",
        tmp_path,
    ]
    subprocess.run([sys.executable, "-m", "pip", *build, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    return site
