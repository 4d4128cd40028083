"""Turns samples into ratios, and judges them against their targets."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from catalogue import COMPARISONS, PEERS, SUBJECT, WORKLOADS, Comparison
from results import Results


@dataclass(frozen=True)
class Ratio:
    comparison: Comparison
    rival: str  # The fastest of comparison.against.
    value: float  # Of the two medians.
    lowest: float  # Of the ratios within one round.
    highest: float

    @property
    def title(self) -> str:
        title = WORKLOADS[self.comparison.workload].title
        if self.comparison.lock != SUBJECT:
            return f"{title}, {self.comparison.lock}"
        return f"{title}: throughput" if self.comparison.throughput else title

    @property
    def against(self) -> str:
        base = self.comparison.base_workload
        return WORKLOADS[base].title if base else self.rival

    @property
    def met(self) -> bool | None:
        return meets(self.value, self.comparison.target, self.comparison.throughput)


def meets(value: float, target: float | None, higher_is_better: bool) -> bool | None:
    if target is None:
        return None
    return value >= target if higher_is_better else value <= target


def fastest_first(results: Results, workload: str, locks: Iterable[str]) -> list[str]:
    measured = [lock for lock in locks if results.series(workload, lock)]
    return sorted(measured, key=lambda lock: median(results.series(workload, lock)))


def compare(results: Results, comparison: Comparison) -> Ratio | None:
    """None if the run left out either side."""
    base = comparison.base_workload or comparison.workload
    above = results.series(comparison.workload, comparison.lock)
    rivals = fastest_first(results, base, comparison.against)
    if not above or not rivals:
        return None
    below = results.series(base, rivals[0])
    if comparison.throughput:
        above, below = below, above
    rounds = [numerator / denominator for numerator, denominator in zip(above, below)]
    return Ratio(comparison, rivals[0], median(above) / median(below), min(rounds), max(rounds))


def all_ratios(results: Results) -> list[Ratio]:
    return [ratio for comparison in COMPARISONS if (ratio := compare(results, comparison))]


def winning_peers(results: Results, workload: str) -> dict[str, float]:
    """Each peer whose median beats the subject's, fastest first, with its time as a share of the subject's."""
    ours = median(results.series(workload, SUBJECT))
    shares = {peer: median(results.series(workload, peer)) / ours for peer in fastest_first(results, workload, PEERS)}
    return {peer: share for peer, share in shares.items() if share < 1}
