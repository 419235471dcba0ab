"""Learning curves as CSV and as plots, and results as tables."""

from __future__ import annotations

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev

from matplotlib.figure import Figure

Figures = dict[str, float]


def write_curve(curve: Sequence[Figures], path: Path) -> None:
    """Writes a curve as CSV, with a row for each update."""
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [*{name: None for row in curve for name in row}])
        writer.writeheader()
        writer.writerows(curve)


def plot(runs: Mapping[str, Sequence[Sequence[Figures]]], names: Sequence[str], path: Path) -> None:
    """A panel for each of `names`, a colour for each sort of run, and a line for each seed."""
    figure = Figure(figsize=(3.4 * len(names), 3.3), layout="constrained")
    panels = figure.subplots(1, len(names), squeeze=False)[0]
    for panel, name in zip(panels, names, strict=True):
        for colour, (label, curves) in enumerate(runs.items()):
            for curve in curves:
                rows = [row for row in curve if name in row]
                steps, values = [row["steps"] / 1000 for row in rows], [row[name] for row in rows]
                panel.plot(steps, values, color=f"C{colour}", label=label, linewidth=1, alpha=0.8)
        panel.set(title=name, xlabel="thousand steps")
        panel.grid(alpha=0.25)
    lines = {str(line.get_label()): line for line in panels[0].lines}
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=90)


def table(title: str, rows: Mapping[str, Sequence[Figures]]) -> str:
    """Markdown, with the mean and standard deviation of each figure over a row's seeds."""

    def cell(values: list[float]) -> str:
        return f"{fmean(values):.1f}" + (f" ± {stdev(values):.1f}" if values[1:] else "")

    names = [*next(iter(rows.values()))[0]]
    lines = [[title, *names], ["---", *["---:"] * len(names)]]
    for label, seeds in rows.items():
        lines.append([label, *(cell([seed[name] for seed in seeds]) for name in names)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
