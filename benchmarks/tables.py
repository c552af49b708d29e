"""The manual's tables of the benchmarks that have one record each."""

import json

_SOURCES = {
    "hrsc2016": "HRSC2016: harbours",
    "airbus": "Airbus: SPOT, 1.5 m",
    "masati": "MASATI: boats at sea",
    "vhrships": "VHRShips: merchant ships",
    "fair1m": "FAIR1M: crowded ports",
    "dota_marina": "DOTA: a marina",
    "mean": "**Mean of those six**",
    "sentinel2": "Sentinel-2: ports at 10 m",
    "sentinel2_durban": "Of those, Durban",
    "ssdd": "SSDD: SAR",
    "land": "False alarms in 145 images of land",
}
_ROTATED = {
    "hrsc2016": "HRSC2016 `val`",
    "hrsc2016_test": "HRSC2016 (351 test images)",
    "fair1m": "FAIR1M `val`",
    "dota_marina": "DOTA marina `val`",
    "ssdd": "SSDD `val`",
    "ssdd_test": "SSDD `test`",
}


def markdown(rows):
    width = len(rows[0])
    lines = ["| " + " | ".join(row + [""] * (width - len(row))) + " |" for row in rows]
    lines.insert(1, "|---" * width + "|")
    return "\n".join(lines) + "\n"


def _figures(results, name):
    record = json.loads((results / f"{name}.json").read_text(encoding="utf-8"))
    return {key: entry["figures"] for key, entry in sorted(record.items())}


def _percent(figures, name, digits=1):
    return f"{100 * figures[name]:.{digits}f}" if name in figures else ""


def sources(results):
    models = _figures(results, "sources")
    rows = [["F1 (recall)", *(f"`{model}`" for model in models)]]
    for source, title in _SOURCES.items():
        rows.append([title])
        for figures in (own.get(source, {}) for own in models.values()):
            recall = f" ({_percent(figures, 'recall', 0)})" if "recall" in figures else ""
            rows[-1].append(
                _percent(figures, "F1") + recall or str(figures.get("false_alarms", ""))
            )
    return markdown(rows)


def precision(results):
    columns = ("AP50", "AP50_95", "AP50_95_as_labelled", "raft_recall")
    rows = [["Images", "Model", "AP50", "AP50:95", "AP50:95 as labelled", "Raft recall"]]
    for source, title in _ROTATED.items():
        for model, own in _figures(results, "sources").items():
            if source in own:
                rows.append([title, f"`{model}`", *(_percent(own[source], c) for c in columns)])
                title = ""
    return markdown(rows)


def scales(results):
    scenes = _figures(results, "scales")["general"]
    rows = [["F1 at a scale of", *next(iter(scenes.values()))]]
    for title, figures in scenes.items():
        rows.append([title, *(_percent(figures, scale, 0) for scale in figures)])
    return markdown(rows)


def peers(results):
    times = _figures(results, "peers")
    rows = [["Model", "ms per image", "Slower by", "ms per megapixel of a scene", "Slower by"]]
    for model in times["photo"]:
        rows.append([f"`{model}`, whole pipeline" if model.islower() else model])
        for own in (times["photo"], times["scene"]):
            if model in own:
                rows[-1] += [f"{own[model]:.1f}", f"{own[model] / own['general']:.2f}\u00d7"]
    return markdown(rows)


def training(results):
    rows = [["Config", "Machine", "Training images per second"]]
    for machine, figures in _figures(results, "training").items():
        rows += [[f"`{name}`", machine.upper(), f"{rate:,.0f}"] for name, rate in figures.items()]
    return markdown(rows)


TABLES = {table.__name__: table for table in (sources, precision, scales, peers, training)}
