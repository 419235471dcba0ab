"""What each column of a table holds, going by its cells, its heading and what the user said."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from beancount_rag.errors import StatementError
from beancount_rag.reconcile.tables.days import Days
from beancount_rag.reconcile.tables.figures import Figure, figure, is_blank
from beancount_rag.reconcile.tables.grid import MONEY, Grid, Line
from beancount_rag.reconcile.tables.words import direction_of, meanings_in, plain
from beancount_rag.text.dates.money_words import ISO_CODES

#: What the user can call a column.
ROLES = (
    *("date", "amount", "debit", "credit", "direction", "fee", "balance"),
    *("payee", "text", "currency", "status", "id", "cheque", "ignore"),
)
_SAMPLE, _KINDS = 200, 8


def named_roles(given: str | None, grid: Grid) -> dict[int, str]:
    """The role that the user gave to each column, from "date=1,amount=Betrag"."""
    roles = {}
    headings = [plain(heading) for heading in grid.headings]
    for part in re.split(rf",\s*(?=(?:{'|'.join(ROLES)})=)", given) if given else ():
        role, _, name = (piece.strip() for piece in part.partition("="))
        if role not in ROLES:
            raise StatementError(f"“{role}” is no role of a column. They are {', '.join(ROLES)}.")
        if name.isdecimal() and len(name) < 4 and 1 <= int(name) <= grid.width:
            roles[int(name) - 1] = role
        elif plain(name) in headings:
            roles[headings.index(plain(name))] = role
        else:
            raise StatementError(f"The statement has {grid.width} columns, and none is “{name}”.")
    return roles


def meanings_of(grid: Grid, named: dict[int, str]) -> list[frozenset[str]]:
    """What each column may mean. A role that the user gave to one is taken from the others."""
    taken = {*named.values()} - {"ignore"} | (MONEY if MONEY & {*named.values()} else set())
    headings = [*grid.headings, *[""] * grid.width][: grid.width]
    return [
        frozenset({named[at], "named"}) if at in named else meanings_in(heading) - taken
        for at, heading in enumerate(headings)
    ]


@dataclass(eq=False)
class Column:
    """A column, with its cells in the table's rows, in the file's order."""

    at: int
    name: str
    meanings: frozenset[str]
    cells: Sequence[str]

    @cached_property
    def filled(self) -> list[str]:
        """The cells that are not blank."""
        return [cell for cell in self.cells if not is_blank(cell)]

    @cached_property
    def values(self) -> set[str]:
        """The distinct cells that are not blank."""
        return set(self.filled)

    def share(self, test: Callable[[str], object]) -> float:
        """The share of the filled cells that pass the test, going by a sample."""
        sample = self.filled[:: len(self.filled) // _SAMPLE + 1]
        return sum(bool(test(cell)) for cell in sample) / max(len(sample), 1)

    @cached_property
    def figures(self) -> list[Figure | None]:
        """Each cell as an amount, or None where it is none."""
        known = {cell: figure(cell) for cell in self.values}
        return [known.get(cell) for cell in self.cells]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it may hold amounts or balances."""
        if self.meanings & (MONEY | {"balance", "fee"}) and "ignore" not in self.meanings:
            return not self.filled or self.share(figure) >= 0.3 or "named" in self.meanings
        is_other = self.meanings & {"id", "cheque", "ignore", "named", "text", "payee"}
        return not is_other and self.share(figure) > 0.6

    @cached_property
    def has_decimals(self) -> bool:
        """Whether a sampled cell has a point or a comma."""
        return self.share(lambda cell: "." in cell or "," in cell) > 0

    @property
    def is_currency(self) -> bool:
        """Whether it names each row's currency."""
        if "currency" in self.meanings and "named" in self.meanings:
            return True
        is_full = len(self.filled) == len(self.cells) and not self.meanings & {"foreign", "ignore"}
        if "currency" in self.meanings:
            return is_full and self.share(re.compile("[A-Z]{3,5}").fullmatch) == 1
        return is_full and not self.meanings & {"text", "payee"} and self.values <= ISO_CODES


def columns_of(
    grid: Grid, lines: Sequence[Line], meanings: Sequence[frozenset[str]]
) -> list[Column]:
    """The grid's columns, with their cells in these lines."""
    return [
        Column(at, grid.name(at), own, [line.cell(at) for line in lines])
        for at, own in enumerate(meanings)
    ]


def currency_column(columns: Sequence[Column], amount: Column) -> Column | None:
    """The column of currencies nearest to the amounts, unless their heading has one."""
    found = [column for column in columns if column.is_currency]
    if named := [column for column in found if "named" in column.meanings]:
        return named[0]
    if currency_in(amount.name):
        return None
    return min(found, key=lambda own: abs(own.at - amount.at - 0.1), default=None)


def currency_in(heading: str) -> str:
    """The currency code in a heading, or an empty string."""
    codes = re.findall(r"(?<![A-Za-z])[A-Z]{3}(?![A-Za-z])", heading)
    return next((code for code in codes if code in ISO_CODES), "")


def id_column(columns: Sequence[Column]) -> Column | None:
    """The column with the bank's id of each row, if there is one."""

    def is_id(column: Column) -> bool:
        is_unique = len(column.values) == len(column.filled) > len(column.cells) / 2
        is_code = column.share(lambda cell: " " not in cell and any(map(str.isdigit, cell))) == 1
        is_so = "id" in column.meanings and "ignore" not in column.meanings
        return is_so and ("named" in column.meanings or (is_unique and is_code))

    return next(filter(is_id, columns), None)


def text_columns(free: Sequence[Column], is_date: Callable[[str], Days]) -> list[Column]:
    """The `free` columns that say who and what, the payee's first."""
    wordy = [
        column
        for column in free
        if "ignore" not in column.meanings and not column.is_currency
        if column.share(lambda cell: any(map(str.isalpha, cell)) and not is_date(cell)) > 0.2
    ]
    # "DEBIT" and "CREDIT" say nothing of the party, whatever their heading.
    wordy = [c for c in wordy if "named" in c.meanings or c.share(direction_of) <= 0.6] or wordy
    headed = [column for column in wordy if column.meanings & {"payee", "text"}]
    if not any("named" in column.meanings for column in headed):
        most = max((len(column.values) for column in wordy), default=0)
        # A column of a few kinds, such as "Card payment", says little beside one of many texts.
        headed = [
            column
            for column in wordy
            if column in headed or len(column.values) > min(most / 2, _KINDS)
        ]
        # Some banks have one column for those who pay, and another for those who are paid.
        rows = zip(*(column.cells for column in headed), strict=True)
        bare = [row for row, cells in enumerate(rows) if not any(cells)]
        others = (column for column in wordy if column not in headed)
        headed += [c for c in others if len(c.filled) == sum(bool(c.cells[row]) for row in bare)]
    return sorted(headed, key=lambda column: "payee" not in column.meanings)
