"""Times the workloads in interleaved rounds."""

from __future__ import annotations

import json
import random
from contextlib import ExitStack, closing
from dataclasses import dataclass

from catalogue import HOTSPOTS, MODES, SUBJECT, WORKLOADS, Workload
from hotspot import Jdk, Jvm
from results import Results, Sample
from tools import build, progress, run

HANG_SECONDS = 60
COUNTERS = ("ns", "cpu_ns", "longest_wait_ns", "bytes_per_monitor")

# The program, and the lock's name there, where they are not lock-bench and the same name.
NATIVE_NAMES = {
    **dict.fromkeys(MODES, ("lock-bench", "fastlock")),
    "shared": ("lock-bench-shared", "fastlock"),
    "c-shared": ("lock-bench-shared", "c"),
}


@dataclass(frozen=True)
class Effort:
    rounds: int
    seconds: float  # Of one run of a workload with threads.

    @property
    def one_thread_seconds(self) -> float:
        return self.seconds / 2

    def fairness_seconds(self, threads: int) -> float:
        """Long enough for the kernel to give each thread several time slices."""
        return self.seconds * (2 + threads / 6)


class Programs:
    """Runs one workload on one lock, in whichever program has that lock."""

    def __init__(self, jvms: dict[str, Jvm]) -> None:
        self.jvms = jvms
        self.folder = build("native", ["lock-bench", "lock-bench-shared"])
        trial_steps = 1000
        trials = [self.request("calibration", "none", 0.01, 1, trial_steps)["ns"] for _ in range(5)]
        self.steps_per_ns = trial_steps / min(trials)

    def measure(self, program: str, workload: Workload, lock: str, seconds: float) -> Sample:
        return self.request(program, lock, seconds, workload.count, round(workload.section_ns * self.steps_per_ns))

    def request(self, program: str, lock: str, seconds: float, count: int, steps: int) -> Sample:
        parameters = [str(seconds), str(count), str(steps)]
        timeout = HANG_SECONDS + 3 * seconds
        if lock in self.jvms:
            return self.jvms[lock].measure([program, *parameters], timeout)
        binary, name = NATIVE_NAMES.get(lock, ("lock-bench", lock))
        command = [str(self.folder / binary), program, name, *parameters, "--benchmark_format=json"]
        output = run(*command, environment={"FASTLOCK_MODE": lock if lock in MODES else SUBJECT}, timeout=timeout)
        (report,) = json.loads(output)["benchmarks"]
        counters = {key: value for key, value in report.items() if key in COUNTERS or key.startswith("turns_")}
        # Otherwise a busy moment during calibration would shorten every critical section of the run.
        return counters or {"ns": report["cpu_time" if program == "calibration" else "real_time"]}


def time_workloads(plan: dict[str, list[str]], effort: Effort, jdks: dict[str, Jdk], results: Results) -> None:
    with ExitStack() as cleanup:
        needed = [name for name in HOTSPOTS if any(name in locks for locks in plan.values())]
        programs = Programs({name: cleanup.enter_context(closing(Jvm(name, jdks[name]))) for name in needed})
        results.samples = {name: {lock: [] for lock in locks} for name, locks in plan.items()}

        order = random.Random(0)
        for number in range(1, effort.rounds + 1):
            progress(f"Round {number} of {effort.rounds}")
            for name, locks in plan.items():
                workload = WORKLOADS[name]
                seconds = effort.seconds if workload.threaded else effort.one_thread_seconds
                for lock in order.sample(locks, len(locks)):
                    results.samples[name][lock].append(programs.measure(workload.program, workload, lock, seconds))

        for name, locks in plan.items():
            workload = WORKLOADS[name]
            if workload.contended:
                progress(f"Waits and shares: {name}")
                seconds = effort.fairness_seconds(workload.count)
                results.fairness[name] = {lock: programs.measure("fairness", workload, lock, seconds) for lock in locks}
