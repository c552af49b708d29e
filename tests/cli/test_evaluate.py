import json
import re

import pytest

A, B, ELSEWHERE = (f"{x} 10 {x + 50} 10 {x + 50} 20 {x} 20" for x in (10, 100, 300))


@pytest.fixture
def files(tmp_path):
    def write(**folders):
        for folder, contents in folders.items():
            for name, text in contents.items():
                (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / folder / name).write_text(text)

    return write


def ap50(printed):
    return float(re.search(r"AP50 +([\d.]+)", printed)[1])


@pytest.mark.parametrize(
    "predictions",
    [
        {"a.txt": f"{A} ship 0.9\n{ELSEWHERE} ship 0.8\n", "b.txt": f"{B} ship 0.7\n"},
        {"Task1_ship.txt": f"a 0.9 {A}\na 0.8 {ELSEWHERE}\nb 0.7 {B}\n"},
    ],
)
def test_only_the_predicted_split_is_scored(pairseg, files, predictions):
    labels = {"val/a.txt": f"{A} ship", "val/b.txt": f"{B} ship", "train/c.txt": f"{A} ship"}
    files(labels=labels, found=predictions)
    assert ap50(pairseg("evaluate", "labels", "found")[1]) == 83.3


def test_classes_that_differ_get_advice_instead_of_a_zero(pairseg, files):
    files(labels={"a.txt": f"{A} vessel"}, found={"a.txt": f"{A} ship 0.9"})
    status, printed = pairseg("evaluate", "labels", "found")
    assert (status, "--merge ship" in printed) == (1, True)
    assert ap50(pairseg("evaluate", "labels", "found", "--merge", "ship")[1]) == 100


def test_names_that_differ_get_advice_instead_of_a_zero(pairseg, files):
    files(labels={"a.txt": f"{A} ship"}, found={"a_pred.txt": f"{A} ship 0.9"})
    assert "the labels have a, the predictions a_pred" in pairseg("evaluate", "labels", "found")[1]


def test_the_report_is_self_contained_and_keeps_names_as_text(
    pairseg, files, write_harbours, tmp_path
):
    write_harbours(tmp_path / "labels", [0])
    files(labels={"labelTxt/h0.txt": f"{A} <script>"}, found={"h0.txt": f"{B} <script> 0.9"})
    assert pairseg("evaluate", "labels", "found")[0] == 0
    page = (tmp_path / "report.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert re.findall(r'(?:src|href)="(\w+)', page) == ["data"]
    assert "h0: 1 missed, 1 false" in page


@pytest.mark.parametrize("predicted", ["tug", "ship"])
def test_classes_pick_among_predictions_before_they_are_merged(pairseg, files, predicted):
    files(
        labels={"a.txt": f"{A} tug\n{B} harbor"},
        found={"a.txt": f"{A} {predicted} 0.8\n{B} harbor 0.9\n{ELSEWHERE} plane 0.9"},
    )
    options = "--classes", "tug", "--merge", "ship"
    assert ap50(pairseg("evaluate", "labels", "found", *options)[1]) == 100


@pytest.mark.parametrize(
    "entry",
    [
        dict(image_id=1, bbox=[10, 10, 50, 10]),
        dict(image_id=2, rbox=[35, 15, 10, 50, 1.5708]),
        dict(image_id=2, file_name="002.png", poly=[float(v) for v in A.split()]),
    ],
)
def test_result_lists_take_their_images_and_classes_from_coco_labels(pairseg, files, entry):
    labels = dict(
        images=[dict(id=1, file_name="002.png"), dict(id=2, file_name="001.png")],
        categories=[dict(id=1, name="tug"), dict(id=2, name="ship")],
        annotations=[dict(image_id=1, category_id=2, bbox=[10, 10, 50, 10])],
    )
    results = [entry | dict(category_id=2, score=0.9)]
    files(labels={"all.json": json.dumps(labels)}, found={"list.json": json.dumps(results)})
    assert ap50(pairseg("evaluate", "labels", "found/list.json")[1]) == 100


def test_ultralytics_counts_the_classes_of_its_list_from_one(pairseg, files):
    results = [dict(image_id="a", category_id=1, score=0.9, rbox=[35, 15, 50, 10, 0])]
    files(labels={"a.txt": f"0 {A}", "data.yaml": "names: [tug, ship]"})
    files(found={"predictions.json": json.dumps(results)})
    printed = pairseg("evaluate", "labels", "found")[1]
    assert (ap50(printed), "1 as tug" in printed) == (100, True)


HEADER, ROW = "class,score,x1,y1,x2,y2,x3,y3,x4,y4", "ship,0.9,10.5,10,60,10,60,20,10.5,20"


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{HEADER}\r\n{ROW}\r\n".replace(",", ";").replace(".", ","),
        f"{HEADER.upper()}\n\n{ROW}\n,,,,,,,,,\n".replace(",", "\t"),
        f"sep=,\nShips of May\n{HEADER}\n{ROW}".replace(",", ", "),
        f"{HEADER}\n{ROW}\nTotal,1.8,21,20,120,20,120,40,21,40",
        f"{HEADER},remark\n{ROW},{'x' * 200_000}",
    ],
    ids=["semicolons", "tabs", "title", "total", "long field"],
)
def test_a_csv_file_from_a_spreadsheet_scores_like_a_clean_one(pairseg, files, text):
    files(labels={"a.txt": f"{A} ship"}, found={"a.csv": text})
    assert ap50(pairseg("evaluate", "labels", "found", "--merge", "ship")[1]) == 100


def test_a_comma_that_may_mark_thousands_is_refused(pairseg, files):
    text = f"{HEADER}\n{ROW}".replace(",60,", ',"1,060",')
    files(labels={"a.txt": f"{A} ship"}, found={"a.csv": text})
    assert "1,060 may mark decimals or thousands" in pairseg("evaluate", "labels", "found")[1]


def test_predictions_of_a_class_that_no_label_has_are_reported(pairseg, files):
    files(labels={"a.txt": f"{A} ship"}, found={"a.txt": f"{A} ship 0.9\n{B} Ship 0.8"})
    assert "not scored: ['Ship']" in pairseg("evaluate", "labels", "found")[1]
    assert "not scored" not in pairseg("evaluate", "labels", "found", "--classes", "ship")[1]
