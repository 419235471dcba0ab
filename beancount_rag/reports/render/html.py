"""A report as HTML: one file that loads nothing and runs nothing, or a part of another page."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from html import escape
from importlib.resources import files

from beancount_rag.ask.tell.export import entry_words
from beancount_rag.query.telling.teller import reading
from beancount_rag.query.text_form import to_text
from beancount_rag.reflection import Citation
from beancount_rag.reports.render import svg, words
from beancount_rag.reports.report import (
    Assumption,
    Assumptions,
    Bars,
    Block,
    Cell,
    Figure,
    Line,
    Note,
    Report,
    Row,
    Section,
    Table,
    Tile,
    Tiles,
)
from beancount_rag.text.html_page import html_page
from beancount_rag.text.phrasing import counted

#: For each figure of a file, unless the user asks for more or fewer.
ENTRIES_SHOWN = 10
#: A table of so many rows is printed on one page.
_SHORT = 14
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
#: Hides the digits of a text, or leaves it as it is.
Mask = Callable[[str], str]

#: A query of more characters is folded away, or it would hide the entries.
_LONG_QUERY = 400


def stylesheet() -> str:
    """The CSS of a report."""
    return files(__package__).joinpath("report.css").read_text(encoding="utf-8")


class Html:
    """Writes a report for a file. A page that has links and controls overrides the public parts."""

    def __init__(self, report: Report, entries: int, mask: Mask = str) -> None:
        """Each figure lists up to so many entries."""
        self.report, self.entries, self._mask = report, entries, mask
        self.numbers = {id(figure): n for n, figure in enumerate(report.figures())}

    def text(self, text: str) -> str:
        """A text, masked and escaped."""
        return escape(self._mask(text))

    def opener(self, number: int, shown: str) -> str:
        """A figure, which opens to its details."""
        return f'<button class="figure" type="button" popovertarget="f{number}">{shown}</button>'

    def label(self, row: Row) -> str:
        """A row's label."""
        return f"<bdi>{self.text(row.label)}</bdi>"

    def links(self, section: Section) -> str:
        """A section's links, of which a file has none."""
        return ""

    def entry_date(self, citation: Citation) -> str:
        """The date of a cited entry."""
        return str(citation.entry.date)

    def assumption(self, one: Assumption) -> str:
        """The cells of its row."""
        cells = [f"<bdi>{self.text(one.text)}</bdi>", self.cell(one.figure), words.state(one)]
        return '<td>{}<td class="number">{}<td class="quiet">{}'.format(*cells)

    def cell(self, cell: Cell, unspoken: str = "") -> str:
        """A cell. A figure with a query or entries opens to them."""
        shown = f"<bdi>{self.text(words.said(cell, unspoken))}</bdi>"
        if isinstance(cell, Figure) and (cell.query or cell.cite()):
            return self.opener(self.numbers[id(cell)], shown)
        return shown

    def details(self, figure: Figure) -> str:
        """A figure's query and entries."""
        parts = [f"<p><b>{self.text(words.said(figure))}</b>"]
        if figure.query:
            written = to_text(figure.query)
            query = f"<p>{self.text(reading(figure.query))}.<p><code>{self.text(written)}</code>"
            folded = f"<details><summary>The query</summary>{query}</details>"
            parts.append(folded if len(written) > _LONG_QUERY else query)
        citations, total = words.cited(figure, self.report.books, self.entries)
        rows = (
            f'<tr><td class="day">{self.entry_date(c)}<td><bdi>{self.text(entry_words(c.entry))}'
            f'</bdi><td class="number">{self.text(words.entry_amount(c))}'
            f'<td class="quiet day">{escape(words.entry_place(c))}'
            for c in citations
        )
        some = f"{len(citations)} of " if 0 < len(citations) < total else ""
        parts.append(f'<p class="quiet">{some}{self.text(counted(total, "entry"))}</p>')
        return "".join([*parts, "<table>", *rows, "</table>"])

    def _tile(self, tile: Tile) -> str:
        beside = "".join(
            f"<small>{self.text(label)}: {self.cell(figure, self.report.currency)}</small>"
            for label, figure in tile.beside
        )
        return (
            f"<div>{self.text(tile.label)}<strong>{self.cell(tile.figure)}</strong>{beside}</div>"
        )

    def _table(self, table: Table) -> Iterator[str]:
        columns = zip(*(row.cells for row in table.rows), strict=True)
        kinds = ["", *(' class="number"' * words.is_numeric(cells) for cells in columns)]
        yield f'<div class="table{" short" * (len(table.rows) <= _SHORT)}"><table>'
        yield f"<caption>{self.text(table.title)}</caption>" * bool(table.title)
        yield "<thead><tr>"
        for kind, name in zip(kinds, table.columns, strict=False):
            yield f'<th scope="col"{kind}>{self.text(name)}'
        yield "<tbody>"
        for row in table.rows:
            yield f'<tr class="depth-{min(row.depth, 4)}{" total" * row.is_total}">'
            yield f'<th scope="row">{self.label(row)}'
            for kind, cell in zip(kinds[1:], row.cells, strict=True):
                is_day = _DAY.fullmatch(words.said(cell))
                yield '<td class="day">' if is_day else f"<td{kind}>"
                yield self.cell(cell, self.report.currency)
        yield "</table></div>"

    def _block(self, block: Block) -> str:
        match block:
            case Tiles(tiles):
                return f'<div class="tiles">{"".join(map(self._tile, tiles))}</div>'
            case Table():
                return "".join(self._table(block))
            case Bars():
                return svg.bars(block, self.text)
            case Line():
                return svg.line(block, self.text)
            case Note(text):
                return f"<p>{self.text(text)}</p>"
            case Assumptions(title, assumptions):
                rows = "".join(
                    f'<tr class="{words.state(one)}">{self.assumption(one)}' for one in assumptions
                )
                caption = f"<caption>{self.text(title)}</caption>"
                return (
                    f'<div class="table"><table class="assumptions">{caption}{rows}</table></div>'
                )

    def body(self) -> str:
        """The report itself, without the details of its figures."""
        report = self.report
        parts = [
            f'<div class="report"><h2>{self.text(report.title)}</h2>',
            f'<p class="quiet">{self.text(words.subtitle(report))}</p>',
            f'<p class="summary">{self.text(report.summary)}</p>',
            *(f'<p class="doubt">{self.text(doubt)}</p>' for doubt in report.doubts),
        ]
        for section in report.sections:
            parts.append(f'<section data-key="{section.key}"><h3>{self.text(section.title)}</h3>')
            parts += [*map(self._block, section.blocks), self.links(section), "</section>"]
        notes = "".join(f"<li>{self.text(note)}" for note in report.notes)
        parts.append(f'<footer class="quiet"><h3>Notes</h3><ul>{notes}</ul></footer>' * bool(notes))
        return "\n".join([*parts, "</div>"])


def to_page(report: Report, entries: int = ENTRIES_SHOWN, mask: Mask = str) -> str:
    """A whole page, on which each figure opens to its query and up to so many entries."""
    html = Html(report, entries, mask)
    figures = {html.numbers[id(figure)]: figure for figure in report.figures()}
    parts = [
        html.body(),
        *(
            f'<div class="report details" id="f{number}" popover>{html.details(figure)}</div>'
            for number, figure in figures.items()
        ),
    ]
    return html_page(html.text(report.title), stylesheet(), parts, "report-file")
