"""Counts the instructions that each fast path executes, from QEMU's trace of native/probe.cpp."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from results import Counts
from tools import ROOT, BenchError, build, run


@dataclass(frozen=True)
class Patterns:
    """They match the start of an instruction as objdump prints it. A load-reserved and its store are one atomic."""

    atomic: str  # A read-modify-write or a fence.
    load: str


PATTERNS = {
    "x86_64": Patterns(
        atomic=r"lock |xchg.*\(|[lms]fence",
        # Any memory operand, but for an address that is only computed and for the destination of a move.
        load=r"pop|(?!lea|(\w+ )*nop|v?mov\w* (\$\w+|%\w+),(?!%\w+$)).*(\(|%[fg]s:)",
    ),
    "aarch64": Patterns(
        atomic=r"cas|swp|stl?x[rp]|(ld|st)(add|clr|eor|set|[su]max|[su]min)|dmb|dsb",
        load=r"ld|cas|swp",
    ),
    "riscv64": Patterns(atomic=r"amo|sc\.|fence", load=r"f?l[bhwd]u? |lr\.|amo"),
}


def count(cpu: str, instructions: list[str]) -> Counts:
    patterns = PATTERNS[cpu]
    return Counts(
        instructions=len(instructions),
        atomics=sum(bool(re.match(patterns.atomic, each)) for each in instructions),
        loads=sum(bool(re.match(patterns.load, each)) for each in instructions),
    )


def steps_in(trace: str) -> list[list[int]]:
    """The addresses executed between each call in call_probe() and its return, callees included."""
    steps: list[list[int]] = []
    inside = False
    for address, symbol in re.findall(r"^Trace .*?\[\w+/(\w+)/.*?\] ?(.*)$", trace, re.MULTILINE):
        if symbol == "call_probe":
            inside = False
        elif not inside and symbol.startswith("probe_"):
            inside = True
            steps.append([])
        if inside:
            steps[-1].append(int(address, 16))
    return steps


def disassemble(cpu: str, program: str, addresses: list[int]) -> dict[int, str]:
    longest_instruction = 16
    span = [f"--start-address={min(addresses)}", f"--stop-address={max(addresses) + longest_instruction}"]
    listing = run(f"{cpu}-linux-gnu-objdump", "-d", "--no-show-raw-insn", *span, program)
    lines = re.findall(r"^ *([0-9a-f]+):\t(.*?)(?:\s+# .*)?$", listing, re.MULTILINE)
    return {int(address, 16): " ".join(text.split()) for address, text in lines}


@cache  # Targets may share a CPU.
def build_probe(cpu: str) -> Path:
    return build(f"probe-{cpu}", ["probe"], "--toolchain", str(ROOT / "toolchains" / f"{cpu}.cmake"))


def count_target(cpu: str, qemu_cpu: str) -> dict[str, Counts]:
    if cpu not in PATTERNS:
        raise BenchError(f"stress/bench/driver/instructions.py has no patterns for {cpu}")
    folder = build_probe(cpu)
    program, log, qemu = str(folder / "probe"), folder / "trace.log", f"qemu-{cpu}"
    one_by_one = "-one-insn-per-tb" if "-one-insn-per-tb" in run(qemu, "-h") else "-singlestep"
    model = [] if qemu_cpu == "-" else ["-cpu", qemu_cpu]
    names = run(qemu, *model, one_by_one, "-d", "exec,nochain", "-D", log, program, timeout=60).splitlines()
    steps = steps_in(log.read_text(encoding="utf-8"))
    if len(steps) != len(names):
        raise BenchError(f"{log} shows {len(steps)} steps, and the probe ran {len(names)}")
    code = disassemble(cpu, program, [address for step in steps for address in step])
    # The last instruction is the probe's own return.
    return {name: count(cpu, [code[address] for address in step[:-1]]) for name, step in zip(names, steps)}


def count_all_targets() -> dict[str, dict[str, Counts]]:
    """For each target with a hand-written fast path."""
    lines = (ROOT / "toolchains" / "targets.txt").read_text(encoding="utf-8").splitlines()
    targets = [line.split() for line in lines if line.strip() and not line.lstrip().startswith("#")]
    return {name: count_target(cpu, qemu_cpu) for name, cpu, port, _, _, qemu_cpu, *_ in targets if port != "portable"}
