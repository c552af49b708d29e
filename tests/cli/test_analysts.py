"""The commands of docs/analysts.md, run in order on small Sentinel-2 products."""

import re
import runpy
import shlex
import shutil

import geopandas
import numpy as np
import pandas
import shapely

from mmrotate_pairseg.imagery.harbours import generate_harbour

WATER = 6  # in L2A's classification
BRIEFLY = ["--epochs", "1", "--cfg-options", "train_dataloader.dataset.per_epoch=16"]


def download(mock, folder):
    """An L1C and an L2A zip of two harbours, side by side; and land where the first ends."""
    for seed, classes in ((3, None), (4, np.full((80, 192), WATER, "u1"))):
        pixels = np.zeros((160, 384, 3), "u2")
        harbour = generate_harbour(seed, (192, 160), (28, 38), berths=4)[0]
        pixels[:, :192] = pixels[:, 192:] = harbour.astype("u2") * 10 + 1000
        bands = zip(("B02", "B03", "B04"), pixels.transpose(2, 0, 1), strict=True)
        safe = mock["sentinel_2"](folder / "scenes", bands, classes)
        mock["zipped"](safe)
        shutil.rmtree(safe)
    west, north = mock["WEST"], mock["NORTH"]
    land = shapely.box(west + 1920, north - 1600, west + 3840, north)
    geopandas.GeoSeries([land], crs=mock["CRS"]).to_file(folder / "land.gpkg")


def correct(path):
    """What an analyst does: delete the most doubtful ship, and draw one that was missed."""
    ships = geopandas.read_file(path)
    missed = ships[:1][["source", "geometry"]].assign(geometry=ships[:1].translate(0, -0.001))
    kept = ships.drop(ships["score"].idxmin())
    pandas.concat([kept, missed], ignore_index=True).to_file(path)


def test_the_manuals_loop_runs_from_download_to_a_tuned_model(pairseg, checkout, tmp_path):
    download(runpy.run_path(checkout / "benchmarks/mock_products.py"), tmp_path)
    manual = (checkout / "docs/analysts.md").read_text(encoding="utf-8")
    printed = {}
    for line in re.findall(r"^(?:pairseg|cp) .*", manual, re.MULTILINE):
        program, *words = shlex.split(line)
        if program == "cp":
            shutil.copy(*words)
            correct(tmp_path / words[0])
        else:
            if words[0] == "train":
                words += BRIEFLY
            elif words[0] == "detect" and "--model" not in words:
                words += ["--model", "optical"]  # whose ships in these scenes are known
            status, printed[words[0]] = pairseg(*words)
            assert status == 0, f"{line}\n{printed[words[0]][-2000:]}"

    detected, port, tuned = (
        geopandas.read_file(tmp_path / name) for name in ("detected.gpkg", "port.kml", "tuned.gpkg")
    )
    assert detected["source"].str.fullmatch(r"scenes/S2B_MSIL(1C|2A)_.*\.zip").all()
    assert detected["source"].nunique() == 2
    assert set(detected["time"]) == {pandas.Timestamp("2023-06-15T09:05:59Z")}
    assert set(port["Name"]) == set(detected[detected["cx"] < 192]["id"]) != set(detected["id"])
    assert f"Objects: {len(detected)}," in printed["data"]
    recall = float(re.search(r"Recall +([\d.]+)", printed["evaluate"])[1])
    assert recall == round(100 * (len(detected) - 1) / len(detected), 1)
    assert len(tuned) > 0
