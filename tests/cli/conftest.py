import cv2
import pytest


@pytest.fixture
def image(tmp_path, harbour):
    def write(name, pixels=harbour[0]):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(".png", pixels)[1])
        return path

    return write
