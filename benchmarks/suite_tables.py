"""The manual's tables of the suites, from their runs' records."""

from tables import markdown


def _percent(name):
    return lambda record: f"{100 * record['scores'][name]:.1f}" if name in record["scores"] else ""


def _milliseconds(name):
    return lambda record: f"{record['inference'][name]:.1f}" if name in record["inference"] else ""


_AP = {"AP50": "AP50", "AP75": "AP75", "AP50:95": "AP50_95"}
_ACCURACY = {title: _percent(name) for title, name in _AP.items()}
_RECALL = {"Recall": _percent("recall"), "Raft recall": _percent("raft_recall")}
_LATENCY = {"ms per image": _milliseconds("milliseconds")}
_BATCHED = {"In batches of 16": _milliseconds("milliseconds_in_batches_of_16")}
_SIZE = {
    "M parameters": lambda record: f"{record['parameters'] / 1e6:.1f}",
    "GFLOPs": lambda record: f"{record['flops'] / 1e9:.1f}",
}
_ANCHORS = {
    "Anchors": lambda record: f"{record['scores']['anchors']:.0f}",
    "Anchor recall": _percent("anchor_recall"),
    "Anchor IoU": _percent("anchor_iou"),
}
_COLUMNS = dict(
    shipped=_LATENCY, refined=_LATENCY, test_time=_ANCHORS, ablations=_ANCHORS, controls={}
)


def suite_table(runs, results):
    """A row per run, or two for a detector of horizontal boxes. The rest share one line."""
    columns = _ACCURACY | _RECALL | _COLUMNS.get(runs[0].suite, _LATENCY | _BATCHED | _SIZE)
    records = _records(runs, results)
    columns = {name: cell for name, cell in columns.items() if any(map(cell, records.values()))}
    rows = [["Run", *columns]]
    for title, record in records.items():
        rows.append([title, *(cell(record) for cell in columns.values())])
        if "horizontal_AP50" in record["scores"]:
            rows[-1][0] += ", against rotated truth"
            level = [_percent(f"horizontal_{name}")(record) for name in _AP.values()]
            rows.append([f"{title}, against horizontal truth", *level])
    notes = sorted({_method(record) for record in records.values()})
    if missing := [run.title for run in runs if run.title not in records]:
        notes.append(f"Not run: {'; '.join(missing)}.")
    return (markdown(rows) if records else "") + "".join(f"\n{note}\n" for note in notes)


def comparison(runs, results):
    """The README's table: the detectors of rotated boxes, best first."""
    columns = _ACCURACY | {"Raft recall": _RECALL["Raft recall"]}
    records = _records(runs, results).items()
    rows = [["Detector", *columns]]
    for title, record in sorted(records, key=lambda item: -item[1]["scores"]["AP50_95"]):
        if "horizontal_AP50" not in record["scores"]:
            rows.append([title, *(cell(record) for cell in columns.values())])
    return markdown(rows) if records else ""


def curves(runs, results):
    """AP50 and AP50:95 at each validation during training."""
    rows = []
    for title, record in _records(runs, results).items():
        curve, images = record["training"]["curve"], record["training"]["images"]
        pairs = list(zip(curve["AP50"], curve["AP50_95"], strict=True))
        seen = [f"{images * (k + 1) // len(pairs):,}" for k in range(len(pairs))]
        rows = rows or [["AP50 / AP50:95 after images", *seen]]
        rows.append([title, *(f"{100 * loose:.1f} / {100 * mean:.1f}" for loose, mean in pairs)])
    return "\n" + markdown(rows) if rows else ""


def _records(runs, results):
    return {run.title: record for run in runs if (record := run.record(results))}


def _method(record):
    def on(stage):
        hardware = record[stage]["hardware"]
        if hardware["gpu"]:
            return f"one {hardware['gpu']}"
        return f"{hardware['threads']} thread(s) of an {hardware['cpu']}"

    trained = f"Trained on {on('training')}. " if "training" in record else ""
    timed = f" Timed on {on('inference')}." if "inference" in record else ""
    return f"{trained}Scored on {record['data']['name']}.{timed}"
