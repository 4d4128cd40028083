"""Lays a table out for a terminal or as Markdown."""

from __future__ import annotations

from dataclasses import dataclass


def number(value: float) -> str:
    """Three significant digits, or every digit before the point."""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]

    def as_text(self) -> str:
        rows = [self.header, *self.rows] if any(self.header) else self.rows
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths)) for row in rows]
        return "\n".join(line.rstrip() for line in [f"{self.title}. {self.note}", *lines])

    def as_markdown(self) -> str:
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return "\n\n".join(part for part in (f"### {self.title}", self.note, body) if part)
