#!/usr/bin/env -S python3 -B
"""What ci/faults counts as a catch, and how it reads and reports faults."""

import tempfile
import unittest
from contextlib import contextmanager
from pathlib import Path

import trials
from faults import ROOT, report
from patches import FaultError, read_faults
from scratch import Scratch
from trials import Verdict, run_test

DIFF = "--- a/LICENSE\n+++ b/LICENSE\n@@ -1 +1 @@\n-no such line\n+another\n"


def shell(method, script, target="x86_64"):
    command = ("sh", str(ROOT / "src/runner/run/verdict.sh"), "run", "PASSED", "sh", "-c", script)
    return trials.Test(target, "heavy", "Some.Case", method, command, ("FASTLOCK_MODE=heavy",))


@contextmanager
def tree_with(name, text):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / name
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(text.encode())
        yield Path(folder)


def fault_from(data):
    with tree_with("some.patch", data) as folder:
        return read_faults(folder, [])[0]


class Catches(unittest.TestCase):
    def test_only_a_failure_is_a_catch(self):
        for method, script, verdict in [
            ("conformance", 'test "$FASTLOCK_MODE" = heavy && echo PASSED', Verdict.PASSED),
            ("conformance", "exit 0", Verdict.UNCLEAR),
            ("conformance", "echo PASSED; exit 1", Verdict.FAILED),
            ("conformance", "exit 1", Verdict.FAILED),
            ("conformance", "exit 2", Verdict.UNCLEAR),
            ("stress", "kill -TERM $$", Verdict.FAILED),
            ("stress", "kill -KILL $$", Verdict.UNCLEAR),
            ("stress", "exit 3", Verdict.UNCLEAR),
            ("explore", "exit 1", Verdict.FAILED),
            ("explore", "exit 2", Verdict.UNCLEAR),
            ("explore", "exit 3", Verdict.UNCLEAR),
            ("explore", "kill -TERM $$", Verdict.UNCLEAR),
        ]:
            self.assertEqual(run_test(shell(method, script), 60).verdict, verdict, (method, script))

    def test_a_hang_ends_with_its_children(self):
        self.assertEqual(run_test(shell("conformance", "tail -f /dev/null & wait"), 1).verdict, Verdict.HUNG)

    def test_a_slow_scenario_has_hung_only_if_its_watchdog_says_so(self):
        self.assertEqual(trials.judge("stress", None, ""), Verdict.UNCLEAR)
        self.assertEqual(trials.judge("stress", None, trials.WATCHDOG), Verdict.HUNG)
        self.assertIn(trials.WATCHDOG, (ROOT / "conformance/support/watchdog.cpp").read_text())

    def test_a_survivor_fails_the_run(self):
        nothing = {method: {} for method in trials.METHODS}
        caught = nothing | {"explore": {"riscv64": shell("explore", "", "riscv64")}}
        text, status = report({"one": caught, "two": nothing}, ["x86_64", "riscv64"], {}, set())
        self.assertRegex(text, r"one +\| - +\| - +\| riscv64 +\| - +\| Some.Case +\|\n\| two .* SURVIVED")
        self.assertEqual((text.splitlines()[-1], status), ("caught 1 of 2", 1))
        self.assertEqual(report({"one": caught}, ["riscv64"], {}, set())[1], 0)

    def test_a_missing_barrier_must_be_blamed_on_its_patch(self):
        diff = "--- a/x/l.cpp\n+++ b/x/l.cpp\n@@ -7,3 +7,3 @@\n a\n-b\n+c\n d\n"
        fault = fault_from("Source: x\nMode: heavy\nKind: Missing barrier\n" + diff)
        self.assertTrue(fault.is_missing_barrier)
        with tree_with("x/l.cpp", "\n" * 6 + "a\nc\nd\n") as root:
            self.assertEqual(fault.patched_places(root), {"l.cpp:8"})
            self.assertTrue(fault.is_blamed_by("FAILED\nCause: in f (w.hpp:1)\n  called from g (l.cpp:8)\n", root))
            self.assertFalse(fault.is_blamed_by("Cause: in f (l.cpp:80) and (all.cpp:8)\nLater: g (l.cpp:8)\n", root))
        caught = {"one": {method: {"a": shell("explore", "")} for method in trials.METHODS}}
        text, status = report(caught, ["a", "b"], {"one": {"a": True, "b": False}}, {"one"})
        self.assertEqual((status, "for 0 of 1 missing barriers" in text), (1, True))
        self.assertEqual(report(caught, ["a"], {"one": {"a": False}}, set())[1], 0)
        self.assertEqual(report(caught, ["a"], {"one": {"a": True}}, {"one"})[1], 0)


class Patches(unittest.TestCase):
    def test_a_patched_line_is_found_where_the_code_has_moved(self):
        fault = fault_from("Source: x\nMode: heavy\n--- a/l.cpp\n+++ b/l.cpp\n@@ -7,2 +7,2 @@\n a\n-b\n+c\n")
        with tree_with("l.cpp", "a\nc\n" + "\n" * 7 + "a\nc\n") as root:
            self.assertEqual(fault.patched_places(root), {"l.cpp:11"})

    def test_a_patched_instruction_has_the_line_of_its_asm_statement(self):
        fault = fault_from('Source: x\nMode: heavy\n--- a/l.cpp\n+++ b/l.cpp\n@@ -5 +5 @@\n-  "stlr"\n+  "str"\n')
        with tree_with("l.cpp", 'f();\nasm volatile(\n  "ldr"\n  // Why.\n  "str"\n);\n') as root:
            self.assertEqual(fault.patched_places(root), {"l.cpp:2"})

    def test_a_file_from_another_editor_reads_the_same(self):
        clean = fault_from("Source: a bug\nMode: heavy\n\n" + DIFF)
        self.assertEqual(
            fault_from(("\ufeffSOURCE : a bug\n mode:Heavy \n\n" + DIFF + "\n").replace("\n", "\r\n")), clean
        )

    def test_errors_name_their_cause(self):
        for text, cause in [
            ("Mode: heavy\n" + DIFF, "Source"),
            ("Source: x\nMode: y\n" + DIFF, "Mode"),
            ("", "no diff"),
        ]:
            with self.assertRaisesRegex(FaultError, cause):
                fault_from(text)

    def test_a_stale_patch_is_an_error(self):
        with tempfile.TemporaryDirectory() as folder, self.assertRaisesRegex(FaultError, "some does not apply"):
            Scratch(ROOT, Path(folder)).planted(fault_from("Source: x\nMode: heavy\n" + DIFF)).__enter__()


if __name__ == "__main__":
    unittest.main()
