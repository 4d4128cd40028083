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

    def patched_places(self, root: Path) -> set[str]:
        """As a trace names them: each line that it adds or changes, in the tree that it has been applied to."""
        places: set[str] = set()
        for name, hunks in re.findall(r"^\+\+\+ b/(\S+).*\n((?:(?!--- ).*\n)*)", self.diff, re.MULTILINE):
            source = (root / name).read_text(encoding="utf-8").splitlines()
            for stated, body in re.findall(r"^@@ \S+ \+(\d+).*\n((?:[-+ \\].*\n|\n)*)", hunks, re.MULTILINE):
                lines = [line for line in body.splitlines() if not line.startswith(("-", "\\"))]
                first = where_applied(source, [line[1:] for line in lines], int(stated) - 1)
                added = [first + i for i, line in enumerate(lines) if line.startswith("+")]
                places |= {f"{Path(name).name}:{line_in_debug_information(source, index)}" for index in added}
        return places

    def is_blamed_by(self, report: str, root: Path) -> bool:
        """Whether the first cause in the explorer's report names a patched line."""
        cause = re.search(r"^Cause:.*(\n .*)*", report, re.MULTILINE)
        named = re.findall(r"\(([\w.]+:\d+)\)", cause[0]) if cause else []
        return not self.patched_places(root).isdisjoint(named)


def where_applied(source: list[str], hunk: list[str], stated: int) -> int:
    """The code may have moved since the patch was made. Git then takes the nearest match."""
    matches = [index for index in range(len(source)) if source[index : index + len(hunk)] == hunk]
    return min(matches, key=lambda index: abs(index - stated))


def line_in_debug_information(source: list[str], index: int) -> int:
    """GCC gives every instruction of an asm statement the line on which that statement begins."""
    first = index
    while first > 0 and source[first].lstrip().startswith(('"', "//")):
        first -= 1
    return (first if source[first].lstrip().startswith("asm") else index) + 1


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
