"""From a statement's text to lines of cells: its separator, its headings and what is above them."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from beancount_rag.errors import StatementError
from beancount_rag.reconcile.statement import check_rows
from beancount_rag.reconcile.tables.days import days_of
from beancount_rag.reconcile.tables.figures import figure
from beancount_rag.reconcile.tables.words import meanings_in
from beancount_rag.text.normalise import normalise

SEPARATORS = {
    ";": "semicolons",
    "\t": "tabs",
    "|": "bars",
    ",": "commas",
    "~": "tildes",
    "^": "carets",
    ":": "colons",
    " ": "spaces",
}
MAX_COLUMNS = 100
#: The headings are within so many lines of the top.
_TOP = 120
#: The meanings of a heading over amounts.
MONEY = frozenset({"amount", "debit", "credit", "net"})
_KNOWN = MONEY | {"date", "balance", "payee", "text", "currency"}
#: What keeps a spreadsheet from taking a cell for a number, and a terminal's colours.
_WRAPPING = re.compile(r"""^="(.*)"$|^'(?=[-+\d])|\x1b\[[\d;]*m""")


class Line(NamedTuple):
    """The cells of a line, and its number in the file."""

    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """The cell in this column, which is empty past the line's end."""
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def text(self) -> str:
        """Its filled cells, parted by spaces."""
        return " ".join(filter(None, self.cells))


@dataclass(frozen=True)
class Grid:
    """A table's lines: those of its title, its headings and its body."""

    separator: str
    #: Empty if the table has none.
    headings: Sequence[str]
    title: Sequence[Line]
    body: Sequence[Line]
    width: int
    #: The rows under other headings, whose columns mean something else.
    apart: Sequence[Line] = ()

    def name(self, column: int) -> str:
        """What a message calls a column: its heading, or else its number."""
        heading = self.headings[column] if column < len(self.headings) else ""
        return f"“{heading[:40]}”" if heading else f"column {column + 1}"


def _tidy(cell: str) -> str:
    return normalise(_WRAPPING.sub(r"\1", cell) if cell[:1] in "='" or "\x1b" in cell else cell)


def _lines(text: str, separator: str, *, is_checked: bool = False) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if is_checked and reader.line_num > number:
                _check_quotes(cells, separator, number)
            if any(tidied := [_tidy(cell) for cell in cells[: MAX_COLUMNS + 1]]):
                yield Line(number, tidied)
            number = reader.line_num + 1
    except csv.Error as error:
        if is_checked:
            raise StatementError(f"Line {number} cannot be read as CSV: {error}.") from error


def _is_row(cells: Sequence[str]) -> bool:
    dates = [cell for cell in cells if days_of(cell)]
    return bool(dates) and any(figure(cell) for cell in cells if cell not in dates)


def _check_quotes(cells: Sequence[str], separator: str, number: int) -> None:
    """A quotation mark that is never closed would swallow the rows after it."""
    for later in (line for cell in cells for line in cell.splitlines()[1:]):
        parts = [part.strip(' "') for part in later.split(separator)]
        if len(parts) >= max(len(cells), 3) and _is_row(parts):
            raise StatementError(f"Line {number} has a quotation mark that is never closed.")


def _known(line: Line) -> int:
    """How many headings the line has, if it can be the line of headings."""
    if len(line.cells) < 2 or any(days_of(cell) or figure(cell) for cell in line.cells):
        return 0
    meanings = [
        own for cell in line.cells if len(cell) < 60 and (own := meanings_in(cell) & _KNOWN)
    ]
    has_both = any("date" in own for own in meanings) and any(own & MONEY for own in meanings)
    return len(meanings) if has_both and meanings[1:] else 0


def _separator(text: str) -> str:
    top = text[:100_000]

    def merit(separator: str) -> tuple[bool, int]:
        lines = list(islice(_lines(top, separator), _TOP))
        rows = [line for line in lines if _is_row(line.cells)]
        # Colons and spaces are in every text, so they part a table only if they part it evenly.
        if separator in ": " and len({len(line.cells) for line in rows}) != 1:
            return False, -1
        return any(map(_known, lines[:40])) and separator not in ": ", len(rows)

    return max((own for own in SEPARATORS if own in top), key=merit, default=",")


def _usual_width(lines: Sequence[Line]) -> int:
    """The commonest number of cells in a row, or 0 if no line is a row."""
    widths = Counter(len(line.cells) for line in lines if _is_row(line.cells))
    return widths.most_common(1)[0][0] if widths else 0


def _headings_at(lines: Sequence[Line]) -> int | None:
    top = lines[:_TOP]
    best = max(range(len(top)), key=lambda at: _known(top[at]))
    width = _usual_width(top)
    rows = [at for at, line in enumerate(top) if len(line.cells) == width and _is_row(line.cells)]
    # Headings below most of the rows are a second table's.
    if _known(top[best]) and not (rows[2:] and rows[-1] < best):
        return best
    # In another language: the last full line without a date or an amount, above the rows.
    for at in reversed(range(rows[0] if rows else 0)):
        filled = [cell for cell in top[at].cells if cell]
        is_full = len(filled) > max(width / 2, 1) and len(top[at].cells) >= width - 1
        if is_full and not any(days_of(cell) or figure(cell) for cell in filled):
            return at
    return None


def _roles(cells: Sequence[str]) -> dict[int, frozenset[str]]:
    return {at: own for at, cell in enumerate(cells) if (own := meanings_in(cell) & _KNOWN)}


def _parted(lines: Sequence[Line], headings: Sequence[str]) -> tuple[list[Line], list[Line]]:
    """The lines that are not the rows of a table with other headings, and those that are."""
    own, apart, is_other = list[Line](), list[Line](), False
    for line in lines:
        if _known(line) > 2:
            is_other = _roles(line.cells) != _roles(headings)
        (apart if is_other and _is_row(line.cells) else own).append(line)
    return own, apart


def grid_of(text: str) -> Grid:
    """Finds the separator and the headings of a text. Raises StatementError."""
    text = text.replace("\0", "")
    check_rows(max(text.count("\n"), text.count("\r")) - _TOP)
    separator = _separator(text)
    lines = list(_lines(text, separator, is_checked=True))
    if not lines:
        raise StatementError("The statement is empty.")
    if (at := _headings_at(lines)) is not None:
        headings, width = lines[at].cells, len(lines[at].cells)
        title, above = _parted(lines[:at], headings)
        body, below = _parted(lines[at + 1 :], headings)
        apart = above + below
    else:
        width = _usual_width(lines[:_TOP])
        is_first = (len(line.cells) >= width - 1 and _is_row(line.cells) for line in lines[:_TOP])
        at = next((at for at, is_so in enumerate(is_first) if is_so), 0)
        headings, title, body, apart = [], lines[:at], lines[at:], []
    if width > MAX_COLUMNS:
        raise StatementError(f"The statement has more than {MAX_COLUMNS} columns.")
    return Grid(separator, headings, title, body, width, apart)
