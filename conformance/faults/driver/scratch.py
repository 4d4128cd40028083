"""A copy of the checkout, in which faults are planted and built."""

from __future__ import annotations

import hashlib
import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from patches import Fault, FaultError
from trials import Test, read_test


def run(what: str, *command: str | Path, folder: Path, text: str = "") -> str:
    done = subprocess.run(command, cwd=folder, input=text, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise FaultError(f"{what}:\n{(done.stdout + done.stderr)[-4000:]}")
    return done.stdout


class Scratch:
    def __init__(self, checkout: Path, folder: Path) -> None:
        self.root = folder
        listing = ("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        for name in run("cannot list the checkout", *listing, folder=checkout).split("\0"):
            if (checkout / name).is_file():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(checkout / name, folder / name)
        # Otherwise `git apply` would work in any repository that holds the folder.
        run("cannot make a repository", "git", "init", "--quiet", folder=folder)

    def configure(self, targets: list[str], tools: Path) -> None:
        options = (f"-DFASTLOCK_TARGETS={';'.join(targets)}", f"-DFASTLOCK_TOOLS={tools}")
        run("the copy cannot be configured", "cmake", "-B", "build", "-G", "Ninja", *options, folder=self.root)

    def build(self, what: str) -> None:
        run(f"{what} does not build", "cmake", "--build", "build", "--target", "matrix", folder=self.root)

    @contextmanager
    def planted(self, fault: Fault) -> Iterator[None]:
        run(f"{fault.name} does not apply", "git", "apply", folder=self.root, text=fault.diff)
        try:
            yield
        finally:
            run(f"{fault.name} cannot be undone", "git", "apply", "--reverse", folder=self.root, text=fault.diff)

    def tests(self) -> list[Test]:
        listing = run("cannot list the tests", "ctest", "--test-dir", "build", "--show-only=json-v1", folder=self.root)
        return [read_test(entry) for entry in json.loads(listing)["tests"]]

    def digests(self) -> dict[str, bytes]:
        """Of each target's programs, to tell whether a patch reached them."""
        found = {}
        for target in json.loads((self.root / "build" / "matrix.json").read_text(encoding="utf-8"))["targets"]:
            if target["configured"]:
                digest = hashlib.sha256()
                for program in sorted((self.root / "build" / target["directory"] / "bin").iterdir()):
                    digest.update(program.read_bytes())
                found[target["name"]] = digest.digest()
        return found
