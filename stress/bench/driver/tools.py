"""Runs other programs, and turns their failures into messages."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build" / "bench"


class BenchError(Exception):
    """Ends the run with its message and status 2."""


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*command: str | Path, environment: dict[str, str] | None = None, timeout: float | None = None) -> str:
    """Returns what the command printed. It sees no FASTLOCK_ variable but those given."""
    settings = environment or {}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("FASTLOCK_")}
    repeat = shlex.join([*(f"{name}={value}" for name, value in settings.items()), *map(str, command)])
    try:
        done = subprocess.run(
            command, cwd=ROOT, env=inherited | settings, capture_output=True, text=True, timeout=timeout, check=False
        )
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise BenchError(f"no result after {timeout:.0f} s\nrepeat: {repeat}") from error
    if done.returncode != 0:
        output = (done.stdout + done.stderr).rstrip()
        raise BenchError(f"{command[0]} ended with status {done.returncode}\n{output}\nrepeat: {repeat}")
    return done.stdout


def build(tree: str, targets: list[str], *options: str) -> Path:
    """Builds targets of stress/bench in a folder under build/bench, and returns that folder."""
    folder = BUILD / tree
    progress(f"Building {folder.relative_to(ROOT)}")
    if not (folder / "build.ninja").exists():
        run("cmake", "-S", ROOT / "stress" / "bench", "-B", folder, "-G", "Ninja", *options)
    run("cmake", "--build", folder, "--target", *targets)
    return folder
