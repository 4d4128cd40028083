"""The command line of ci/bench."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path

from catalogue import HOTSPOTS, LOCKS, ROW_GROUPS, ROWS, plan
from explorer_rows import measure_explorer
from hotspot import find_jdks
from instructions import count_all_targets
from machine import describe
from page import redraw
from results import Results, load, save
from tables import all_tables
from timing import Effort, time_workloads
from tools import ROOT, BenchError, progress

FULL = Effort(rounds=5, seconds=0.08)
QUICK = Effort(rounds=3, seconds=0.05)


def parse_options() -> argparse.Namespace:
    rows = [*ROWS, *ROW_GROUPS]
    parser = argparse.ArgumentParser(
        prog="ci/bench",
        description="Measures fastlock beside other locks. docs/performance.md gives the method.",
        epilog=f"Rows: {', '.join(rows)}. Locks: {', '.join(LOCKS)}.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--only", nargs="+", action="extend", choices=rows, metavar="ROW", help="measure these rows")
    add("--peers", nargs="+", action="extend", choices=LOCKS, metavar="LOCK", help="run these beside lightweight")
    add("--quick", action="store_true", help=f"{QUICK.rounds} rounds of {QUICK.seconds} s, for tuning")
    add("--rounds", type=int, metavar="N", help=f"runs of each lock in each row (default {FULL.rounds})")
    add("--seconds", type=float, metavar="S", help=f"length of one run with threads (default {FULL.seconds})")
    add("--json", type=Path, metavar="FILE", help="save every figure")
    add("--no-install", action="store_true", help="list missing packages and stop")
    add("--show", type=Path, metavar="FILE", help="print the tables of a saved run")
    add("--redraw", type=Path, metavar="FILE", help="write a saved run into docs/performance.md and its chart")
    options = parser.parse_args()

    given = [name for name, value in vars(options).items() if value is not None and value is not False]
    if (options.show or options.redraw) and len(given) > 1:
        parser.error("--show and --redraw measure nothing, and take no other option")
    if options.rounds is not None and options.rounds < 1:
        parser.error(f"--rounds must be at least 1, not {options.rounds}")
    if options.seconds is not None and not 0.01 <= options.seconds <= 600:
        parser.error(f"--seconds must be from 0.01 to 600, not {options.seconds}")
    if options.json and (options.json.is_dir() or not os.access(f"{options.json.parent}/", os.W_OK)):
        parser.error(f"--json needs a file in a folder that exists and is writable, not {options.json}")
    return options


def install(no_install: bool) -> None:
    command = [str(ROOT / "ci" / "install"), *(["--no-install"] if no_install else []), "bench"]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        raise BenchError("packages are missing")


def measure(options: argparse.Namespace, results: Results) -> None:
    rows = [row for name in options.only or ROWS for row in ROW_GROUPS.get(name, (name,))]
    jdks = find_jdks()
    absent = [name for name in HOTSPOTS if name not in jdks]
    if named := [name for name in absent if name in (options.peers or ())]:
        raise BenchError(f"/usr/lib/jvm has no JDK for {', '.join(named)}")
    workloads = plan(rows, [lock for lock in options.peers or LOCKS if lock not in absent])

    results.setup = describe()
    if workloads:
        preset = QUICK if options.quick else FULL
        effort = Effort(options.rounds or preset.rounds, options.seconds or preset.seconds)
        results.setup |= {name: f"JDK {jdks[name].version}" for name in HOTSPOTS if name in jdks}
        results.setup["effort"] = f"--rounds {effort.rounds} --seconds {effort.seconds:g}"
        time_workloads(workloads, effort, jdks, results)
    if "instructions" in rows:
        results.instructions = count_all_targets()


def show(results: Results) -> None:
    print("\n\n".join(table.as_text() for table in all_tables(results)))


def use_saved_run(options: argparse.Namespace) -> None:
    path = options.show or options.redraw
    results = load(path)
    try:
        if options.show:
            show(results)
        else:
            redraw(results, ROOT / "docs" / "performance.md")
    except (LookupError, TypeError, AttributeError, ValueError, ZeroDivisionError) as error:
        raise BenchError(f"{path} has damaged figures: {error!r}") from error


def main() -> None:
    options = parse_options()
    if options.show or options.redraw:
        use_saved_run(options)
        return
    install(options.no_install)
    results = Results()
    measure(options, results)
    try:
        if "explorer" in (options.only or ROWS):
            results.explorer = measure_explorer()
    finally:  # A failure of the explorer does not lose the other figures.
        if options.json:
            save(results, options.json)
        show(results)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as failure:
        progress(f"ci/bench: {failure}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
