"""Runs tests of the matrix, and decides whether an ending is a catch."""

from __future__ import annotations

import enum
import math
import os
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

METHODS = ("conformance", "stress", "explore")
WATCHDOG = "This test has nearly reached its time limit."


@dataclass(frozen=True)
class Test:
    target: str
    mode: str
    case: str
    method: str
    command: tuple[str, ...]
    environment: tuple[str, ...]
    must_fail: bool = False  # A control in the explorer.

    @property
    def name(self) -> str:
        return f"{self.target}.{self.mode}.{self.case}"


class Verdict(enum.Enum):
    PASSED = "passed"
    FAILED = "failed"
    HUNG = "hung"
    UNCLEAR = "inconclusive"  # Neither a pass nor a catch.


@dataclass(frozen=True)
class Ending:
    verdict: Verdict
    seconds: float
    output: str

    @property
    def is_catch(self) -> bool:
        return self.verdict in (Verdict.FAILED, Verdict.HUNG)


def read_test(entry: dict[str, Any]) -> Test:
    """From an entry of `ctest --show-only=json-v1`."""
    properties = {item["name"]: item["value"] for item in entry["properties"]}
    target, mode, case = entry["name"].split(".", 2)
    method = next((label for label in properties["LABELS"] if label in METHODS), "conformance")
    command, environment = tuple(entry["command"]), tuple(properties["ENVIRONMENT"])
    return Test(target, mode, case, method, command, environment, "PASS_REGULAR_EXPRESSION" in properties)


def judge(method: str, status: int | None, output: str) -> Verdict:
    """The status is that of src/runner/run/verdict.sh, with which a test's command starts, or None after a time-out."""
    if status is None:
        # The explorer reports a hang itself, and a scenario may only be waiting for its actors to overlap.
        return Verdict.HUNG if method == "conformance" or WATCHDOG in output else Verdict.UNCLEAR
    if status == 0:
        return Verdict.PASSED
    # A test that did not run, an inconclusive one, or a kill from outside, as for lack of memory.
    killed = status in (-signal.SIGKILL, 128 + signal.SIGKILL)
    if status in (2, 3) or killed or (method == "explore" and status != 1):
        return Verdict.UNCLEAR
    return Verdict.FAILED


def run_test(test: Test, seconds: float) -> Ending:
    limit = math.ceil(seconds)
    environment = os.environ | dict(item.split("=", 1) for item in test.environment)
    environment["FASTLOCK_TEST_TIMEOUT"] = str(limit - 1)
    start = time.monotonic()
    with subprocess.Popen(
        test.command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        start_new_session=True,
    ) as child:
        try:
            child.communicate(timeout=limit)
            status = child.returncode
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
        output = child.communicate()[0]
    return Ending(judge(test.method, status, output), time.monotonic() - start, output)
