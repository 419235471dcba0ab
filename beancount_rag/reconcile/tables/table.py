"""Reads a table of text as statements, one for each currency, and tells how."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal

from beancount_rag.errors import StatementError
from beancount_rag.reconcile.evidence import Evidence
from beancount_rag.reconcile.statement import Layout, Reading, Row, Statement
from beancount_rag.reconcile.tables import columns as roles
from beancount_rag.reconcile.tables.amounts import ways_of
from beancount_rag.reconcile.tables.choosing import chosen_amounts, decimal_mark
from beancount_rag.reconcile.tables.dating import chosen_order, date_columns, fitting_orders
from beancount_rag.reconcile.tables.days import ORDERS
from beancount_rag.reconcile.tables.figures import figure, is_blank, signed
from beancount_rag.reconcile.tables.grid import SEPARATORS, Grid, Line
from beancount_rag.reconcile.tables.running import walks
from beancount_rag.reconcile.tables.sorting import sorted_lines
from beancount_rag.reconcile.tables.summary import with_summary
from beancount_rag.reconcile.tables.texts import Texts
from beancount_rag.reconcile.tables.words import is_word, meanings_in, plain
from beancount_rag.text.phrasing import counted, listed

#: A second date that is further from the first is no date of the purchase.
_SECOND_DATE_DAYS = 45


def signature_of(grid: Grid) -> str:
    """What is the same in each of a bank's files: the headings, or else the width."""
    return grid.separator.join(map(plain, grid.headings)) or f"{grid.width}{grid.separator}"


def _numbered(lines: Sequence[Line]) -> str:
    return f"line{'s' * bool(lines[1:])} {listed([str(line.number) for line in lines], 5)}"


class Table:
    """Works out the layout when it is made. Raises StatementError, or asks."""

    def __init__(
        self, grid: Grid, given: Layout, remembered: Layout, evidence: Evidence, today: date
    ) -> None:
        if not grid.body:
            raise StatementError("The statement has headings, but no rows.")
        self._grid, self._evidence = grid, evidence
        self._named = given.columns or remembered.columns
        meanings = roles.meanings_of(grid, roles.named_roles(self._named, grid))
        every = roles.columns_of(grid, grid.body, meanings)
        dates, self._parse = date_columns(grid, every)
        self._lines = sorted_lines(grid, every, dates, self._parse)
        rows = self._lines.rows
        if not rows:
            raise StatementError("The statement has no rows that the bank has booked.")
        columns = roles.columns_of(grid, rows, meanings)
        self._dates = [columns[column.at] for column in dates]
        self._columns = [column for column in columns if column not in self._dates]
        self._mark = given.decimal or decimal_mark(self._columns, evidence, remembered.decimal)
        ways = ways_of(self._columns, self._mark)
        ways = [way for way in ways if not (way.sign and given.sign) or way.sign == given.sign]
        orders = fitting_orders(rows, [column.at for column in dates], self._parse)
        if given.dates and given.dates not in orders:
            raise StatementError(f"The dates cannot all be read with the {ORDERS[given.dates]}.")
        cells, numbers = self._dates[0].cells, [way.numbers for way in ways] or [[None] * len(rows)]
        amounts = [{n for n in own if n} for own in zip(*numbers, strict=True)]
        among = [given.dates] if given.dates else orders
        self._order, self._why = chosen_order(
            cells, self._parse, among, amounts, evidence, remembered.dates, today
        )
        self._days = [self._parse(cell)[self._order] for cell in cells]
        self._choice = chosen_amounts(ways, self._columns, self._days, self._mark, evidence)
        self._check_amounts()
        used = [*self._choice.amounts.columns.values(), self._choice.balance, self._choice.currency]
        free = [column for column in self._columns if column not in used]
        self._id = roles.id_column(free)
        self._cheques = [c for c in free if "cheque" in c.meanings and c is not self._id][:1]
        free = [c for c in free if c is not self._id and "status" not in c.meanings]
        self._texts = roles.text_columns([c for c in free if c not in self._cheques], self._parse)
        self._words = Texts([*self._texts, *self._cheques])
        self._warnings: list[str] = []

    def _check_amounts(self) -> None:
        for role, column in self._choice.amounts.columns.items():
            numbers = signed(column.figures, self._mark) if role != "direction" else ()
            for line, cell, number in zip(self._lines.rows, column.cells, numbers, strict=False):
                if number is None and not is_blank(cell):
                    mark = f" with the decimal mark “{self._mark}”" * bool(figure(cell))
                    raise StatementError(
                        f"Line {line.number}: “{cell[:40]}” in {column.name} is no amount{mark}."
                    )

    def _row(self, line: Line, day: date, number: Decimal) -> Row:
        payee, text = self._words.of(line)
        second = (self._parse(line.cell(column.at)).get(self._order) for column in self._dates[1:])
        other = next(
            (d for d in second if d and 0 < abs((d - day).days) <= _SECOND_DATE_DAYS), None
        )
        bank_id = line.cell(self._id.at) if self._id else ""
        return Row(
            day, number, text, "", payee, other_date=other, line=line.number, bank_id=bank_id
        )

    def _pending(self) -> Iterator[Row]:
        """With their sizes alone, and on the last day if they have none."""
        for line in self._lines.pending:
            cells = (line.cell(column.at) for column in self._choice.amounts.columns.values())
            size = next(filter(None, signed([*map(figure, cells)], self._mark)), None)
            day = self._parse(line.cell(self._dates[0].at)).get(self._order, max(self._days))
            if size:
                yield self._row(line, day, abs(size))

    def _statement(self, currency: str, rows: list[int]) -> Statement:
        choice, lines = self._choice, self._lines.rows
        proof, numbers = choice.proofs.get(currency), list(choice.amounts.numbers)
        opening, closing = (proof.opening, proof.closing) if proof else (None, None)
        unknown = []
        # A running balance gives the sign of each row but the first.
        for row in sorted({*choice.amounts.guessed} & {*(proof.order[:1] if proof else rows)}):
            size = abs(numbers[row] or Decimal(0))
            is_in, is_out = (self._evidence.has(self._days[row], n) for n in (size, -size))
            numbers[row], opening = (size if is_in and not is_out else -size), None
            unknown += [lines[row]] if size and is_in == is_out else []
        if unknown:
            self._warnings.append(
                f"Nothing says whether the money came in or went out on {_numbered(unknown)}."
                " It was taken to be out."
            )
        order = sorted(
            proof.order if proof else walks(rows, self._days)[0], key=self._days.__getitem__
        )
        stated = [c for c in self._columns if "balance" in c.meanings and c.is_numeric]
        if not proof and len(stated) == 1 and len(rows) == 1:
            closing = signed(stated[0].figures, self._mark)[rows[0]]
        if proof and proof.breaks:
            self._warnings.append(
                "The running balance does not follow from the amounts at"
                f" {_numbered([lines[row] for row in proof.breaks])}: the file lacks rows there,"
                " or was edited."
            )
        return Statement(
            [self._row(lines[row], self._days[row], n) for row in order if (n := numbers[row])],
            currency,
            opening=opening,
            closing=closing,
            balance_sign=proof.sign if proof else 0,
            is_sign_stated=choice.amounts.is_sign_stated,
            is_sign_settled=bool(choice.amounts.sign),
            has_signs=choice.amounts.columns.keys().isdisjoint({"credit", "direction"}),
            pending=[*self._pending()],
        )

    def _left_out(self) -> Iterator[str]:
        choice, lines = self._choice, self._lines
        rows = zip(lines.rows, choice.amounts.numbers, strict=True)
        empty = [line for line, number in rows if number is None]
        empty = [line for line in empty if "balance" not in meanings_in(line.text)]
        # An unbroken running balance shows that no row is lacking between the first and the last.
        is_whole = choice.proofs and not any(proof.breaks for proof in choice.proofs.values())
        proved = range(lines.rows[0].number + 1, lines.rows[-1].number if is_whole else 0)
        for why, left in (
            ("without an amount", empty),
            ("with an amount but no date", lines.unexplained),
            ("in a table with other headings", lines.apart),
        ):
            if left := [line for line in left if line.number not in proved]:
                yield f"Left out, {why}: {_numbered(left)}."

    def _doubts(self) -> Iterator[str]:
        choice, lines = self._choice, self._lines
        for at in sorted({0, len(lines.rows) - 1}) if not choice.proofs else ():
            line, day, number = lines.rows[at], self._days[at], choice.amounts.numbers[at]
            is_named = any(is_word(cell, "total") for cell in line.cells)
            if number and is_named and not self._evidence.hits([(day, number)], signed=False):
                yield f"Line {line.number} is called a total, but is no sum. Is it a payment?"
        *above, last = lines.rows
        widths = {len(line.cells) for line in above}
        if len(above) > 2 and len(widths) == 1 and len(last.cells) < min(widths):
            yield f"Line {last.number} is shorter than every other row. Is it one, and is it whole?"
        if lines.undated and not choice.proofs:
            yield f"Given the date of the row above: {_numbered(lines.undated)}."
        for column in self._columns if not choice.balance else ():
            if "balance" in column.meanings and column.is_numeric and len(column.values) > 1:
                yield f"{column.name} does not follow from the amounts, and was not used."

    def _facts(self) -> Iterator[tuple[str, str]]:
        grid, choice, lines = self._grid, self._choice, self._lines
        above = f", below {counted(len(grid.title), 'line')} of title" * bool(grid.title)
        headings = "" if grid.headings else ", without headings"
        yield "Format", f"a table parted by {SEPARATORS[grid.separator]}{headings}{above}"
        cell, day = self._dates[0].cells[0], self._days[0]
        why = f" ({self._why})" * bool(self._why)
        second = "".join(f"; also {column.name}" for column in self._dates[1:2])
        yield "Dates", f"{self._dates[0].name}: “{cell}” is {day}{why}{second}"
        yield "Amounts", choice.amounts.described + ", with a decimal comma" * (self._mark == ",")
        if choice.balance:
            steps = sum(proof.steps - len(proof.breaks) for proof in choice.proofs.values())
            yield "Balance", f"{choice.balance.name}, which proves {counted(steps, 'step')}"
        for term, own in (
            ("Text", self._texts),
            ("Currency", [choice.currency]),
            ("Id", [self._id]),
        ):
            if names := [column.name for column in own if column]:
                yield term, ", ".join(names)
        pending = sorted([*lines.pending, *lines.pending_apart])
        kinds = {"pending": pending, "not booked": lines.void, "no row": lines.others}
        if left := [f"{_numbered(own)} ({kind})" for kind, own in kinds.items() if own]:
            yield "Left out", "; ".join(left)

    def reading(self) -> Reading:
        """The table's statements, and how it was read."""
        statements = [self._statement(*part) for part in self._choice.rows.items()]
        statements = [statement for statement in statements if statement.rows]
        if not statements:
            raise StatementError("The statement has no row with an amount.")
        if len(statements) == 1:
            rest = [*self._grid.title, *self._lines.others, *self._lines.unexplained]
            statements = [with_summary(statements[0], rest, self._mark, self._order)]
        # 2025-03-04 and 03/03/2025 teach nothing of the order.
        is_moot = all(
            len(days := self._parse(cell)) > 1 and len(set(days.values())) == 1
            for cell in self._dates[0].values
        )
        order = None if is_moot else self._order
        layout = Layout(dates=order, decimal=self._mark, columns=self._named)
        left, signature = [*self._left_out()], signature_of(self._grid)
        facts, warnings = [*self._facts()], [*self._warnings, *left, *self._doubts()]
        return Reading(statements, facts, warnings, signature, layout, is_whole=not left)
