"""One account of the books, and reconciling it with a statement or a balance."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from heapq import merge

from beancount.core import data
from rapidfuzz import process

from beancount_rag.collector import collector_paused
from beancount_rag.errors import StatementError, UnclearStatementError
from beancount_rag.history.proof.usual import Register
from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.reconcile import fitting
from beancount_rag.reconcile.closing import assertion_for, closing_alone, closing_of
from beancount_rag.reconcile.comparing import Comparison, compare, period_of
from beancount_rag.reconcile.evidence import Evidence, clear_winner
from beancount_rag.reconcile.result import Reconciliation
from beancount_rag.reconcile.statement import Layout, Reading, Statement
from beancount_rag.text.periods import ONE_DAY


def evidence_of(books: Books, accounts: Sequence[str] | frozenset[str]) -> Evidence:
    """The postings of these accounts, as evidence of how a statement is to be read."""
    own = (books.legs_in[name] for name in sorted(accounts) if name in books.legs_in)
    return Evidence(merge(*own, key=lambda leg: leg.id))


def likeliest_account(books: Books, reading: Reading) -> str:
    """The account that has the statement's rows. Where none clearly does, it asks."""
    rows = [*fitting.dated(reading.statements)]
    held = sorted(books.under(*BALANCE_ROOTS) & books.legs_in.keys())
    hits = {name: evidence_of(books, [name]).hits(rows, signed=False) for name in held}
    best = clear_winner(hits) if hits else None
    if best and len(hits[best]) >= max(2, len(set(rows)) / 4):
        return best
    held.sort(key=lambda name: (-len(hits[name]), -len(books.legs_in[name])))
    choices = {name: name for name in held[:8]}
    raise UnclearStatementError("Which account is this statement of?", "account", choices)


def _without_balance(statement: Statement, warnings: list[str]) -> Statement:
    day = statement.closing_day
    warnings.append(f"Its balance is that of {day}, after its last day, and was not used.")
    return replace(statement, opening=None, closing=None)


class Account:
    """An asset or a liability, with its children."""

    def __init__(self, books: Books, name: str) -> None:
        self.books, self.name, self.names = books, name, books.with_children([name])
        if not self.names:
            held = sorted(books.under(*BALANCE_ROOTS))
            near = process.extractOne(name, held, processor=str.casefold, score_cutoff=70)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise StatementError(f"The ledger has no account {name[:100]}.{hint}")
        if books.root(name) not in BALANCE_ROOTS:
            raise StatementError(f"{name} is no asset or liability, so no bank keeps it.")
        self._is_debt = books.root(name) == "liabilities"

    @cached_property
    def evidence(self) -> Evidence:
        """Its postings, as evidence of how a statement is to be read."""
        return evidence_of(self.books, self.names)

    @cached_property
    def _registers(self) -> dict[str, Register]:
        """By currency, the most used first. Units held at cost come last."""
        books = self.books
        used = [currency for currency, _ in self.evidence.currencies.most_common()]
        opened = (own for own in books.of_type(data.Open) if own.account in self.names)
        used += [currency for entry in opened for currency in entry.currencies or ()]
        used.sort(key=lambda currency: currency in books.held_at_cost)
        return {own: Register.of(books, self.name, own) for own in used or [books.currency]}

    def _prepared(self, statement: Statement, warnings: list[str]) -> Statement:
        """With its balances as the ledger would have them at the end of its last day."""
        register, (first, last) = self._registers[statement.currency], period_of(statement)
        booked = register.balance(first) + statement.total
        statement = fitting.with_ledger_balances(statement, booked, self._is_debt)
        if statement.closing is None or (day := statement.closing_day) is None:
            return statement
        if register.within(last.toordinal() + 2, day.toordinal() + 1):
            return _without_balance(statement, warnings)
        after = sum(row.number for row in statement.rows if row.date > day)
        return replace(statement, closing=statement.closing + after)

    def _compared(self, statement: Statement, warnings: list[str]) -> Comparison:
        register, prepared = (
            self._registers[statement.currency],
            self._prepared(statement, warnings),
        )
        found = compare(self.books, register, prepared)
        # A debt that is stated alone may have either sign, and a small one is near to both.
        is_alone = not statement.balance_sign and statement.opening is None
        if self._is_debt and is_alone and prepared.closing and found.carried:
            other = compare(self.books, register, replace(prepared, closing=-prepared.closing))
            found = found if other.carried else other
        # The books may end where the statement does, though the account has moved on since.
        day = statement.closing_day
        if found.carried and day and day > found.last + ONE_DAY:
            return compare(self.books, register, _without_balance(prepared, warnings))
        return found

    def _doubts(self, found: Sequence[Comparison], sign: int) -> Iterator[str]:
        if sign < 0 and all(own.statement.is_sign_stated for own in found):
            yield "The file's debits were taken for money in, and its credits for money out."
        for own in found:
            if (
                len(own.missing) > 4
                and len(own.extra) > 4
                and len(own.matches) < len(own.extra) / 4
            ):
                yield (
                    f"Hardly any row matches, though {self.name} has entries on these days."
                    " Check that it is the right account, and how the statement was read."
                )

    @collector_paused()
    def with_statement(
        self, reading: Reading, given: Layout, remembered: Layout, closing: Decimal | None = None
    ) -> Reconciliation:
        """Reconciles with a statement. `closing` replaces its own closing balance."""
        books, evidence = self.books, self.evidence
        own = fitting.of_one_account(reading.statements, evidence, given.number, remembered.number)
        if not evidence.currencies or given.currency:  # a new account takes any currency
            coded = {s.currency for s in own if s.currency.isupper()}
            new = {given.currency} if given.currency else coded
            self._registers |= {c: Register.of(books, self.name, c) for c in new if c}
        own, warnings = fitting.in_currencies(own, self._registers, given.currency)
        is_whole, is_settled = reading.is_whole and not warnings, own[0].is_sign_settled
        if is_settled:
            sign, why = 1, "CR is money in, and DR money out"
        elif given.sign:
            sign, why = (1 if given.sign == "same" else -1), "as you said"
        else:
            sign, why = fitting.sign_of(own, evidence, remembered, self._is_debt)
        own = [statement if sign > 0 else statement.reversed() for statement in own]
        if closing is not None:
            if own[1:]:
                raise StatementError("A closing balance is for one currency: name it.")
            own = [replace(own[0], opening=None, closing=closing, closing_day=None, balance_sign=0)]
        found = [self._compared(statement, warnings) for statement in own]
        closings = [closing_of(comparison, books, self.name) for comparison in found]
        assertions = [
            assertion_for(books, self.name, one.statement.currency, balance, one)
            for one, balance in zip(found, closings, strict=True)
            if is_whole
            if not (one.missing or one.extra or one.differing) and (not balance or balance.agrees)
        ]
        how = "as in the file" if sign > 0 else "the reverse of the file's"
        doubts = [*self._doubts(found, sign)]
        is_guess = why == fitting.BY_HABIT and not any(one.matches for one in found)
        has_several = len({statement.number for statement in reading.statements}) > 1
        taken = "same" if sign > 0 else "reversed"
        layout = replace(
            reading.layout,
            dates=reading.layout.dates or remembered.dates,
            sign=remembered.sign if is_settled else None if is_guess else taken,
            number=own[0].number if has_several else reading.layout.number,
        )
        return Reconciliation(
            self.name,
            found,
            [*filter(None, closings)],
            [*filter(None, assertions)],
            [*reading.facts, ("Signs", f"{how} ({why})")],
            [*reading.warnings, *warnings, *doubts],
            reading.signature,
            layout,
            is_whole and not (doubts or reading.warnings or is_guess),
            is_whole,
        )

    def with_balance(self, number: Decimal, day: date, currency: str | None) -> Reconciliation:
        """Reconciles with `number`, the bank's balance at the end of `day`."""
        currency = currency or next(iter(self._registers))
        if currency not in self._registers:
            raise StatementError(f"{self.name} has never held {currency[:20]}.")
        if self._is_debt:
            number = fitting.nearer(number, self._registers[currency].balance(day + ONE_DAY))
        closing = closing_alone(self.books, self.name, currency, day, number)
        line = closing.agrees and assertion_for(self.books, self.name, currency, closing, None)
        return Reconciliation(self.name, (), [closing], [line] if line else [])
