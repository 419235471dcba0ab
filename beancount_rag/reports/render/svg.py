"""A report's charts as inline SVG. Floats here only place the ink."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from beancount_rag.reports.report import Bars, Line

#: Makes a text safe to put in the page.
Escape = Callable[[str], str]
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 720, 220, 70, 706, 16, 196


@dataclass(frozen=True)
class _Scale:
    """Round steps that span the values and zero."""

    ticks: Sequence[float]

    @classmethod
    def of(cls, values: Iterable[Decimal]) -> _Scale:
        numbers = [0.0, *map(float, values)]
        rough = (max(numbers) - min(numbers) or 4) / 4
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough * 0.999)
        first, last = math.floor(min(numbers) / step), math.ceil(max(numbers) / step)
        return cls([step * place for place in range(first, max(last, first + 1) + 1)])

    def y(self, value: Decimal | float) -> float:
        low, high = self.ticks[0], self.ticks[-1]
        return round(_BOTTOM - (float(value) - low) / (high - low) * (_BOTTOM - _TOP), 1)

    def grid(self, escape: Escape) -> Iterator[str]:
        for tick in self.ticks:
            y, kind = self.y(tick), "grid" if tick else "zero"
            yield f'<path class="{kind}" d="M{_LEFT} {y}H{_RIGHT}"/>'
            yield _text(_LEFT - 6, y + 4, escape(f"{tick:,.10g}"), "end")


def _text(x: float, y: float, html: str, anchor: str = "middle", kind: str = "tick") -> str:
    return f'<text class="{kind}" x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{html}</text>'


def _figure(title: str, parts: Iterable[str], legend: Iterable[tuple[str, str]]) -> str:
    keys = "".join(f'<span class="key {kind}">{name}</span>' for kind, name in legend)
    box = f'viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{title}"'
    caption = f"<figcaption><b>{title}</b>{keys}</figcaption>"
    return f"<figure>{caption}<svg {box}>{''.join(parts)}</svg></figure>"


def bars(chart: Bars, escape: Escape) -> str:
    """A bar chart, with its caption and legend."""
    scale = _Scale.of(value for _, values in chart.series for value in values)
    parts, slot = [*scale.grid(escape)], (_RIGHT - _LEFT) / max(len(chart.labels), 1)
    width, every = min(slot * 0.75 / len(chart.series), 36), math.ceil(50 / slot)
    for place, label in enumerate(chart.labels):
        middle = _LEFT + slot * (place + 0.5)
        for number, (name, values) in enumerate(chart.series):
            top, bottom = sorted((scale.y(values[place]), scale.y(0)))
            x = middle + width * (number - len(chart.series) / 2)
            size = f'x="{x:.1f}" y="{top}" width="{width - 1:.1f}" height="{bottom - top:.1f}"'
            tip = escape(f"{name}, {label}: {values[place]:,f} {chart.unit}")
            parts.append(f'<rect class="series-{number % 3}" {size}><title>{tip}</title></rect>')
        if (len(chart.labels) - 1 - place) % every == 0:
            parts.append(_text(middle, _HEIGHT - 8, escape(label)))
    legend = ((f"series-{n % 3}", escape(name)) for n, (name, _) in enumerate(chart.series))
    return _figure(escape(f"{chart.title} ({chart.unit})"), parts, legend)


def line(chart: Line, escape: Escape) -> str:
    """A line chart, with its range and its marks."""
    days, scale = chart.days, _Scale.of([*chart.values, *chart.low, *chart.high])
    length = max((days[-1] - days[0]).days, 1)
    xs = [round(_LEFT + (day - days[0]).days / length * (_RIGHT - _LEFT), 1) for day in days]

    def points(values: Sequence[Decimal]) -> list[str]:
        return [f"{x},{scale.y(value)}" for x, value in zip(xs, values, strict=True)]

    parts, own = [*scale.grid(escape)], points(chart.values)
    if chart.low:
        outline = " ".join([*points(chart.high), *reversed(points(chart.low))])
        parts.append(f'<polygon class="range" points="{outline}"/>')
    known = sum(chart.projected_from is None or day <= chart.projected_from for day in days)
    for kind, stretch in (("line", own[:known]), ("line projected", own[max(known - 1, 0) :])):
        parts.append(f'<polyline class="{kind}" points="{" ".join(stretch)}"/>')
    for place in sorted({round(step * (len(days) - 1) / 4) for step in range(5)}):
        anchor = "start" if not place else "end" if place == len(days) - 1 else "middle"
        parts.append(_text(xs[place], _HEIGHT - 8, str(days[place]), anchor))
    for day, label in chart.marks:
        place = min(range(len(days)), key=lambda place: abs(days[place] - day))
        x, y = xs[place], scale.y(chart.values[place])
        parts.append(f'<circle class="mark" cx="{x}" cy="{y}" r="4"/>')
        anchor = "end" if x > _WIDTH / 2 else "start"
        parts.append(_text(x, max(y - 9, 11), escape(label), anchor, "label"))
    legend = [("range", escape(chart.range_label))] if chart.low and chart.range_label else []
    return _figure(escape(f"{chart.title} ({chart.unit})"), parts, legend)
