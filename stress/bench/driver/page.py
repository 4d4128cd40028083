"""Writes a run's tables and chart into docs/performance.md."""

from __future__ import annotations

from pathlib import Path

from catalogue import WORKLOADS
from chart import draw
from ratios import all_ratios
from results import Results
from tables import all_tables, contention_table
from tools import BenchError

BEGIN = "<!-- ci/bench --redraw writes from here -->"
END = "<!-- to here -->"
OPTIONAL_LOCKS = {"hotspot25"}


def left_out(results: Results) -> list[str]:
    """The workloads and counts that a full run has, and this one lacks in whole or in part."""
    missing = [
        name
        for name, workload in WORKLOADS.items()
        if set(workload.locks) - OPTIONAL_LOCKS - results.samples.get(name, {}).keys()
    ]
    return missing if results.instructions else [*missing, "instructions"]


def redraw(results: Results, page: Path) -> None:
    if missing := left_out(results):
        raise BenchError(f"the page needs every row and peer, and this run lacks some of: {', '.join(missing)}")
    before, _, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        raise BenchError(f"{page} needs the line {BEGIN} and then the line {END}")
    chart = page.with_suffix(".svg")
    too_long = contention_table(results)  # It has a line for each lock in each row, so only the terminal gets it.
    tables = [table.as_markdown() for table in all_tables(results) if table != too_long]
    parts = [BEGIN, f"![The ratios, as bars]({chart.name})", *tables, END]
    chart.write_text(draw(all_ratios(results)), encoding="utf-8")
    page.write_text(before + "\n\n".join(parts) + after, encoding="utf-8")
