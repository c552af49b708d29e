import json
import shutil
import sys

import pytest
import yaml

PAGE = "docs/leaderboard.md"


@pytest.fixture
def script(shell, checkout):
    return lambda name, *words, **how: shell(
        sys.executable, checkout / "benchmarks" / name, *words, **how
    )


def test_the_published_tables_are_those_of_the_records(script, checkout, tmp_path):
    shutil.copytree(checkout / "docs", tmp_path / "docs")
    shutil.copy(checkout / "README.md", tmp_path)
    script("publish.py", "--root", tmp_path)
    for name in (PAGE, "README.md", "docs/accuracy.md", "docs/speed.md", "model-index.yml"):
        assert (tmp_path / name).read_text("utf-8") == (checkout / name).read_text("utf-8")


def test_every_run_names_a_config(checkout):
    configs = {path.stem for path in (checkout / "configs").rglob("*.py")}
    for suite in yaml.safe_load((checkout / "benchmarks/suites.yaml").read_text()).values():
        assert {(suite["defaults"] | run)["config"] for run in suite["runs"].values()} <= configs


@pytest.mark.slow
def test_a_suite_stops_at_its_deadline_goes_on_past_a_failure_and_is_published(
    script, tmp_path, monkeypatch
):
    monkeypatch.setenv("PAIRSEG_COMMIT", "abc")
    few = {"train_cfg.max_iters": 2, "val_dataloader.dataset.images": 1}
    runs = dict(good=dict(title="Good"), bad=dict(title="Bad", options={"model.type": "Nothing"}))
    defaults = dict(config="pairseg_r18_smoke", data="generated", split="val", options=few)
    defaults["curve"] = True
    (tmp_path / "suites.yaml").write_text(
        yaml.safe_dump({"6k": dict(defaults=defaults, runs=runs)})
    )
    places = ["--suites", "suites.yaml", "--results", "results"]

    assert "at the deadline" in script("suite.py", "6k", *places, "--deadline", 0.001, status=1)
    assert "6k-bad: train failed" in script("suite.py", "6k", *places, status=1)
    record = json.loads((tmp_path / "results/6k-good.json").read_text())
    assert (record["training"]["steps"], record["training"]["images"]) == (2, 2)
    assert (record["commit"], record["data"]["images"]) == ("abc", 1)
    assert 11e6 < record["parameters"] < 14e6  # ResNet-18 has 11.2 million
    assert record["flops"] > 1.4e9  # which is ResNet-18's share at 160 by 128
    assert "done" not in script("suite.py", "6k", *places, "--only", "good")

    trained = tmp_path / "work_dirs/suites/6k-good/trained.json"
    trained.unlink()  # as if stopped after the last checkpoint
    (tmp_path / "results/6k-good.json").unlink()
    script("suite.py", "6k", *places, "--only", "good")
    assert json.loads(trained.read_text())["training"]["curve"] == record["training"]["curve"]

    (tmp_path / "docs").mkdir()
    (tmp_path / PAGE).write_text("<!-- 6k -->\n<!-- end -->\n<!-- comparison -->\n<!-- end -->")
    script("publish.py", "--root", tmp_path, *places)
    assert "Not run: Bad." in (tmp_path / PAGE).read_text()
    assert (tmp_path / PAGE).read_text().count("| Good |") == 2
    assert "Good" in (tmp_path / "docs/6k.svg").read_text()
    [model] = yaml.safe_load((tmp_path / "model-index.yml").read_text())["Models"]
    assert model["Config"] == "configs/pairseg/pairseg_r18_smoke.py"
