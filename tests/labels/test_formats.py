"""Each sample holds one 50 x 10 ship centred at (100, 60), with its keel along (4, 3)."""

import base64
import json
import random

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose
from pycocotools import mask as rle

from mmrotate_pairseg import PairSegError
from mmrotate_pairseg.labels.dataset import read_labels, scan

BOX = [100, 60, 50, 10, 0.6435]
CORNERS = [[83, 41], [123, 71], [117, 79], [77, 49]]
FLAT = [value for corner in CORNERS for value in corner]
LINE = " ".join(map(str, FLAT))


def tags(names, values):
    return "".join(
        f"<{name}>{value}</{name}>" for name, value in zip(names.split(), values, strict=True)
    )


def voc(body, extra=""):
    head = r"<filename>old.jpg</filename><path>E:\stale\old.jpg</path>"
    return f"<annotation>{head}\n<object><name>ship</name>\n{body}</object>{extra}</annotation>"


def labelme(*shapes):
    shapes = [dict(label="ship") | shape for shape in shapes]
    return json.dumps(dict(shapes=shapes, imagePath="..\\stale\\a.png"))


def coco(**annotation):
    return json.dumps(
        dict(
            images=[dict(id=7, file_name="stale/a.png", width=200, height=120)],
            categories=[dict(id=3, name="ship")],
            annotations=[dict(image_id=7, category_id=3, **annotation)],
        )
    )


def cvat(body):
    return (
        f'<annotations><image name="a.png" width="200" height="120">\n{body}</image></annotations>'
    )


def studio(*values):
    size = dict(original_width=200, original_height=120)
    results = [dict(id="r", value=value, **size) for value in values]
    data = dict(image="/data/upload/1/8a2f3c1d-a.png")
    return json.dumps([dict(data=data, annotations=[dict(result=results)])])


NUMBERED = tags("x1 y1 x2 y2 x3 y3 x4 y4", FLAT)
NAMED = " ".join(
    f"{a}_{c}" for c in ("left_top", "right_top", "right_bottom", "left_bottom") for a in "xy"
)
POINTS = "".join(f"<pt>{tags('x y', corner)}</pt>" for corner in CORNERS)
HRSC = tags("Class_ID mbox_cx mbox_cy mbox_w mbox_h mbox_ang", [100000013, *BOX])
UPRIGHT = tags("xmin ymin xmax ymax", [77, 41, 123, 79])
LEVEL = f"<bndbox>{tags('xmin ymin xmax ymax', [75, 55, 125, 65])}</bndbox>"
HULL = [91, 47, 99, 53, 107, 59, 115, 65, *FLAT]
PERCENT = dict(x=41.5, y=41 / 1.2, width=25, height=10 / 1.2, rotation=36.87)
SAMPLES = {
    "rsdd.xml": voc(
        f"<robndbox>{tags('cx cy h w angle', BOX)}</robndbox>", "<polarization>HH</polarization>"
    ),
    "outline.xml": voc(
        f"<polygon>{tags(' '.join(f'x{k} y{k}' for k in range(1, 9)), HULL)}</polygon>"
    ),
    "cvat_voc.xml": voc(
        f"{LEVEL}<attributes><attribute>{tags('name value', ['rotation', 36.87])}</attribute>"
        "</attributes>"
    ),
    "fair1m.xml": "<annotation><objects><object><possibleresult><name>ship</name></possibleresult>"
    f"<points>{''.join(f'<point>{x},{y}</point>' for x, y in CORNERS)}</points>"
    "</object></objects></annotation>",
    "cvat_box.xml": cvat(
        '<box label="ship" xtl="75" ytl="55" xbr="125" ybr="65" rotation="36.87"/>'
    ),
    "cvat_polygon.xml": cvat('<polygon label="ship" points="83,41;123,71;117,79;77,49"/>'),
    "studio_box.json": studio(PERCENT | dict(rectanglelabels=["ship"])),
    "studio_polygon.json": studio(
        dict(points=(np.array(CORNERS) / (2, 1.2)).tolist()), dict(labels=["ship"])
    ),
    "studio_min.json": json.dumps(
        [
            dict(
                image="/data/local-files/?d=old%2Fa.png",
                annotation_id=1,
                label=[
                    PERCENT
                    | dict(rectanglelabels=["ship"], original_width=200, original_height=120)
                ],
            )
        ]
    ),
    "dota.txt": f"imagesource:GoogleEarth\ngsd:null\n{LINE} ship 0\n",
    "yolo.txt": "0 " + " ".join(map(str, (np.array(CORNERS) / (200, 120)).ravel())) + "\n",
    "hrsc.xml": tags("HRSC_Image", [tags("HRSC_Objects", [tags("HRSC_Object", [HRSC])])]),
    "ssdd.xml": voc(f"<rotated_bndbox>{NUMBERED}</rotated_bndbox>"),
    "shiprs.xml": voc(f"<polygon>{NUMBERED}</polygon><bndbox>{UPRIGHT}</bndbox>"),
    "dior.xml": voc(f"<robndbox>{tags(NAMED, FLAT)}</robndbox>"),
    "rolabelimg.xml": voc(
        f"<robndbox>{tags('cx cy w h angle', [100, 60, 10, 50, 2.2143])}</robndbox>"
    ),
    "labelme.xml": voc(f"<polygon>{POINTS}</polygon>", "<object><deleted>1</deleted></object>"),
    "labelme.json": labelme(dict(shape_type="polygon", points=CORNERS)),
    "anylabeling.json": labelme(dict(shape_type="rotation", points=CORNERS, direction=0.6435)),
    "coco.json": coco(segmentation=[FLAT]),
    "cvat.json": coco(segmentation=[], bbox=[75, 55, 50, 10], attributes=dict(rotation=36.87)),
}
SAVED = {
    "clean": lambda text: text,
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs and blank lines": lambda text: text.replace(" ", "\t").replace("\n", " \n\n") + "\n",
}


@pytest.fixture
def read(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.zeros((120, 200), np.uint8))
    (tmp_path / "data.yaml").write_text("path: /stale\nnames: ship")

    def read(suffix, text, reader=read_labels):
        (tmp_path / f"a.{suffix}").write_bytes(text if isinstance(text, bytes) else text.encode())
        return reader(tmp_path)

    return read


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_reads_the_same_ship(read, name, saved):
    [record] = read(name.split(".")[1], SAVED[saved](SAMPLES[name])).records
    assert_allclose(record.boxes, [BOX], atol=1e-3)
    assert (record.shapes[0].name, record.image.name) == ("ship", "a.png")


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files_read_or_give_a_message_naming_them(read, name):
    chance, refused = random.Random(name), 0
    for _ in range(60):
        text = bytearray(SAMPLES[name].encode())
        start = chance.randrange(len(text))
        junk = chance.choice(
            [b"", b"nan", b"1e999", b"-", b"[]", b"null", b"\xff", b"<", b"\n", b"9" * 30]
        )
        text[start : start + chance.randrange(8)] = junk
        found = read(name.split(".")[1], bytes(text), scan)
        assert all("a." in error for error in found.errors)
        assert all(np.isfinite(record.boxes).all() for record in found.records)
        refused += bool(found.errors)
    assert refused > 10


@pytest.mark.parametrize(
    ("suffix", "text", "message"),
    [
        ("txt", f"{LINE} ship\n\n1 2 3 ship", r"a\.txt:3: expected eight"),
        ("txt", LINE.replace(" ", ",") + ",ship", "by spaces"),
        ("txt", f"{LINE} ship 0.93", "prediction"),
        ("txt", "0 0.5 0.5 0.2 0.1", "horizontal box"),
        ("txt", "4" + " 0.5" * 8, "class 4 is not among"),
        ("txt", f"{LINE} ship".encode("utf-16"), "UTF-8"),
        ("xml", voc("<robndbox><cx>1</cx></robndbox>"), r"a\.xml:2: 'cy' is missing"),
        ("xml", "<annotation>\n<object>\n</annotation>", r"a\.xml:3"),
        ("json", '{"shapes":\n[,]}', r"a\.json:2"),
        ("xml", voc(f"{LEVEL}<angle>0.6</angle>"), "'angle' is not understood"),
        ("xml", voc(f"{LEVEL}<obb><a>7</a></obb>"), "'obb' is not understood"),
        (
            "xml",
            voc(f"<robndbox>{tags('cx cy w h angle', [9, 9, 5, 1, 37])}</robndbox>"),
            "radians",
        ),
        ("xml", cvat('<cuboid label="ship"/>'), r"a\.xml:2: the shape type 'cuboid'"),
        ("xml", "<annotations><track/></annotations>", "CVAT for images"),
        ("json", coco(bbox=[75, 55, 50, 10], angle=37), "'angle' is not understood"),
        ("json", coco(bbox=[75, 55, 50, 10], ignore="maybe"), "neither true nor false"),
        ("json", studio(dict(rle=[0, 1], brushlabels=["ship"])), "brush"),
        ("json", '{"other": 1}', "not in any known label format"),
    ],
)
def test_a_broken_label_is_named_with_its_line(read, suffix, text, message):
    with pytest.raises(PairSegError, match=message):
        read(suffix, text)


def test_dota_keeps_flags_and_names_in_any_script(read):
    [record] = read("txt", f"{LINE} 货船 1\n{LINE} fishing boat\n{LINE} 3 0").records
    assert [(s.name, s.difficult) for s in record.shapes] == [
        ("货船", 1),
        ("fishing boat", 0),
        ("3", 0),
    ]


@pytest.mark.parametrize("kind", ["runs", "compressed", "labelme", "cvat"])
def test_a_mask_becomes_the_box_round_its_pixels(read, kind):
    mask = np.zeros((120, 200), np.uint8, order="F")
    mask[30:34, 10:30] = 1
    counts = [10 * 120 + 30, *[4, 116] * 19, 4, 86 + 170 * 120]
    if kind == "compressed":
        counts = rle.encode(mask)["counts"].decode()
    text = coco(segmentation=dict(size=[120, 200], counts=counts), iscrowd=1)
    if kind == "labelme":
        png = base64.b64encode(cv2.imencode(".png", mask[28:40, 5:40])[1]).decode()
        text = labelme(dict(shape_type="mask", points=[[5, 28], [39, 39]], mask=png))
    if kind == "cvat":
        text = cvat('<mask label="ship" rle="20, 80" left="10" top="29" width="20" height="5"/>')
    [record] = read("xml" if kind == "cvat" else "json", text).records
    assert_allclose(record.boxes, [[20, 32, 20, 4, 0]], atol=1e-4)
    assert not record.shapes[0].difficult


def test_labelme_joins_groups_and_reports_shapes_with_no_area(read):
    halves = [
        dict(shape_type="rectangle", points=[[x, 0], [x + 20, 8]], group_id=1) for x in (0, 30)
    ]
    found = read("json", labelme(*halves, dict(shape_type="point", points=[[1, 1]])))
    assert_allclose(found.records[0].boxes, [[25, 4, 50, 8, 0]], atol=1e-4)
    assert "shape 3 is a point" in found.warnings()[0]


@pytest.mark.parametrize(("value", "difficult"), [("0", False), ("false", False), ("1", True)])
def test_a_flag_in_quotes_means_what_it_says(read, value, difficult):
    for text in (
        coco(segmentation=[FLAT], ignore=value),
        labelme(dict(points=CORNERS, difficult=value)),
    ):
        assert read("json", text).records[0].shapes[0].difficult is difficult


def test_label_studio_leaves_out_unfinished_tasks_and_takes_the_ground_truth(read):
    [task] = json.loads(SAMPLES["studio_box.json"])
    [version] = task["annotations"]
    task["annotations"] = [version | dict(ground_truth=True), dict(result=[], updated_at="2027")]
    skipped = dict(data=dict(image="b.png"), annotations=[dict(result=[], was_cancelled=True)])
    found = read("json", json.dumps([task, skipped]))
    assert [len(record.shapes) for record in found.records] == [1]
    assert "annotated 2 times" in found.warnings()[0]
