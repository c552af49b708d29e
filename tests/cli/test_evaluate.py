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
