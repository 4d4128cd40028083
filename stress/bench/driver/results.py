"""The figures of one run, and their JSON file."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypedDict

from tools import BenchError

VERSION = 1

# What one run of one lock reports: "ns" for an operation, and whatever else its workload counts.
Sample = dict[str, float]


class Counts(TypedDict):
    instructions: int
    atomics: int
    loads: int


class ExplorerRow(TypedDict):
    name: str
    value: float
    unit: str
    target: float | None
    higher_is_better: bool


@dataclass
class Results:
    setup: dict[str, str] = field(default_factory=dict)
    samples: dict[str, dict[str, list[Sample]]] = field(default_factory=dict)  # By workload, lock and round.
    fairness: dict[str, dict[str, Sample]] = field(default_factory=dict)  # By workload and lock.
    instructions: dict[str, dict[str, Counts]] = field(default_factory=dict)  # By target and step.
    explorer: list[ExplorerRow] = field(default_factory=list)

    def series(self, workload: str, lock: str, figure: str = "ns") -> list[float]:
        return [sample[figure] for sample in self.samples.get(workload, {}).get(lock, [])]


def save(results: Results, path: Path) -> None:
    path.write_text(json.dumps({"version": VERSION, **asdict(results)}, indent=1) + "\n", encoding="utf-8")


def load(path: Path) -> Results:
    try:
        fields = json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise BenchError(f"{path} is not JSON: {error}") from error
    version = fields.pop("version", None) if isinstance(fields, dict) else None
    if version != VERSION:
        raise BenchError(f"{path} has version {version}, and this script reads version {VERSION}")
    if fields.keys() != asdict(Results()).keys():
        raise BenchError(f"{path} is not from ci/bench --json: it has the fields {', '.join(fields) or 'version'}")
    return Results(**fields)
