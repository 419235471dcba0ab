"""A report as JSON. Money is a decimal string, never a float."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial

from beancount_rag.ask.answer import entry_json
from beancount_rag.ledger.books import Books
from beancount_rag.query.json_form import to_json as tree_json
from beancount_rag.query.text_form import to_text
from beancount_rag.reflection import Json
from beancount_rag.reports.render.words import cited
from beancount_rag.reports.report import (
    Assumptions,
    Bars,
    Block,
    Cell,
    Figure,
    Line,
    Note,
    Report,
    Table,
    Tiles,
)
from beancount_rag.reports.request import request_json
from beancount_rag.text.periods import Period

Show = Callable[[Cell], Json | None]


def _numbers(numbers: Iterable[Decimal]) -> list[str]:
    return [f"{number:f}" for number in numbers]


def _period(period: Period) -> Json:
    return {"first": period.first and str(period.first), "last": period.last and str(period.last)}


def _cell(books: Books, entries: int, trees: bool, cell: Cell) -> Json | None:
    if not isinstance(cell, Figure):
        return None if cell is None else {"text": cell}
    citations, total = cited(cell, books, entries)
    value = {
        "amounts": {unit: f"{n:f}" for unit, n in (cell.amounts or {}).items()} or None,
        "count": float(cell.count) if isinstance(cell.count, Decimal) else cell.count,
        "percent": None if cell.percent is None else f"{cell.percent:f}",
        "date": cell.date and str(cell.date),
        "text": cell.text,
    }
    return {name: own for name, own in value.items() if own is not None} | {
        "query": tree_json(cell.query) if cell.query and trees else None,
        "query_text": cell.query and to_text(cell.query),
        "entries": [*map(entry_json, citations)],
        "entry_count": total,
    }


def _line(line: Line) -> Json:
    return {
        "title": line.title,
        "unit": line.unit,
        "days": [*map(str, line.days)],
        **{name: _numbers(getattr(line, name)) for name in ("values", "low", "high")},
        "range_label": line.range_label,
        "projected_from": line.projected_from and str(line.projected_from),
        "marks": [{"day": str(day), "label": label} for day, label in line.marks],
    }


def _block(block: Block, show: Show) -> Json:
    match block:
        case Tiles(tiles):
            return {
                "tiles": [
                    {
                        "label": tile.label,
                        "figure": show(tile.figure),
                        "beside": [{"label": w, "figure": show(f)} for w, f in tile.beside],
                    }
                    for tile in tiles
                ]
            }
        case Table(title, columns, rows):
            lines = [vars(row) | {"cells": [*map(show, row.cells)]} for row in rows]
            return {"title": title, "columns": [*columns], "rows": lines}
        case Bars(title, unit, labels, series):
            named = [{"name": name, "values": _numbers(values)} for name, values in series]
            return {"title": title, "unit": unit, "labels": [*labels], "series": named}
        case Line():
            return _line(block)
        case Note(text):
            return {"text": text}
        case Assumptions(title, assumptions):
            each = [vars(one) | {"figure": show(one.figure)} for one in assumptions]
            return {"title": title, "assumptions": each}


def to_json(report: Report, entries: int, *, trees: bool = True) -> Json:
    """Plain values for `json.dumps`, with up to so many entries for each figure."""
    show = partial(_cell, report.books, entries, trees)
    return {
        "request": request_json(report.request),
        "title": report.title,
        "period": _period(report.period),
        "today": str(report.today),
        "currency": report.currency,
        "summary": report.summary,
        "sections": [
            {
                "key": section.key,
                "title": section.title,
                "blocks": [
                    {"type": type(block).__name__.lower()} | _block(block, show)
                    for block in section.blocks
                ],
            }
            for section in report.sections
        ],
        "notes": [*report.notes],
        "doubts": [*report.doubts],
    }
