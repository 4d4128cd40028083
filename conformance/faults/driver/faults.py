"""Plants each fault in a copy of the checkout, and shows which tests of the matrix catch it."""

from __future__ import annotations

import argparse
import os
import resource
import signal
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from patches import Fault, FaultError, read_faults
from scratch import Scratch
from trials import METHODS, Test, Verdict, run_test

ROOT = Path(__file__).resolve().parents[3]
Catches = dict[str, dict[str, Test]]  # By method, and then by target.
Item = TypeVar("Item")
Result = TypeVar("Result")


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def each(method: str, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """A scenario needs the cores to itself."""
    pool = ThreadPoolExecutor(1 if method == "stress" else len(os.sched_getaffinity(0)))
    try:
        return list(pool.map(work, items))
    finally:
        pool.shutdown(cancel_futures=True)


class Hunt:
    def __init__(self, scratch: Scratch, modes: set[str]) -> None:
        """Runs the tests with no fault: a failure then would pass for a catch of every fault."""
        self.scratch = scratch
        scratch.build("the copy, with no fault,")
        self.clean_digests = scratch.digests()
        self.tests = [test for test in scratch.tests() if test.mode in modes and not test.must_fail]
        self.saw_failure = False
        self.blames: dict[str, dict[str, bool]] = {}  # By fault and target: whether the cause names a patched line.
        self.limits: dict[Test, float] = {}
        progress(f"Running {len(self.tests)} tests with no fault")
        for method in METHODS:
            each(method, self.time_clean, [test for test in self.tests if test.method == method])

    def time_clean(self, test: Test) -> None:
        ending = run_test(test, 120)
        if ending.verdict != Verdict.PASSED:
            raise FaultError(f"with no fault, {test.name} is not a pass ({ending.verdict.value}):\n{ending.output}")
        # The explorer needs time to shrink a failure, and does not hang.
        self.limits[test] = 120 if test.method == "explore" else 4 + 10 * ending.seconds

    def catches(self, fault: Fault) -> Catches:
        with self.scratch.planted(fault):
            self.scratch.build(fault.name)
            reached = [name for name, digest in self.scratch.digests().items() if digest != self.clean_digests[name]]
            self.saw_failure = False
            catches = {method: self.catches_by(method, fault, reached) for method in METHODS}
            # A busy machine can stall any test, so hangs alone count only if one repeats, with far more time.
            hung = (test for found in catches.values() for test in found.values())
            if self.saw_failure or any(run_test(test, 5 * self.limits[test]).is_catch for test in hung):
                return catches
            return {method: {} for method in METHODS}

    def catches_by(self, method: str, fault: Fault, targets: list[str]) -> dict[str, Test]:
        found: dict[str, Test] = {}

        def find_first(target: str) -> None:
            left = [
                test for test in self.tests if (test.target, test.mode, test.method) == (target, fault.mode, method)
            ]
            while left:
                # What caught it on another target is the best guess.
                known = {test.case for test in list(found.values())}
                test = next((test for test in left if test.case in known), left[0])
                left.remove(test)
                ending = run_test(test, self.limits[test])
                if ending.verdict != Verdict.PASSED:
                    progress(f"  {test.name} {ending.verdict.value}")
                if ending.verdict == Verdict.FAILED:
                    self.saw_failure = True
                if ending.is_catch and method == "explore":
                    self.blames.setdefault(fault.name, {})[target] = fault.is_blamed_by(
                        ending.output, self.scratch.root
                    )
                    if fault.is_missing_barrier and not self.blames[fault.name][target]:
                        progress(ending.output)
                if ending.is_catch:
                    found[target] = test
                    return

        each(method, find_first, targets)
        return {target: found[target] for target in targets if target in found}


def report(
    results: dict[str, Catches], targets: list[str], blames: dict[str, dict[str, bool]], barriers: set[str]
) -> tuple[str, int]:
    """The table, in Markdown, and the exit status. The cause must name a patched line for each of `barriers`."""
    rows = [["Fault", *map(str.capitalize, METHODS), "Cause names the patch", "For example"]]
    caught = 0
    for name, catches in sorted(results.items()):
        cells = ["all" if list(catches[method]) == targets else ", ".join(catches[method]) or "-" for method in METHODS]
        example = next((test.case for method in METHODS for test in catches[method].values()), None)
        named = [target for target in targets if blames.get(name, {}).get(target)]
        blame = "yes" if len(named) == len(blames.get(name, {})) else ", ".join(named) or "no"
        rows.append([name, *cells, blame if name in blames else "-", example or "SURVIVED"])
        caught += example is not None
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    lines = ["| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |" for row in rows]
    explained = sum(all(blames[name].values()) for name in barriers if name in blames)
    expected = len(barriers & blames.keys())
    totals = [f"the cause names the patch for {explained} of {expected} missing barriers"] if expected else []
    text = "\n".join([*lines, "", *totals, f"caught {caught} of {len(results)}"])
    return text, 0 if caught == len(results) and explained == expected else 1


def main() -> int:
    parser = argparse.ArgumentParser(prog="ci/faults", description=__doc__, allow_abbrev=False)
    parser.add_argument("faults", nargs="*", metavar="FAULT", help="only these; by default, all of them")
    parser.add_argument("--target", action="append", default=[], metavar="T", help="by default, the explorer's four")
    parser.add_argument("--check", action="store_true", help="only check that the patches apply")
    parser.add_argument("--no-install", action="store_true", help="list missing packages and stop")
    options = parser.parse_intermixed_args()
    faults = read_faults(ROOT / "conformance" / "faults", options.faults)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the copy is removed.

    with tempfile.TemporaryDirectory(prefix="fastlock-faults-") as folder:
        scratch = Scratch(ROOT, Path(folder))
        for fault in faults:
            with scratch.planted(fault):
                pass
        if options.check:
            print(f"{len(faults)} patches apply")
            return 0

        progress("Building a copy with no fault")
        scratch.configure(options.target, ROOT / "build" / "bin")
        hunt = Hunt(scratch, {fault.mode for fault in faults})
        results = {}
        # Undoing a change to a header rebuilds nearly everything, so those faults share their rebuilds.
        for number, fault in enumerate(sorted(faults, key=lambda fault: fault.changes_a_header), 1):
            progress(f"[{number}/{len(faults)}] {fault.name}")
            results[fault.name] = hunt.catches(fault)
    barriers = {fault.name for fault in faults if fault.is_missing_barrier}
    text, status = report(results, list(hunt.clean_digests), hunt.blames, barriers)
    print(text)
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except FaultError as error:
        progress(f"ci/faults: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
