"""Every address here is that of a server which the test itself starts on this machine."""

import os
import re

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from numpy.testing import assert_array_equal
from rasterio.vrt import WarpedVRT

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.imagery.rasters import open_scene
from mmrotate_pairseg.imagery.sources import public_name

GREY = np.arange(64 * 64).reshape(64, 64).astype("u1")


def read_shrunk(image):
    """In a way that makes GDAL look for masks and overviews."""
    with open_scene(image) as scene:
        return scene.read((0, 0, *scene.size), (8, 8))


def test_only_the_needed_part_of_a_remote_image_is_fetched(save, server, rng):
    noise = rng.integers(0, 256, (2048, 2048), "u1")
    save(noise, tiled=True)
    with open_scene(f"{server.address}/scene.tif?signature=1") as scene:
        assert_array_equal(
            scene.read((600, 600, 700, 700), (100, 100))[..., 0], noise[600:700, 600:700]
        )
    assert {line.split()[0] for line in server.requests()} == {"/scene.tif?signature=1"}
    ranges = re.findall(r"bytes=(\d+)-(\d+)", " ".join(server.requests()))
    assert 0 < sum(int(last) - int(first) for first, last in ranges) < noise.size / 10


@pytest.fixture
def bucket(server, monkeypatch, tmp_path):
    """Points S3, and the service that hands out keys in a cloud, at the test's server."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("AWS_S3_ENDPOINT", server.address.removeprefix("http://"))
    monkeypatch.setenv("AWS_HTTPS", "NO")
    monkeypatch.setenv("AWS_VIRTUAL_HOSTING", "FALSE")
    monkeypatch.setenv("CPL_AWS_AUTODETECT_EC2", "NO")
    monkeypatch.setenv("CPL_AWS_EC2_API_ROOT_URL", f"{server.address}/keys")
    return tmp_path.name  # GDAL remembers what it has seen at an address


@pytest.mark.parametrize("keys", [False, True])
def test_s3_is_read_with_the_users_keys_or_none(save, look, server, bucket, monkeypatch, keys):
    save(GREY, f"{bucket}/a.tif")
    if keys:
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "made-up")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up")
    assert_array_equal(look(f"s3://{bucket}/a.tif").rgb[0], GREY)
    assert {line.split()[0] for line in server.requests()} == {f"/{bucket}/a.tif"}


def test_keys_that_are_missing_are_not_asked_of_any_host(look, server, bucket, monkeypatch):
    monkeypatch.setenv("AWS_PROFILE", "absent")
    with pytest.raises(PairSegError, match="cannot be read"):
        look(f"s3://{bucket}/a.tif")
    assert not server.requests()


@pytest.mark.parametrize("name", ["absent.tif", "absent.json", "cut.tif"])
def test_messages_and_names_leave_out_an_addresses_secrets(server, look, tmp_path, name):
    (tmp_path / "cut.tif").write_bytes(b"II*\0 and no more")
    plain = f"{server.address}/{name}"
    address = plain.replace("://", "://user:secret@" if "tif" in name else "://") + "?token=secret"
    with pytest.raises(PairSegError, match="cannot be read") as error:
        look(address)
    assert "secret" not in str(error.value) and public_name(address) == plain


def test_a_remote_vrt_reaches_its_neighbours_but_no_local_file(tmp_path, mock, save, look, server):
    local = save(GREY, "a.tif")
    mock.vrt(tmp_path / "near.vrt", (64, 64), [[("a.tif", 1, 0, 0)]])
    assert_array_equal(look(f"{server.address}/near.vrt").rgb[0], GREY)
    mock.vrt(tmp_path / "local.vrt", (64, 64), [[(local, 1, 0, 0)]])
    mock.stac_item(tmp_path / "local.json", dict(image=dict(href=local.as_uri())))
    for name in ("local.vrt", "local.json"):
        with pytest.raises(PairSegError, match="local file"):
            look(f"{server.address}/{name}")


@pytest.mark.parametrize("link", ["{}", "/vsicurl/{}", "WMS:{}", "vrt://{}", "/vsizip//vsicurl/{}"])
@pytest.mark.parametrize(
    "name", ["a.vrt", "nested.vrt", "disguised.tif", "scene.tif.ovr", "scene.tif.msk", "item.json"]
)
def test_a_local_file_reaches_no_address(tmp_path, mock, save, server, link, name):
    image, link = save(GREY), link.format(f"{server.address}/{save(GREY, 'far.tif').name}")
    if name == "item.json":
        image = mock.stac_item(tmp_path / name, dict(image=dict(href=link)))
    else:
        pointer = mock.vrt(tmp_path / name, (32, 32), [[(link, 1, 0, 0)]])
        image = image if name.startswith("scene") else pointer
    if name == "nested.vrt":
        image = mock.vrt(tmp_path / "outer.vrt", (32, 32), [[(name, 1, 0, 0)]])
    with pytest.raises(PairSegError):
        read_shrunk(image)
    assert not server.requests()


@pytest.mark.parametrize(
    "source",
    [
        '<SimpleSource SourceFilename="{}"/>',
        "<SimpleSource><sourcefilename>{}</sourcefilename></SimpleSource>",
        "<Overview><SourceFilename>{}</SourceFilename></Overview>",
        '<Metadata domain="vrt_sources"><MDI key="source_0">&lt;SimpleSource&gt;'
        "&lt;SourceFilename&gt;{}&lt;/SourceFilename&gt;&lt;/SimpleSource&gt;</MDI></Metadata>",
    ],
)
def test_a_vrts_other_ways_to_name_a_source_are_checked_too(tmp_path, server, source):
    band = f'<VRTRasterBand dataType="Byte">{source.format(server.address)}</VRTRasterBand>'
    (path := tmp_path / "a.vrt").write_text(
        f'<VRTDataset rasterXSize="64" rasterYSize="64">{band}</VRTDataset>'
    )
    with pytest.raises(PairSegError, match=r"only at local files|is not read"):
        read_shrunk(path)
    assert not server.requests()


def test_metadata_cannot_name_a_remote_overview(save, server):
    with rasterio.open(path := save(GREY, transform=rasterio.Affine.scale(2)), "r+") as file:
        file.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=f"{server.address}/far.tif")
    with pytest.raises(PairSegError, match="OVERVIEW_FILE"):
        read_shrunk(path)
    assert not server.requests()


def test_a_vrt_runs_no_code_even_if_gdal_is_set_to(tmp_path, monkeypatch):
    monkeypatch.setenv("GDAL_VRT_ENABLE_PYTHON", "YES")
    (path := tmp_path / "a.vrt").write_text(
        '<VRTDataset rasterXSize="9" rasterYSize="9">'
        '<VRTRasterBand dataType="Byte" subClass="VRTDerivedRasterBand">'
        "<PixelFunctionType>paint</PixelFunctionType>"
        "<PixelFunctionLanguage>Python</PixelFunctionLanguage>"
        "<PixelFunctionCode>def paint(*_, **__): pass</PixelFunctionCode>"
        "</VRTRasterBand></VRTDataset>"
    )
    with pytest.raises(PairSegError, match="pixelfunction"):
        read_shrunk(path)


def test_a_vrt_that_holds_itself_is_refused(tmp_path, mock):
    (tmp_path / "below").mkdir()
    path = mock.vrt(tmp_path / "a.vrt", (64, 64), [[("below/../a.vrt", 1, 0, 0)]])
    with pytest.raises(PairSegError):
        read_shrunk(path)


def test_a_warped_vrt_and_local_overviews_are_read(tmp_path, mock, look):
    path = mock.write_band(tmp_path / "a.tif", np.full((64, 64), 77, "u1"), "GTiff")
    with rasterio.Env(TIFF_USE_OVR=True), rasterio.open(path, "r+") as file:
        file.build_overviews([2])
    with rasterio.open(path) as file, WarpedVRT(file, crs="EPSG:4326") as warped:
        rasterio.shutil.copy(warped, tmp_path / "a.vrt", driver="VRT")
    assert (tmp_path / "a.tif.ovr").exists() and read_shrunk(path).min() == 77
    assert look(tmp_path / "a.vrt").rgb[0, 20, 20] == 77
