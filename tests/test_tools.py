import runpy
import sys

import cv2

from mmrotate_pairseg.labels.dataset import read_labels


def test_a_halved_scene_keeps_each_ship_where_its_pixels_are(shell, checkout, tmp_path, harbour):
    cv2.imwrite(str(tmp_path / "a.png"), harbour[0])
    ships = ["10 10 60 10 60 20 10 20", "10 300 60 300 60 310 10 310", "5 220 15 220 15 260 5 260"]
    (tmp_path / "a.txt").write_text("".join(f"{corners} ship 0\n" for corners in ships))
    shell(sys.executable, checkout / "tools/halve_scene.py", "a.txt", "halves")
    [upper], [lower] = (read_labels(tmp_path / "halves").select(s) for s in ("val", "train"))
    assert (cv2.imread(str(lower.image)) == harbour[0][240:]).all()
    assert (upper.boxes[0, :2].tolist(), lower.boxes[0, :2].tolist()) == ([35, 15], [35, 65])
    assert [shape.difficult for shape in upper.shapes + lower.shapes] == [False, True] * 2


def test_a_bundle_in_parts_joins_whole_or_names_the_bad_part(shell, checkout, tmp_path, rng):
    tool = runpy.run_path(str(checkout / "tools/pack_offline.py"))
    (tmp_path / "bundle/data").mkdir(parents=True)
    (tmp_path / "bundle/data/a.bin").write_bytes(content := rng.bytes(250_000))
    tool["cut_into_parts"](tmp_path / "bundle", tool["byte_count"]("100k"), tmp_path / "parts")
    sizes = [path.stat().st_size for path in sorted(tmp_path.glob("parts/bundle.tar.*"))]
    assert (sizes[:2], len(sizes)) == ([100_000, 100_000], 3)
    shell("bash", "parts/join.sh")
    assert (tmp_path / "parts/bundle/data/a.bin").read_bytes() == content
    (tmp_path / "parts/bundle.tar.001").write_bytes(b"cut short")
    assert "bundle.tar.001: FAILED" in shell("bash", "parts/join.sh", status=1)
