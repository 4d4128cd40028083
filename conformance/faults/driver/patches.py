"""Reads the faults: each is a patch in conformance/faults/, with a short header."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

MODES = ("lightweight", "legacy", "heavy")


class FaultError(Exception):
    """Ends the run with its message and status 2."""


@dataclass(frozen=True)
class Fault:
    name: str
    mode: str
    diff: str
    is_missing_barrier: bool = False

    @property
    def changes_a_header(self) -> bool:
        return re.search(r"^\+\+\+ \S+\.hpp$", self.diff, re.MULTILINE) is not None

    @property
    def patched_places(self) -> set[str]:
        """As a trace names them: each line that it adds or changes."""
        places: set[str] = set()
        name, number = "", 0
        for line in self.diff.splitlines():
            if line.startswith("+++ "):
                name = line.rsplit("/", 1)[-1]
            elif hunk := re.match(r"@@ \S+ \+(\d+)", line):
                number = int(hunk[1])
            elif line.startswith("+"):
                places.add(f"{name}:{number}")
                number += 1
            elif not line.startswith(("-", "\\")):
                number += 1
        return places

    def is_blamed_by(self, report: str) -> bool:
        """Whether the first cause in the explorer's report names a patched line."""
        cause = re.search(r"^Cause:.*(\n .*)*", report, re.MULTILINE)
        return cause is not None and not self.patched_places.isdisjoint(re.findall(r"\(([\w.]+:\d+)\)", cause[0]))


def read_fault(path: Path) -> Fault:
    text = path.read_text(encoding="utf-8-sig")
    start = re.search(r"^--- ", text, re.MULTILINE)
    if start is None:
        raise FaultError(f"{path.name} has no diff")
    lines = re.findall(r"^[ \t]*(\w+)[ \t]*:[ \t]*(\S.*?)[ \t]*$", text[: start.start()], re.MULTILINE)
    fields = {key.lower(): value for key, value in lines}
    if "source" not in fields:
        raise FaultError(f"{path.name} needs a line 'Source:' that cites the public bug")
    mode = fields.get("mode", "").lower()
    if mode not in MODES:
        raise FaultError(f"{path.name} needs a line 'Mode:' with one of: {', '.join(MODES)}")
    kind = fields.get("kind", "").lower()
    if kind not in ("", "missing barrier"):
        raise FaultError(f"{path.name} has an unknown 'Kind:'. The only one is 'missing barrier'")
    return Fault(path.stem, mode, text[start.start() :].rstrip("\n") + "\n", kind != "")


def read_faults(folder: Path, names: list[str]) -> list[Fault]:
    """The named faults, or else all of them."""
    known = {path.stem: path for path in sorted(folder.glob("*.patch"))}
    for name in names:
        if name not in known:
            raise FaultError(f"unknown fault '{name}'. The faults are: {' '.join(known)}")
    if not known:
        raise FaultError(f"there is no patch in {folder}")
    return [read_fault(path) for name, path in known.items() if not names or name in names]
