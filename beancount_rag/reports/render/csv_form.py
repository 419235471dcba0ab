"""A report as CSV: its tables one under another, safe to open in a spreadsheet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from beancount_rag.ask.tell import export
from beancount_rag.reports.render.words import state
from beancount_rag.reports.report import (
    Assumptions,
    Bars,
    Block,
    Cell,
    Figure,
    Line,
    Note,
    Report,
    Row,
    Table,
    Tiles,
)

Lines = Iterator[Sequence[export.Cell]]


def _value(cell: Cell, unit: str | None) -> export.Cell:
    if not isinstance(cell, Figure):
        return cell
    if cell.amounts is not None:
        return cell.amounts.get(unit or "")
    values = (cell.percent, cell.count, cell.date, cell.text)
    return next((value for value in values if value is not None), None)


def _units(cells: Sequence[Cell]) -> list[str | None]:
    figures = (cell for cell in cells if isinstance(cell, Figure))
    return [*dict.fromkeys(unit for cell in figures for unit in cell.amounts or ())] or [None]


def _columns(name: str, cells: Sequence[Cell]) -> Iterator[list[export.Cell]]:
    """Money gets a column for each commodity, or if no cell mixes them, one that names it."""
    units, each = _units(cells), [_units([cell]) for cell in cells]
    if units[1:] and not any(own[1:] for own in each):
        yield [name, *(_value(cell, own[0]) for cell, own in zip(cells, each, strict=True))]
        yield [f"{name}, in", *(own[0] for own in each)]
        return
    for unit in units:
        yield [f"{name} ({unit})" if unit else name, *(_value(cell, unit) for cell in cells)]


def _label(row: Row) -> str:
    """Without indentation, an account needs its whole name."""
    return row.account if row.account and row.account.endswith(f":{row.label}") else row.label


def _table(names: Sequence[str], rows: Sequence[Row]) -> Lines:
    columns: list[list[export.Cell]] = [[names[0], *map(_label, rows)]]
    for place, name in enumerate(names[1:]):
        columns += _columns(name, [row.cells[place] for row in rows])
    # So that a sum in a spreadsheet can keep to one level.
    if any(row.depth for row in rows):
        columns.append(["Level", *(row.depth for row in rows)])
    return zip(*columns, strict=True)


def _block(block: Block) -> Lines:
    match block:
        case Tiles(tiles):
            for tile in tiles:
                beside = ((f"{tile.label}, {words}", figure) for words, figure in tile.beside)
                for label, figure in ((tile.label, tile.figure), *beside):
                    yield from ([label, _value(figure, unit), unit] for unit in _units([figure]))
        case Table(title, columns, rows):
            yield from [[title]] * bool(title)
            yield from _table(columns, rows)
        case Bars(title, unit, labels, series):
            yield [title, *(f"{name} ({unit})" for name, _ in series)]
            yield from zip(labels, *(values for _, values in series), strict=True)
        case Line(title, unit, days, values, low, high):
            edges = {"Low": low, "High": high} if low else {}
            yield ["Day", *(f"{name} ({unit})" for name in (title, *edges))]
            yield from zip(days, values, *edges.values(), strict=True)
        case Note(text):
            yield [text]
        case Assumptions(title, assumptions):
            lines = [Row(one.key, [one.text, one.figure, state(one)]) for one in assumptions]
            yield from _table([title, "Assumption", "Amount", "State"], lines)


def _lines(report: Report) -> Lines:
    yield [report.title, report.period.first, report.period.last]
    yield [report.summary]
    yield from (["Doubt", doubt] for doubt in report.doubts)
    for section in report.sections:
        yield from ([], [section.title])
        for place, block in enumerate(section.blocks):
            yield from [[]] * bool(place)
            yield from _block(block)
    yield from [[]] * bool(report.notes)
    yield from (["Note", note] for note in report.notes)


def to_csv(report: Report) -> str:
    """The whole report as CSV."""
    return export.csv_text(_lines(report))
