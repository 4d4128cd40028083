#!/usr/bin/env python3
"""Tests what ci/bench makes of its figures. It builds and measures nothing."""

from __future__ import annotations

import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from catalogue import LOCKS, WORKLOADS, plan
from instructions import count, steps_in
from page import BEGIN, END, redraw
from results import Counts, Results, load, save
from tables import all_tables, contention_table, targets_table, wins_table
from tools import BenchError


def timed(workload: str, **times: list[float]) -> Results:
    return Results(samples={workload: {lock: [{"ns": ns} for ns in series] for lock, series in times.items()}})


class Targets(unittest.TestCase):
    def test_a_ratio_is_of_medians_against_the_fastest_peer(self) -> None:
        results = timed("million", lightweight=[8, 9, 50], mutex=[1, 30, 30], nsync=[10, 10, 10], floor=[1, 1, 1])
        expected = ["a million objects", "nsync", "0.90x", "0.80-5.00", "≤ 0.9x", "met"]
        self.assertEqual(targets_table(results).rows, [expected])

    def test_throughput_is_inverted_and_has_a_minimum(self) -> None:
        for peer, expected in ((20, ["2.00x", "met"]), (14, ["1.40x", "MISSED"])):
            (row,) = targets_table(timed("contended-8-short", lightweight=[10], absl=[peer])).rows
            self.assertEqual([row[2], row[-1]], expected)

    def test_a_quiet_lock_is_compared_with_an_uncontended_one(self) -> None:
        self.assertEqual(
            plan(["quiet"], ["nsync"]), {"quiet": ["lightweight", "nsync"], "uncontended": ["lightweight"]}
        )
        results = timed("quiet", lightweight=[12])
        results.samples |= timed("uncontended", lightweight=[10]).samples
        (row,) = targets_table(results).rows
        self.assertEqual([row[1], row[2], row[-1]], ["uncontended", "1.20x", "MISSED"])

    def test_one_architecture_can_miss_a_counted_target(self) -> None:
        good, bad = Counts(instructions=5, loads=1, atomics=0), Counts(instructions=9, loads=2, atomics=1)
        results = Results(instructions={"one": {"re-entry": good, "hash, inflated": good}})
        self.assertEqual([row[-1] for row in targets_table(results).rows], ["met", "met"])
        results.instructions["two"] = {"re-entry": bad, "hash, inflated": bad}
        self.assertEqual([row[-1] for row in targets_table(results).rows], ["MISSED", "MISSED"])

    def test_an_explorer_row_has_its_own_direction_or_no_target(self) -> None:
        results = Results()
        for target, higher in ((1.8, True), (1.8, False), (None, True)):
            results.explorer += [{"name": "n", "value": 2, "unit": "x", "target": target, "higher_is_better": higher}]
        self.assertEqual([row[-1] for row in targets_table(results).rows], ["met", "MISSED", ""])


class Details(unittest.TestCase):
    def test_every_faster_peer_is_named_but_not_the_floor_or_a_mode(self) -> None:
        results = timed("uncontended", lightweight=[10], floor=[1], legacy=[1], mutex=[9], absl=[5], nsync=[11])
        self.assertEqual(wins_table(results).rows, [["uncontended", "absl 0.50x, mutex 0.90x"]])

    def test_a_starved_thread_shows(self) -> None:
        results = Results(
            samples={"contended-2-short": {"lightweight": [{"ns": 20, "cpu_ns": 30}]}},
            fairness={"contended-2-short": {"lightweight": {"longest_wait_ns": 4e6, "turns_0": 70, "turns_1": 0}}},
        )
        self.assertEqual(contention_table(results).rows[0][2:], ["50.0", "30.0", "4.00", "0.00 / 1.00 / 2.00", "1"])


class Instructions(unittest.TestCase):
    def test_a_step_includes_its_callees(self) -> None:
        symbols = ["main", "call_probe", "probe_lock", "slow", "", "probe_lock", "call_probe", "probe_hash"]
        trace = "".join(f"Trace 0: 0x7f00 [00/{at:04x}/10/02] {symbol}\n" for at, symbol in enumerate(symbols))
        self.assertEqual(steps_in(trace), [[2, 3, 4, 5], [7]])

    def test_loads_and_atomics_are_told_from_other_instructions(self) -> None:
        for cpu, instruction, loads, atomics in (
            ("x86_64", "mov (%rdi),%rax", 1, 0),
            ("x86_64", "mov %fs:0x0,%rdx", 1, 0),
            ("x86_64", "cmp %rdi,0x8(%rdx,%rcx,8)", 1, 0),
            ("x86_64", "mov %rdi,(%rdx,%rcx,8)", 0, 0),
            ("x86_64", "movq $0x0,%fs:0x8", 0, 0),
            ("x86_64", "lea 0x8(%rdi),%rax", 0, 0),
            ("x86_64", "cs nopw 0x0(%rax,%rax,1)", 0, 0),
            ("x86_64", "xchg %ax,%ax", 0, 0),
            ("x86_64", "xchg %al,(%rdi)", 1, 1),
            ("x86_64", "lock cmpxchg %sil,(%rdi)", 1, 1),
            ("aarch64", "ldaxrb w3, [x0]", 1, 0),
            ("aarch64", "stlxrb w3, wzr, [x0]", 0, 1),
            ("aarch64", "casab w3, w4, [x0]", 1, 1),
            ("aarch64", "str x0, [x2]", 0, 0),
            ("riscv64", "lbu a5,0(a0)", 1, 0),
            ("riscv64", "lui a5,0x1", 0, 0),
            ("riscv64", "sc.d.rl a2,a3,(a0)", 0, 1),
        ):
            with self.subTest(instruction):
                self.assertEqual(count(cpu, [instruction]), Counts(instructions=1, loads=loads, atomics=atomics))


class Files(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.page, self.saved = Path(folder.name, "page.md"), Path(folder.name, "run.json")
        self.page.write_text(f"before\n{BEGIN}\nstale\n{END}\nafter\n", encoding="utf-8")

    def test_a_saved_run_redraws_the_figures_and_keeps_the_prose(self) -> None:
        step = Counts(instructions=5, loads=1, atomics=0)
        results = Results(instructions={"one": {"re-entry": step, "hash, inflated": step}})
        for name, locks in plan([workload.row for workload in WORKLOADS.values()], list(LOCKS)).items():
            results.samples[name] = {lock: [{"ns": 7, "bytes_per_monitor": 90}] for lock in locks}
        results.samples["contended-2-short"]["lightweight"][0]["cpu_ns"] = 9
        results.fairness = {"contended-2-short": {"lightweight": {"longest_wait_ns": 4e6, "turns_0": 70}}}
        save(results, self.saved)
        redraw(load(self.saved), self.page)
        text = self.page.read_text(encoding="utf-8")
        self.assertRegex(text, r"(?s)^before\n.*\| uncontended \| floor \| 1\.00x .*\nafter\n$")
        self.assertNotIn("stale", text)
        self.assertNotIn("Contention", text)
        self.assertIn("Contention", [table.title for table in all_tables(results)])
        self.assertIn("uncontended / floor", ElementTree.parse(self.page.with_suffix(".svg")).getroot().itertext())

    def test_a_partial_run_does_not_replace_the_page(self) -> None:
        with self.assertRaisesRegex(BenchError, "lacks some of: uncontended, quiet"):
            redraw(timed("uncontended", lightweight=[1]), self.page)

    def test_another_version_is_refused(self) -> None:
        self.saved.write_text('{"version": 2}', encoding="utf-8")
        with self.assertRaisesRegex(BenchError, "has version 2"):
            load(self.saved)


if __name__ == "__main__":
    unittest.main()
