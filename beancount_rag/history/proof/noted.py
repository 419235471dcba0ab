"""The bank's running balance, where an importer or the owner has noted it on the entries.

No key or word is looked for. A number is a running balance if it moves as the account does.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, groupby, pairwise, product
from pathlib import Path

from beancount.core import data
from beancount.core.amount import Amount

from beancount_rag.ledger.books import BALANCE_ROOTS, Books
from beancount_rag.ledger.encodings import decoded
from beancount_rag.ledger.legs import Leg, user_metadata

_NUMBER = re.compile(
    r"(?<![a-zA-Z\d.,/])(?<!\d:)(?P<minus>[-−(][^\w\s]?)?(?:[A-Z]{1,3}\$?)?"
    r"(?P<whole>\d{1,3}(?:[.,'’ \u00a0\u202f]\d{2,3}(?=[.,'’ \u00a0\u202f]\d{3}))*"
    r"(?:[.,'’ \u00a0\u202f]\d{3}(?!\d))+|\d{1,15})(?:[.,](?P<part>\d{1,18}))?(?P<after>-(?!\w))?"
)
_COMMENT = re.compile(r'(?:[^";]|"(?:[^"\\]|\\.)*")*;(.*)')
#: The days on which a number must move with the account, and their share of those tried.
_LEAST_DAYS, _SHARE = 5, 0.6
#: So many entries are tried at the start, in the middle and at the end.
_TRIED = 40


@dataclass(slots=True, eq=False)
class Row:
    """A transaction as its account's statement has it."""

    leg: Leg
    number: Decimal
    day: int
    #: After this row, with the ledger's sign.
    balance: Decimal | None = None


def numbers_in(value: object) -> list[Decimal]:
    """The numbers in a text or a metadata value, with any decimal mark and grouping."""
    value = value.number if isinstance(value, Amount) else value
    if not isinstance(value, str):
        return [value] if isinstance(value, Decimal) else []
    return [
        Decimal(f"{re.sub(r'[^0-9]', '', found['whole']) or 0}.{found['part'] or ''}")
        * (-1 if found["minus"] or found["after"] else 1)
        for found in _NUMBER.finditer(value[:500])
    ]


class _Remarks:
    """All that is written on an entry, by where it stands."""

    def __init__(self) -> None:
        self._lines: dict[str, Sequence[str]] = {}

    def _comment(self, entry: data.Transaction) -> str:
        name, first = entry.meta.get("filename") or "<", entry.meta.get("lineno") or 1
        if name not in self._lines:
            self._lines[name] = ()
            # An encrypted file has no comments that can be read, and a plugin's entry no file.
            with suppress(OSError, ValueError):
                self._lines[name] = decoded(Path(name).read_bytes()).split("\n")
        found = []
        for at, line in enumerate(self._lines[name][first - 1 : first + 40]):
            if at and not line.startswith((" ", "\t")):
                break
            if ";" in line and (comment := _COMMENT.match(line)):
                found.append(comment[1])
        return " ; ".join(found)

    def keys(self, leg: Leg) -> list[str]:
        return [*user_metadata(leg.transaction.meta), *user_metadata(leg.posting.meta), ";", '"']

    def read(self, leg: Leg, key: str) -> list[Decimal]:
        entry = leg.transaction
        if key in (";", '"'):
            return numbers_in(self._comment(entry) if key == ";" else entry.narration)
        return numbers_in((leg.posting.meta or {}).get(key, entry.meta.get(key)))


def _rows(legs: Sequence[Leg]) -> list[Row]:
    owns = ([*own] for _, own in groupby(legs, key=lambda leg: leg.transaction_id))
    return [
        Row(own[-1], sum((leg.number for leg in own), Decimal(0)), own[0].date.toordinal())
        for own in owns
    ]


def offsets(rows: Sequence[Row], balances: Sequence[Decimal | None]) -> dict[int, set[Decimal]]:
    """By day: how far its last noted balance is above the books' balance at its end.

    Whatever order the entries are in, the last is one from which none of them starts.
    """
    totals = accumulate(row.number for row in rows)
    ends = {row.day: total for row, total in zip(rows, totals, strict=True)}
    found, starts = defaultdict[int, set[Decimal]](set), defaultdict(set)
    for row, balance in zip(rows, balances, strict=True):
        if balance is not None:
            found[row.day].add(balance - ends[row.day])
            starts[row.day].add(balance - ends[row.day] - row.number)
    return {day: some - starts[day] or some for day, some in found.items()}


def _agreement(rows: Sequence[Row], balances: Sequence[Decimal | None]) -> int:
    """On how many days the balances move as the rows do, if they do on most."""
    days = [*offsets(rows, balances).values()]
    held = sum(not one.isdisjoint(other) for one, other in pairwise(days))
    varies = 2 * len(set(balances) - {None}) > len(days)
    return held if varies and held >= max(_LEAST_DAYS, _SHARE * (len(days) - 1)) else 0


def _reading(legs: Sequence[Leg], remarks: _Remarks) -> tuple[str, int, int] | None:
    """Where the balance is written, whether as the first or the last number, and its sign."""
    scores: dict[tuple[str, int, int], int] = defaultdict(int)
    for start in {0, max(len(legs) - _TRIED, 0) // 2, max(len(legs) - _TRIED, 0)}:
        rows = _rows(legs[start : start + _TRIED])
        for key in {key for row in rows for key in remarks.keys(row.leg)}:
            numbers = [remarks.read(row.leg, key) for row in rows]
            for at, sign in product((0, -1), (1, -1)) if any(numbers) else ():
                balances = [sign * some[at] if some else None for some in numbers]
                scores[key, at, sign] += _agreement(rows, balances)
    ways = sorted((way for way in scores if scores[way]), reverse=True)
    return max(ways, key=scores.__getitem__, default=None)


def noted_statements(books: Books) -> Iterator[list[Row]]:
    """The rows of each account and currency that has a running balance, in date order."""
    remarks = _Remarks()
    for account in sorted(books.under(*BALANCE_ROOTS) & books.legs_in.keys()):
        legs = books.legs_in[account]
        for _, own in legs.split(legs.currencies.codes):
            if len(own) > _LEAST_DAYS and (reading := _reading(own, remarks)):
                (key, at, sign), rows = reading, _rows(own)
                for row in rows:
                    numbers = remarks.read(row.leg, key)
                    row.balance = sign * numbers[at] if numbers else None
                yield rows
