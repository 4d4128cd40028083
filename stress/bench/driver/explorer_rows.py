"""Builds and runs the explorer's own benchmark."""

from __future__ import annotations

import json

from results import ExplorerRow
from tools import ROOT, BenchError, progress, run


def measure_explorer() -> list[ExplorerRow]:
    progress("Building the explorer and the stress program")
    run(ROOT / "ci" / "build", "--target", "x86_64")
    run("cmake", "--build", "build", "--target", "explorer-bench")
    progress("Measuring the explorer")
    output = run(ROOT / "build" / "bin" / "explorer-bench", "--json", "build/targets/x86_64/bin/stress", timeout=300)
    try:
        rows: list[ExplorerRow] = json.loads(output)["rows"]
    except (ValueError, KeyError) as error:
        raise BenchError(f"explorer-bench printed no rows: {output.strip()}") from error
    return rows
