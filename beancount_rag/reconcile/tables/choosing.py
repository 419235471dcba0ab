"""Chooses a table's decimal mark and its columns of amounts, or asks.

A running balance decides first, then the books, and last the headings.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal

from beancount_rag.errors import StatementError, UnclearStatementError
from beancount_rag.reconcile.evidence import Evidence, clear_winner
from beancount_rag.reconcile.tables.amounts import Amounts
from beancount_rag.reconcile.tables.columns import Column, currency_column, currency_in
from beancount_rag.reconcile.tables.figures import Figure, possible_marks, signed
from beancount_rag.reconcile.tables.grid import MONEY
from beancount_rag.reconcile.tables.running import Proof, proof_of, signs_from, walks
from beancount_rag.text.dates.money_words import CODES_NAMED


@dataclass(frozen=True)
class Choice:
    """The chosen amounts, with the columns of their currency and their running balance."""

    amounts: Amounts
    #: The rows of each currency. That of a file which names none is "".
    rows: Mapping[str, list[int]]
    currency: Column | None = None
    balance: Column | None = None
    #: By currency.
    proofs: Mapping[str, Proof] = field(default_factory=dict)


def decimal_mark(columns: Sequence[Column], evidence: Evidence, remembered: str | None) -> str:
    """The table's decimal mark, by its figures, the books or the last time. Or it asks."""
    numeric = [column for column in columns if column.is_numeric]
    money = [
        c for c in numeric if c.meanings & (MONEY | {"balance"}) and "foreign" not in c.meanings
    ]
    figures = {one for column in money or numeric for one in column.figures if one}
    amounts = {one for c in money if "balance" not in c.meanings for one in c.figures if one}
    if not any((votes := possible_marks(amounts)).values()):
        votes = possible_marks(figures)
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    unclear = sorted(one for one in figures if one.size(".") != one.size(","))
    if not unclear:
        return "."
    # Beside a bare 300, the mark of 1,200 parts thousands: no format keeps those zeros alone.
    if any(one.digits.isdigit() for one in figures) and any(o.digits[-1] == "0" for o in unclear):
        return "." if "," in unclear[0].digits else ","
    sizes = {mark: [(None, n) for one in unclear if (n := one.size(mark))] for mark in votes}
    hits = {mark: evidence.hits(own, signed=False) for mark, own in sizes.items()}
    if mark := clear_winner(hits, min(len(unclear), 2)) or remembered:
        return mark
    choices = {mark: f"{unclear[0].size(mark)}" for mark in votes}
    raise UnclearStatementError(f"How much is “{unclear[0].digits}”?", "decimal", choices)


def _currency(one: Figure, usual: str, is_mixed: bool) -> str:
    """Its code, or a symbol that may be several. A symbol counts only beside another currency."""
    codes = CODES_NAMED.get(one.symbol, [])
    if one.currency or not one.symbol or usual in codes:
        return one.currency
    if len(codes) == 1 and (is_mixed or usual):
        return codes[0]
    return one.symbol if is_mixed else ""


def _by_currency(amounts: Amounts, columns: Sequence[Column]) -> Choice:
    column, rows = currency_column(columns, amounts.main), defaultdict(list)
    usual = currency_in(amounts.main.name)
    figures = [own.figures for own in amounts.columns.values() if own.is_numeric]
    is_mixed = len({one.currency or one.symbol for own in figures for one in own if one} - {""}) > 1
    for row in range(len(amounts.numbers)):
        own = (_currency(one, usual, is_mixed) for cells in figures if (one := cells[row]))
        rows[column.cells[row] if column else next(filter(None, own), usual)].append(row)
    if len(rows) == 2 and "" in rows and not any(amounts.numbers[row] for row in rows[""]):
        return Choice(amounts, {max(rows): list(range(len(amounts.numbers)))}, column)
    return Choice(amounts, dict(rows), column)


def _proved(
    choice: Choice, columns: Sequence[Column], days: Sequence[date], mark: str
) -> Iterator[Choice]:
    """With each column that is a running balance of these amounts."""
    way, every = choice.amounts, list(range(len(days)))
    free = [c for c in columns if c.is_numeric and c not in way.columns.values() and c.filled]
    headed = [column for column in free if "balance" in column.meanings]
    # One balance through all currencies shows that they are only those of the purchases.
    splits = [choice, replace(choice, rows={"": every}, currency=None)][: len(choice.rows)]
    for column in headed or [c for c in free if not c.meanings & (MONEY | {"fee", "foreign"})][:4]:
        # Some banks write their balances with the other mark.
        votes = possible_marks(filter(None, column.figures))
        balances = signed(column.figures, max(votes, key=lambda own: (votes[own], own == mark)))
        for split in splits:
            orders = {currency: walks(rows, days) for currency, rows in split.rows.items()}
            tried = [way]
            for order in (
                next(iter(orders.values())) if way.is_unsigned and len(orders) == 1 else ()
            ):
                numbers = signs_from(order, way.numbers, balances)
                tried.append(replace(way, numbers=numbers, guessed=order[:1], rank=way.rank - 2))
            for own in tried:
                found = {c: proof_of(o, own.numbers, balances, days) for c, o in orders.items()}
                proofs = {currency: proof for currency, proof in found.items() if proof}
                steps = sum(proof.steps - len(proof.breaks) for proof in proofs.values())
                # One step can hold by chance in a column that nothing calls a balance.
                covered = sum(len(proof.order) for proof in proofs.values())
                if steps >= (1 if headed else 2) and 2 * covered > len(days):
                    yield replace(split, amounts=own, balance=column, proofs=proofs)


def _breaks(choice: Choice) -> int:
    return sum(len(proof.breaks) for proof in choice.proofs.values())


def _hits(amounts: Amounts, days: Sequence[date], evidence: Evidence) -> int:
    """With the sign that gives more."""
    rows = [(day, n) for day, n in zip(days, amounts.numbers, strict=True) if n]
    return max(len(evidence.hits((day, sign * n) for day, n in rows)) for sign in (1, -1))


def _by_sign(both: Sequence[Choice], days: Sequence[date], evidence: Evidence) -> Choice:
    """Of the two readings of a column that mixes "CR" with signs, that of the books. Or it asks."""
    by_sign = {choice.amounts.sign or "": choice for choice in both}
    hits = {
        sign: evidence.hits((d, n) for d, n in zip(days, own.amounts.numbers, strict=True) if n)
        for sign, own in by_sign.items()
    }
    if winner := clear_winner(hits, 1):
        return by_sign[winner]
    name = both[0].amounts.main.name
    question = f"{name} has both CR or DR and minus signs. Is a minus money in or out?"
    raise UnclearStatementError(question, "sign", {"same": "money out", "reversed": "money in"})


def _less_fees(plain: Amounts, ways: Sequence[Amounts]) -> list[list[Decimal | None]]:
    """Its numbers less each column of fees, unless its heading says that they are net."""
    return [
        list(way.numbers)
        for way in ways
        if way.roles.startswith(f"{plain.roles},fee=") and way.sign == plain.sign
        if "net" not in plain.main.meanings
    ]


def chosen_amounts(
    ways: Sequence[Amounts],
    columns: Sequence[Column],
    days: Sequence[date],
    mark: str,
    evidence: Evidence,
) -> Choice:
    """The one of `ways` that the balance, the books or the headings favour. Or it asks."""
    if not ways:
        raise StatementError("No column of amounts was found.")
    choices = [_by_currency(way, columns) for way in ways]
    proved = [own for choice in choices for own in _proved(choice, columns, days, mark)]
    if proved:
        fewest = min(map(_breaks, proved))
        choices = [choice for choice in proved if _breaks(choice) == fewest]
    distinct: dict[tuple[object, ...], Choice] = {}
    for choice in sorted(choices, key=lambda choice: -choice.amounts.rank):
        distinct.setdefault(tuple(choice.amounts.numbers), choice)
    if len(choices := list(distinct.values())) == 1:
        return choices[0]
    # Those that the books clearly speak against drop out. Proved ones differ only in the first row.
    hits = [_hits(choice.amounts, days, evidence) for choice in choices]
    margin = 1 if proved else max(2, max(hits) // 10)
    left = [choice for choice, own in zip(choices, hits, strict=True) if max(hits) - own < margin]
    rivals = [
        choice
        for choice in left
        if choice.amounts.rank == left[0].amounts.rank
        or (proved and "fee" in choice.amounts.columns)
    ]
    if len({choice.amounts.roles for choice in rivals}) == 1:
        is_mixed = len({choice.amounts.sign for choice in rivals}) > 1
        best = _by_sign(rivals, days, evidence) if is_mixed else left[0]
        # No heading tells whether the amounts include the fees.
        less = _less_fees(best.amounts, ways)
        left = [best, *(choice for choice in left if list(choice.amounts.numbers) in less)]
        hits = [_hits(choice.amounts, days, evidence) for choice in left]
        if hits.count(max(hits)) == 1:
            return left[hits.index(max(hits))]
    options = {choice.amounts.roles: choice.amounts.described for choice in left[:6]}
    raise UnclearStatementError("Which columns hold the amounts?", "columns", options)
