"""The runs that suites.yaml lists, and where each keeps its work and its record."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import yaml

HERE = Path(__file__).resolve().parent
SUITES, RESULTS = HERE / "suites.yaml", HERE / "results"
STAGES = ("train", "score", "time")


@dataclass(frozen=True)
class Run:
    suite: str
    name: str
    title: str
    config: str
    data: str
    split: str
    options: dict = field(default_factory=dict)
    weights: str | None = None
    after: str | None = None
    tta: bool = False
    curve: bool = False
    timed: bool = True

    @property
    def key(self):
        return f"{self.suite}-{self.name}"

    def training_folder(self, work_dir):
        """Runs that come ``after`` one config share its folder."""
        return work_dir / (self.after or self.key)

    def outcome(self, stage, work_dir, results):
        """The file that a stage leaves when it is complete. The last one is the record."""
        record = results / f"{self.key}.json"
        return {
            "train": self.training_folder(work_dir) / "trained.json",
            "score": work_dir / self.key / "scored.json" if self.timed else record,
            "time": record,
        }[stage]

    def record(self, results):
        path = self.outcome("time", results, results)
        return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


def read_suites(path=SUITES):
    return {
        suite: [
            Run(suite, name, **content["defaults"] | run) for name, run in content["runs"].items()
        ]
        for suite, content in yaml.safe_load(path.read_text(encoding="utf-8")).items()
    }
