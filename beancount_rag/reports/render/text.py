"""A report as plain text. Charts are left out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from beancount_rag.reports.render.words import is_numeric, said, state, subtitle
from beancount_rag.reports.report import Assumptions, Block, Note, Report, Table, Tiles


def _aligned(lines: Sequence[Sequence[str]], to_the_right: Sequence[bool]) -> Iterator[str]:
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = (" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True))
        cells = zip(line, gaps, to_the_right, strict=True)
        yield "  ".join(gap + text if right else text + gap for text, gap, right in cells)


def _table(table: Table, currency: str) -> Iterator[str]:
    lines = [
        ["  " * row.depth + row.label, *(said(cell, currency) for cell in row.cells)]
        for row in table.rows
    ]
    columns = zip(*(row.cells for row in table.rows), strict=True)
    if table.title:
        yield f"{table.title}:"
    if lines:
        head, *body = _aligned([table.columns, *lines], [False, *map(is_numeric, columns)])
        yield from (head, "-" * cell_len(head), *body)


def _block(block: Block, currency: str) -> Iterator[str]:
    match block:
        case Tiles(tiles):
            lines = [
                [
                    t.label,
                    said(t.figure),
                    "; ".join(f"{w}: {said(f, currency)}" for w, f in t.beside),
                ]
                for t in tiles
            ]
            yield from _aligned(lines, [False, True, False])
        case Table():
            yield from _table(block, currency)
        case Note(text):
            yield text
        case Assumptions(title, assumptions):
            lines = [[one.key, said(one.figure), state(one), one.text] for one in assumptions]
            yield from (f"{title}:", *_aligned(lines, [False, True, False, False]))


def to_lines(report: Report) -> list[str]:
    """A line may hold any character that the ledger does."""
    lines = [report.title, subtitle(report), "", report.summary]
    lines += [f"Doubt: {doubt}" for doubt in report.doubts]
    for section in report.sections:
        lines += ["", section.title, "=" * cell_len(section.title)]
        blocks = [own for block in section.blocks if (own := [*_block(block, report.currency)])]
        lines += [line for own in blocks for line in ("", *own)][1:]
    if report.notes:
        lines += ["", *(f"Note: {note}" for note in report.notes)]
    return [line.rstrip() for line in lines]
