"""Describes the machine and the software of a run."""

from __future__ import annotations

import os
import platform
import re
from contextlib import suppress
from pathlib import Path

from tools import BenchError, run

PACKAGES = {"Google Benchmark": "libbenchmark-dev", "nsync": "libnsync-dev", "Abseil": "libabsl-dev"}


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo").read_text(encoding="utf-8")
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", cpuinfo, re.MULTILINE))
    parts = [fields.get("model name", platform.machine())]
    parts += [f"{name} {fields[name]}" for name in ("cpu family", "model", "CPU part", "uarch") if name in fields]
    parts += [f"{len(os.sched_getaffinity(0))} CPUs"]
    if "hypervisor" in fields.get("flags", "").split():
        parts += ["in a virtual machine"]
    return ", ".join(parts)


def describe() -> dict[str, str]:
    kernel = ".".join(platform.release().split(".")[:2])
    setup = {"processor": processor(), "system": f"Linux {kernel}, {' '.join(platform.libc_ver())}"}
    commands = {
        "compiler": [*os.environ.get("CXX", "c++").split(), "--version"],
        **{name: ["dpkg-query", "-Wf", "${source:Upstream-Version}", package] for name, package in PACKAGES.items()},
        "commit": ["git", "describe", "--always", "--dirty"],
    }
    for name, command in commands.items():
        with suppress(BenchError):  # Not every machine has dpkg, nor every copy a history.
            setup[name] = run(*command).partition("\n")[0]
    return setup
