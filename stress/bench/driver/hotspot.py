"""Finds the JDKs, and runs MonitorBench on them."""

from __future__ import annotations

import json
import re
import select
import subprocess
from dataclasses import dataclass
from pathlib import Path

from results import Sample
from tools import BUILD, ROOT, BenchError, run

FLAGS = (
    # Every lock in the source is taken.
    "-XX:-EliminateLocks",
    "-XX:-EliminateNestedLocks",
    "-XX:-DoEscapeAnalysis",
    # Only the optimising compiler, and it is done before the code goes on.
    "-XX:-TieredCompilation",
    "-Xbatch",
    # No collector: it would add pauses, and lay the million objects out in the order of their visits.
    "-XX:+UnlockExperimentalVMOptions",
    "-XX:+UseEpsilonGC",
    "-Xmx2g",
    "-Xlog:disable",
)


@dataclass(frozen=True)
class Jdk:
    home: Path
    version: str


def find_jdks() -> dict[str, Jdk]:
    """By the name of the peer, such as hotspot17."""
    found: dict[str, Jdk] = {}
    for release in sorted(Path("/usr/lib/jvm").glob("*/release")):
        version = re.search(r'^JAVA_VERSION="((\d+)[^"]*)"', release.read_text(encoding="utf-8"), re.MULTILINE)
        if version and (release.parent / "bin" / "javac").exists():
            found.setdefault(f"hotspot{version[2]}", Jdk(release.parent, version[1]))
    return found


class Jvm:
    """One process for the whole run. It is idle between requests."""

    def __init__(self, name: str, jdk: Jdk) -> None:
        self.name = name
        source = ROOT / "stress" / "bench" / "MonitorBench.java"
        classes = BUILD / name
        compiled = classes / "MonitorBench.class"
        if not compiled.exists() or compiled.stat().st_mtime < source.stat().st_mtime:
            run(jdk.home / "bin" / "javac", "-d", classes, source)
        command = [str(jdk.home / "bin" / "java"), *FLAGS, "-cp", str(classes), "MonitorBench"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def measure(self, request: list[str], timeout: float) -> Sample:
        assert self.process.stdin and self.process.stdout
        print(*request, file=self.process.stdin, flush=True)
        ready, _, _ = select.select([self.process.stdout], [], [], timeout)
        answer = self.process.stdout.readline() if ready else f"nothing in {timeout:.0f} s"
        if not answer.startswith("{"):
            raise BenchError(f"{self.name} gave no result for '{' '.join(request)}': {answer.strip() or 'it ended'}")
        sample: Sample = json.loads(answer)
        return sample

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
