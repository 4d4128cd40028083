"""What is measured, on which locks, and against which targets."""

from __future__ import annotations

from dataclasses import dataclass

SUBJECT = "lightweight"
MODES = (SUBJECT, "legacy", "heavy")
INTERFACES = ("c", "shared", "c-shared")
PLAIN_MUTEXES = ("mutex", "nsync", "absl")
HOTSPOTS = ("hotspot17", "hotspot25")
CONDITION_VARIABLES = ("condvar", "condvar-late")
LOCK_PEERS = (*PLAIN_MUTEXES, "recursive_mutex", *HOTSPOTS)
PEERS = (*LOCK_PEERS, *CONDITION_VARIABLES, "boost-fiber")
SKETCH = "plain-unlock"
LOCKS = (*MODES, *INTERFACES, "floor", SKETCH, *PEERS)

MAX_BYTES_PER_MONITOR = 192


@dataclass(frozen=True)
class Workload:
    name: str  # In the results.
    row: str  # For --only.
    title: str
    program: str  # Its name in lock-bench and MonitorBench.
    locks: tuple[str, ...]
    count: int = 1  # Of threads, objects or waiters.
    section_ns: int = 0
    threaded: bool = False

    @property
    def contended(self) -> bool:
        return self.program == "contended"


@dataclass(frozen=True)
class Comparison:
    """The time of `lock` in `workload`, over that of the fastest of `against` in `base_workload` or the same one."""

    workload: str
    against: tuple[str, ...]
    target: float | None
    lock: str = SUBJECT
    base_workload: str | None = None
    throughput: bool = False  # The ratio is inverted, and the target is a minimum.


def contention(threads: int, section_ns: int) -> Workload:
    name = f"contended-{threads}-{'1us' if section_ns else 'short'}"
    title = f"{threads} threads, {'1 µs' if section_ns else 'short'}"
    return Workload(name, name, title, "contended", (*MODES, SKETCH, *LOCK_PEERS), threads, section_ns, threaded=True)


_WAITING = (*MODES, *CONDITION_VARIABLES, "nsync", "absl", *HOTSPOTS)
_ON_FIBERS = (SUBJECT, "boost-fiber")
_RECURSIVE_PEERS = ("recursive_mutex", *HOTSPOTS)
_CONTENDED = [contention(threads, section_ns) for section_ns in (0, 1000) for threads in (2, 8, 64)]

WORKLOADS = {
    workload.name: workload
    for workload in (
        Workload(
            "uncontended",
            "uncontended",
            "uncontended",
            "uncontended",
            (*MODES, *INTERFACES, "floor", SKETCH, *LOCK_PEERS),
        ),
        Workload("quiet", "quiet", "quiet after contention", "quiet", (*MODES, *LOCK_PEERS)),
        Workload("reentry", "reentry", "re-entry", "reentry", (*MODES, *_RECURSIVE_PEERS)),
        Workload("million", "million", "a million objects", "scattered", (*MODES, "floor", *LOCK_PEERS), 1_000_000),
        *_CONTENDED,
        Workload("ping-pong", "ping-pong", "ping-pong", "ping-pong", _WAITING, threaded=True),
        Workload("notify-all", "notify-all", "notify_all, 64 waiters", "notify-all", _WAITING, 64, threaded=True),
        Workload("held-100k", "held", "100,000 held", "held", MODES, 100_000),
        Workload("held-1m", "held", "1,000,000 held", "held", MODES, 1_000_000),
        Workload("inflated-1", "inflated", "4,096 inflated, 1 thread", "inflated", (SUBJECT,), 1, threaded=True),
        Workload("inflated-64", "inflated", "4,096 inflated, 64 threads", "inflated", (SUBJECT,), 64, threaded=True),
        Workload("fiber-switch", "fibers", "fiber switch", "fiber-switch", (SUBJECT,)),
        Workload("fibers", "fibers", "64 fibers", "fibers", _ON_FIBERS, 64, threaded=True),
        Workload("fibers-holding", "fibers", "64 fibers, holder yields", "fibers", _ON_FIBERS, 64, 1000, threaded=True),
    )
}

COMPARISONS = (
    Comparison("uncontended", ("floor",), 1.1),
    Comparison("uncontended", PLAIN_MUTEXES, 1.05),
    Comparison("uncontended", ("recursive_mutex",), 0.9),
    Comparison("uncontended", HOTSPOTS, 0.9),
    *(Comparison("uncontended", (SUBJECT,), 1.15 if each == "c" else None, lock=each) for each in INTERFACES),
    Comparison("quiet", (SUBJECT,), 1.1, base_workload="uncontended"),
    Comparison("reentry", _RECURSIVE_PEERS, 1.0),
    Comparison("million", LOCK_PEERS, 0.9),
    *(Comparison(each.name, LOCK_PEERS, 1.0 if each.section_ns else 1.5, throughput=True) for each in _CONTENDED),
    Comparison("ping-pong", CONDITION_VARIABLES, 1.0),
    Comparison("notify-all", CONDITION_VARIABLES, 0.9),
    Comparison("held-1m", (SUBJECT,), 3.0, base_workload="held-100k"),
    Comparison("inflated-64", (SUBJECT,), None, base_workload="inflated-1"),
    Comparison("fibers", ("boost-fiber",), 0.5),
    Comparison("fibers-holding", ("boost-fiber",), None),
    *(
        Comparison(name, (SUBJECT,), None, lock=SKETCH)
        for name in ("uncontended", "contended-8-short", "contended-8-1us")
    ),
)

ROWS = (*dict.fromkeys(workload.row for workload in WORKLOADS.values()), "instructions", "explorer")
ROW_GROUPS = {
    "contended": tuple(each.row for each in _CONTENDED),
    "locks": tuple(row for row in ROWS if row != "explorer"),
}


def plan(rows: list[str], locks: list[str]) -> dict[str, list[str]]:
    """The locks to run in each workload: those chosen, and whatever the chosen rows are compared with."""
    chosen = {
        name: [lock for lock in workload.locks if lock == SUBJECT or lock in locks]
        for name, workload in WORKLOADS.items()
        if workload.row in rows
    }
    for comparison in COMPARISONS:
        if comparison.workload in chosen and comparison.base_workload:
            chosen.setdefault(comparison.base_workload, list(comparison.against))
    return chosen
