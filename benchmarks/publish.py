"""Turn the records into the manual's tables and plot, and into OpenMMLab's model-index.yml."""

import argparse
import re
from pathlib import Path

import yaml
from runs import HERE, RESULTS, SUITES, read_suites
from tables import TABLES, markdown

from mmrotate_pairseg.stack.configs import configs_folder, named_configs

PAGE, INDEX = Path("docs/leaderboard.md"), Path("model-index.yml")
# In a page, the table of a suite or of TABLES stands between <!-- NAME --> and <!-- end -->.
_SLOT = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_PROTOCOLS = ("24k", "full")


def _percent(name):
    return lambda record: f"{100 * record['scores'][name]:.1f}" if name in record["scores"] else ""


def _training_speed(record):
    training = record.get("training", {})
    return f"{training['images'] / training['seconds']:.1f}" if training.get("seconds") else ""


_ACCURACY = {
    "AP50": _percent("AP50"),
    "AP75": _percent("AP75"),
    "AP50:95": _percent("AP50_95"),
    "Recall": _percent("recall"),
}
_LATENCY = {"ms per image": lambda record: f"{record['inference']['milliseconds']:.0f}"}
_COSTS = _LATENCY | {
    "Peak MB": lambda record: f"{record['inference']['peak_megabytes']:,}",
    "M parameters": lambda record: f"{record['parameters'] / 1e6:.1f}",
    "GFLOPs": lambda record: f"{record['flops'] / 1e9:.1f}",
    "Training images per second": _training_speed,
}
_ANCHORS = _LATENCY | {
    "Anchors": lambda record: f"{record['scores']['anchors']:.0f}",
    "Anchor recall": _percent("anchor_recall"),
}


def table(runs, results):
    """A suite in Markdown: a row per run, or two for a detector of horizontal boxes."""
    records = {run.key: run.record(results) for run in runs}
    columns = _ACCURACY | (_ANCHORS if runs[0].suite in ("test_time", "ablations") else _COSTS)
    columns = _ACCURACY | _LATENCY if runs[0].suite in ("shipped", "refined") else columns
    columns = columns if any(records.values()) else {"AP50": None}
    rows = [["Run", "Config", *columns]]
    for run in runs:
        names, record = [run.title, f"`{run.config}`"], records[run.key]
        if record is None:
            rows.append([*names, "not run"])
            continue
        rows.append([*names, *(cell(record) for cell in columns.values())])
        if "horizontal_AP50" in record["scores"]:
            rows[-1][0] += ", against rotated truth"
            level = [_percent(f"horizontal_{name}")(record) for name in ("AP50", "AP75", "AP50_95")]
            rows.append([f"{run.title}, against horizontal truth", "", *level])
    if len({run.config for run in runs}) == 1:
        rows = [[row[0], *row[2:]] for row in rows]
    methods = sorted({_method(record) for record in records.values() if record})
    return markdown(rows) + "".join(f"\n{method}\n" for method in methods)


def _method(record):
    def on(hardware):
        return hardware["gpu"] or f"{hardware['threads']} thread(s) of an {hardware['cpu']}"

    trained = f"Trained on {on(record['training']['hardware'])}. " if "training" in record else ""
    timed = on(record["inference"]["hardware"])
    return f"{trained}Scored on {record['data']['name']}. Timed on {timed}."


def model_index(suites, results):
    models = [
        _model(run, record)
        for suite in ("shipped", *_PROTOCOLS)
        for run in suites.get(suite, ())
        if (record := run.record(results)) and not run.tta
    ]
    collections = [
        dict(Name=name, README=PAGE.as_posix())
        for name in dict.fromkeys(model["In Collection"] for model in models)
    ]
    return yaml.safe_dump(dict(Collections=collections, Models=models), sort_keys=False)


def _model(run, record):
    config = named_configs()[run.config].relative_to(configs_folder().parent)
    metrics = {name: round(100 * record["scores"][name], 1) for name in ("AP50", "AP50_95")}
    hardware = record["inference"]["hardware"]
    latency = {
        "value": record["inference"]["milliseconds"],
        "hardware": hardware["gpu"] or hardware["cpu"],
        "backend": "PyTorch",
        "batch size": 1,
        "mode": "FP32",
    }
    return {
        "Name": run.key,
        "In Collection": f"mmrotate_pairseg {run.suite}",
        "Config": config.as_posix(),
        "Metadata": {
            "Parameters": record["parameters"],
            "FLOPs": record["flops"],
            "inference time (ms/im)": [latency],
        },
        "Results": [dict(Task="Oriented Object Detection", Dataset=run.data, Metrics=metrics)],
    }


def plot(runs, results, path):
    """Accuracy against latency, if any of the runs has a record."""
    import matplotlib
    from matplotlib.figure import Figure

    if not (records := {run.title: r for run in runs if (r := run.record(results))}):
        return
    axes = Figure((7, 4), layout="constrained").subplots()
    for (title, record), marker in zip(records.items(), "osD^vP*Xph<>", strict=False):
        point = record["inference"]["milliseconds"], 100 * record["scores"]["AP50_95"]
        axes.scatter(*point, s=60, marker=marker, label=title)
    axes.set(xlabel="ms per image", ylabel="AP50:95, rotated truth", xlim=0, ylim=0)
    axes.set_title(f"The {runs[0].suite} protocol, on {runs[0].data}")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    with matplotlib.rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}):
        axes.figure.savefig(path, metadata=dict(Date=None, Creator=None))


def publish(root, suites, results):
    def filled(slot):
        start, name, end = slot.groups()
        return (
            start
            + (table(suites[name], results) if name in suites else TABLES[name](results))
            + end
        )

    for page in [*root.glob("*.md"), *root.glob("docs/*.md")]:
        page.write_text(_SLOT.sub(filled, page.read_text(encoding="utf-8")), encoding="utf-8")
    (root / INDEX).write_text(model_index(suites, results), encoding="utf-8")
    for protocol in suites.keys() & _PROTOCOLS:
        plot(suites[protocol], results, root / PAGE.with_name(f"{protocol}.svg"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=HERE.parent, help="where docs/ is")
    parser.add_argument("--results", type=Path, default=RESULTS)
    parser.add_argument("--suites", type=Path, default=SUITES)
    args = parser.parse_args()
    publish(args.root, read_suites(args.suites), args.results)
