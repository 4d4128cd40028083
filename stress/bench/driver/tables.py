"""The tables of a run."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import median

from catalogue import LOCKS, MAX_BYTES_PER_MONITOR, PEERS, SUBJECT, WORKLOADS
from layout import Table, number
from ratios import all_ratios, meets, winning_peers
from results import Counts, Results

VERDICTS = {True: "met", False: "MISSED", None: ""}


def bound(target: float | None, higher_is_better: bool, unit: str) -> str:
    return "" if target is None else f"{'≥' if higher_is_better else '≤'} {target:,g}{unit}"


def counted_rows(results: Results) -> Iterator[list[str]]:
    """The targets that are counts of instructions. Each shows the worst case over every architecture."""
    steps = [step for target in results.instructions.values() for step in target.items()]
    if not steps:
        return
    atomics = max(counts["atomics"] for name, counts in steps if name in ("re-entry", "inner unlock"))
    yield ["re-entry: atomics", "", str(atomics), "", "0", VERDICTS[atomics == 0]]
    hashes = [counts for name, counts in steps if name.startswith("hash")]
    one_load = all(counts["loads"] == 1 and counts["atomics"] == 0 for counts in hashes)
    yield ["identity hash: loads", "", str(max(counts["loads"] for counts in hashes)), "", "1", VERDICTS[one_load]]


def target_rows(results: Results) -> Iterator[list[str]]:
    for ratio in all_ratios(results):
        target = bound(ratio.comparison.target, ratio.comparison.throughput, "x")
        spread = f"{ratio.lowest:.2f}-{ratio.highest:.2f}"
        yield [ratio.title, ratio.against, f"{ratio.value:.2f}x", spread, target, VERDICTS[ratio.met]]
    for name, workload in WORKLOADS.items():
        if workload.program == "held" and (sizes := results.series(name, SUBJECT, "bytes_per_monitor")):
            size, spread = median(sizes), f"{min(sizes):.0f}-{max(sizes):.0f}"
            target, met = bound(MAX_BYTES_PER_MONITOR, False, ""), size <= MAX_BYTES_PER_MONITOR
            yield [f"{workload.title}: bytes a monitor", "", f"{size:.0f}", spread, target, VERDICTS[met]]
    yield from counted_rows(results)
    for row in results.explorer:
        unit = row["unit"] if row["unit"] in ("", "x") else f" {row['unit']}"
        target = bound(row["target"], row["higher_is_better"], "")
        verdict = VERDICTS[meets(row["value"], row["target"], row["higher_is_better"])]
        yield [f"explorer: {row['name']}", "", number(row["value"]) + unit, "", target, verdict]


def targets_table(results: Results) -> Table:
    note = f"A ratio is {SUBJECT}'s time over the other's, unless the row names throughput or another interface."
    return Table("Targets", note, ["row", "against", "result", "spread", "target", ""], list(target_rows(results)))


def wins_table(results: Results) -> Table:
    contested = [name for name, locks in results.samples.items() if locks.keys() & PEERS]
    rows = [
        [WORKLOADS[name].title, ", ".join(f"{peer} {share:.2f}x" for peer, share in winners.items())]
        for name in contested
        if (winners := winning_peers(results, name))
    ]
    if contested and not rows:
        rows = [["none", ""]]
    note = f"Every peer whose median beats {SUBJECT}'s, with its time as a share of {SUBJECT}'s."
    return Table("Where a peer wins", note, ["row", "peers"], rows)


def with_spread(series: list[float]) -> str:
    if not series:
        return ""
    middle = median(series)
    return f"{number(middle)} ±{median(abs(each - middle) for each in series) / middle:.0%}"


def times_table(results: Results, title: str, threaded: bool) -> Table:
    names = [name for name in WORKLOADS if name in results.samples and WORKLOADS[name].threaded == threaded]
    rows = [[lock, *(with_spread(results.series(name, lock)) for name in names)] for lock in LOCKS]
    note = "Nanoseconds an operation: the median, and the median deviation from it."
    return Table(title, note, ["lock", *(WORKLOADS[name].title for name in names)], [r for r in rows if any(r[1:])])


def contention_rows(results: Results) -> Iterator[list[str]]:
    for name, locks in results.fairness.items():
        for lock, sample in locks.items():
            turns = [value for key, value in sample.items() if key.startswith("turns_")]
            shares = [each * len(turns) / sum(turns) for each in turns]
            yield [
                WORKLOADS[name].title if lock == SUBJECT else "",
                lock,
                number(1000 / median(results.series(name, lock))),
                number(median(results.series(name, lock, "cpu_ns"))),
                number(sample["longest_wait_ns"] / 1e6),
                " / ".join(f"{pick:.2f}" for pick in (min(shares), median(shares), max(shares))),
                str(turns.count(0)),
            ]


def contention_table(results: Results) -> Table:
    note = "A turn is one lock and unlock. An even share of the turns is 1, and a starved thread had none."
    header = ["row", "lock", "turns a µs", "CPU ns a turn", "longest wait, ms", "share: min / median / max", "starved"]
    return Table("Contention", note, header, list(contention_rows(results)))


def instructions_table(results: Results) -> Table:
    def cell(counts: Counts) -> str:
        return f"{counts['instructions']} / {counts['loads']} / {counts['atomics']}"

    targets = results.instructions
    steps = sorted(next(iter(targets.values()), {}), key=lambda step: step.startswith("hash"))
    rows = [[step, *(cell(target[step]) for target in targets.values())] for step in steps]
    return Table("Fast paths", "Executed: instructions / loads / atomics.", ["step", *targets], rows)


def all_tables(results: Results) -> list[Table]:
    tables = [
        targets_table(results),
        wins_table(results),
        times_table(results, "Times with one thread", threaded=False),
        times_table(results, "Times with several threads", threaded=True),
        contention_table(results),
        instructions_table(results),
        Table("Set-up", "", ["", ""], [[name, value] for name, value in results.setup.items()]),
    ]
    return [table for table in tables if table.rows]
