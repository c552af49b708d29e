"""Turn the records into the manual's tables and plot, and into OpenMMLab's model-index.yml."""

import argparse
import re
from pathlib import Path

import yaml
from runs import HERE, RESULTS, SUITES, read_suites
from suite_tables import comparison, curves, suite_table
from tables import TABLES

from mmrotate_pairseg.stack.configs import configs_folder, named_configs

PAGE, INDEX = Path("docs/leaderboard.md"), Path("model-index.yml")
# In a page, the table of a suite or of TABLES stands between <!-- NAME --> and <!-- end -->.
_SLOT = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
_PROTOCOLS = ("6k", "full")
_OF_6K = dict(comparison=comparison, curves=curves)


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
        if name in suites:
            return start + suite_table(suites[name], results) + end
        if name in _OF_6K:
            return start + _OF_6K[name](suites["6k"], results) + end
        return start + TABLES[name](results) + end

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
