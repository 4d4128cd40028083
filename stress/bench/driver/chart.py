"""Draws the ratios as an SVG bar chart."""

from __future__ import annotations

import math
from html import escape

from ratios import Ratio

WIDTH, LEFT, RIGHT, TOP, ROW = 900, 370, 830, 62, 22
COLOURS = {True: "#2a7ab0", False: "#d9730d", None: "#999999"}


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(content)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str, width: int = 1) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}" stroke-width="{width}"/>'


def as_time(ratio: Ratio, value: float) -> float:
    """Throughput is inverted, so that left is better in every row."""
    return 1 / value if ratio.comparison.throughput else value


def draw(ratios: list[Ratio]) -> str:
    marks = [as_time(r, value) for r in ratios for value in (r.lowest, r.highest, r.comparison.target or 1)]
    first, last = math.floor(math.log2(min([*marks, 0.5]))), math.ceil(math.log2(max([*marks, 2])))
    bottom = TOP + ROW * len(ratios)

    def position(time: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(time) - first) / (last - first)

    parts = [
        '<rect width="100%" height="100%" fill="white"/>',
        text(10, 20, "Time of fastlock over the time of the other. Left is faster."),
        text(10, 40, "Blue meets its target, orange misses it. The thin line is the spread, and the tick the target."),
    ]
    for power in range(first, last + 1):
        x = position(2.0**power)
        parts += [line(x, TOP, x, bottom, "#dddddd" if power else "#555555")]
        parts += [text(x, bottom + 16, f"{2.0**power:.3g}x", "middle")]
    for index, ratio in enumerate(ratios):
        y = TOP + ROW * (index + 0.5)
        time = as_time(ratio, ratio.value)
        parts += [
            text(LEFT - 12, y + 4, f"{ratio.title.removesuffix(': throughput')} / {ratio.against}", "end"),
            line(position(1), y, position(time), y, COLOURS[ratio.met], 12),
            line(position(as_time(ratio, ratio.lowest)), y, position(as_time(ratio, ratio.highest)), y, "#222222"),
            text(WIDTH - 10, y + 4, f"{time:.2f}x", "end"),
        ]
        if ratio.comparison.target is not None:
            x = position(as_time(ratio, ratio.comparison.target))
            parts += [line(x, y - 9, x, y + 9, "#222222", 2)]
    size = f'width="{WIDTH}" height="{bottom + 26}" viewBox="0 0 {WIDTH} {bottom + 26}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([opening, *parts, "</svg>", ""])
