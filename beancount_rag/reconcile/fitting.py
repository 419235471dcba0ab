"""Fits a file's statements to an account: which of them are its own, and which sign is out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from beancount_rag.errors import StatementError, UnclearStatementError
from beancount_rag.history.proof.usual import Register
from beancount_rag.reconcile.evidence import Dated, Evidence, clear_winner
from beancount_rag.reconcile.statement import Layout, Statement
from beancount_rag.text.dates.money_words import CODES_NAMED
from beancount_rag.text.phrasing import counted, listed

BY_HABIT = "as is usual for such an account"


def dated(statements: Sequence[Statement], sign: int = 1) -> Iterator[Dated]:
    """The day and amount of each row, multiplied by `sign`."""
    return ((row.date, sign * row.number) for own in statements for row in own.rows)


def of_one_account(
    statements: Sequence[Statement], evidence: Evidence, given: str | None, remembered: str | None
) -> list[Statement]:
    """The statements of one of the bank's accounts, where a file holds several."""
    by_number = {
        own.number: [s for s in statements if s.number == own.number] for own in statements
    }
    if len(by_number) == 1:
        return list(statements)
    hits = {number: evidence.hits(dated(own), signed=False) for number, own in by_number.items()}
    number = given or (remembered if remembered in by_number else clear_winner(hits))
    if number not in by_number:
        sizes = {n: counted(sum(len(s.rows) for s in own), "row") for n, own in by_number.items()}
        raise UnclearStatementError("The file has several accounts. Which is it?", "number", sizes)
    return by_number[number]


def in_currencies(
    statements: Sequence[Statement], registers: dict[str, Register], given: str | None
) -> tuple[list[Statement], list[str]]:
    """The statements in a currency that the account has, and a warning of each other.

    `registers` has the account's currencies, the likeliest first.
    """
    if given and len(statements) == 1:
        return [replace(statements[0], currency=given)], []

    def hits(statement: Statement, currency: str) -> int:
        return len(Evidence(registers[currency].legs).hits(dated([statement]), signed=False))

    def meant(statement: Statement) -> str:
        """The account's currency that a symbol such as "$" stands for, or else the file's."""
        codes = [code for code in CODES_NAMED.get(statement.currency, ()) if code in registers]
        codes = [code for code in codes if all(code != own.currency for own in statements)] or codes
        if given and given in codes:
            return given
        if given or not codes[1:]:
            return next(iter(codes), statement.currency)
        counts = [hits(statement, code) for code in codes]
        if counts.count(max(counts)) > 1:
            question = f"Which currency is “{statement.currency}”?"
            raise UnclearStatementError(question, "currency", {code: code for code in codes})
        return codes[counts.index(max(counts))]

    kept, warnings, spelt = [], [], dict[str, str]()
    for own in statements:
        currency = meant(own) or max(registers, key=lambda currency: hits(own, currency))
        if spelt.setdefault(currency, own.currency) != own.currency:
            raise StatementError(
                f"The amounts name their currency in several ways, and two may be {currency}."
                " Write each with its code."
            )
        if currency == given or (currency in registers and not given):
            kept.append(replace(own, currency=currency))
        elif not given:
            rows = counted(len(own.rows), "row")
            warnings.append(f"Left out: {rows} in {currency}, which the account has never held.")
    if not kept:
        theirs = listed([own.currency for own in statements])
        raise StatementError(
            f"The statement is in {theirs}, and the account in {given or listed([*registers])}."
            " If that is the same currency, name the ledger's as the statement's currency."
        )
    return kept, warnings


def _usual_sign(statements: Sequence[Statement], evidence: Evidence, is_debt: bool) -> int:
    """1 or -1 where the rows or the balance tell it, and else 0."""
    rows = [row for own in statements for row in own.rows]
    habit = evidence.outward_share
    habit = (0.8 if is_debt else 0.5) if habit is None else habit
    share = sum(row.number < 0 for row in rows) / len(rows)
    is_clear = abs(habit - 0.5) > 0.15 and abs(share - 0.5) > 0.15 and len(rows) > 2
    by_habit = (1 if (habit > 0.5) == (share > 0.5) else -1) if is_clear else 0
    if not is_debt and not all(own.has_signs for own in statements):
        return by_habit
    if not is_debt:
        return 0 if by_habit < 0 and len(rows) > 4 else 1
    # What is owed is negative in the ledger.
    owed = sum(own.balance_sign * (own.closing or 0) for own in statements)
    by_balance = (owed < 0) - (owed > 0)
    return 0 if by_habit * by_balance < 0 else by_habit or by_balance


def sign_of(
    statements: Sequence[Statement], evidence: Evidence, remembered: Layout, is_debt: bool
) -> tuple[int, str]:
    """What turns the file's signs into the ledger's, and how that is known."""
    rows = [row for own in statements for row in own.rows]
    hits = {sign: evidence.hits(dated(statements, sign)) for sign in (1, -1)}
    is_stated = all(own.is_sign_stated for own in statements)
    if not is_stated and all(row.number > 0 for row in rows):
        inward, outward = hits[1], {(day, -number) for day, number in hits[-1]}
        only = len(inward - outward), len(outward - inward)
        if min(only) >= max(2, max(only) / 20):
            raise StatementError(
                "The amounts have no signs, though the books have some of them as money in and"
                " some as money out. Name the column that tells which as the direction."
            )
    if winner := clear_winner(hits, 3 if is_stated else 2):
        return winner, "the books agree"
    if remembered.sign:
        return (1 if remembered.sign == "same" else -1), "as before"
    if is_stated or not rows:
        return 1, "the file says so"
    if not is_debt and (proved := sum(own.balance_sign for own in statements)):
        return (1 if proved > 0 else -1), "the running balance says so"
    if sign := _usual_sign(statements, evidence, is_debt):
        return sign, BY_HABIT
    if winner := clear_winner(hits, 1):
        return winner, "the books agree"
    row = rows[0]
    ways = ("money out", "money in") if row.number < 0 else ("money in", "money out")
    question = f"Is “{row.words[:40]}”, {row.number:,f} on {row.date}, money in or out?"
    raise UnclearStatementError(
        question, "sign", dict(zip(("same", "reversed"), ways, strict=True))
    )


def nearer(number: Decimal, booked: Decimal) -> Decimal:
    """The debt or its negative, whichever is nearer to the books. Banks write it either way."""
    return min(-abs(number), abs(number), key=lambda own: abs(own - booked))


def with_ledger_balances(statement: Statement, booked: Decimal, is_debt: bool) -> Statement:
    """The statement with balances signed as its rows. The books end it at `booked`."""
    opening, closing, sign = statement.opening, statement.closing, statement.balance_sign
    if not sign and opening is not None and closing is not None and statement.total:
        sign = next((s for s in (1, -1) if s * (closing - opening) == statement.total), 0)
    if not sign:
        known = closing if closing is not None else opening
        near = booked if closing is not None else booked - statement.total
        sign = -1 if known and is_debt and nearer(known, near) != known else 1
    opening, closing = (None if own is None else sign * own for own in (opening, closing))
    if closing is None and opening is not None:
        closing = opening + statement.total
    return replace(statement, opening=opening, closing=closing, balance_sign=1)
