"""Finds the entry that a draft repeats, if the books have it already.

A row that is left out as a duplicate is lost without a trace. So a pair is sure only if its ids or
its names agree, and one that merely may be the same payment is for the owner to look at.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from beancount.core import data

from beancount_rag.history.duplicates.signs import repeat_rate
from beancount_rag.history.matching.movements import Movement, movement_of
from beancount_rag.history.matching.pairs import WINDOW_DAYS, Pair, match
from beancount_rag.history.matching.wording import wording_of
from beancount_rag.history.merchants import FIRST_WORD, Merchants
from beancount_rag.history.parties import are_numbered_apart
from beancount_rag.ledger.books import BALANCE_ROOTS, FLOW_ROOTS, Books
from beancount_rag.text.name_words import is_bank_text, name_key

#: An amount that repeats this often within the window is a habit.
_HABIT = 0.2
#: One wording holds all of the other's name. "Cafe Roma" and "Cafe Luna" agree less.
_ONE_NAME = 0.7


class Repeat(NamedTuple):
    """The entry that a row repeats, and whether that is sure."""

    original: data.Transaction
    is_sure: bool


class _Posted(NamedTuple):
    entry: data.Transaction
    movement: Movement

    @property
    def name(self) -> str:
        return self.entry.payee or self.entry.narration or ""

    @property
    def is_the_banks(self) -> bool:
        """Whether it came from a statement. A name in capitals, such as IKEA, does not tell."""
        texts = [self.movement.payee, *self.movement.text.split("\n")]
        return bool(self.movement.ids) or any(is_bank_text(t) and not t.isalpha() for t in texts)


def _name_one_party(row: _Posted, booked: _Posted, pair: Pair) -> bool:
    if pair.agreement >= _ONE_NAME:
        return True
    typed = [one for one in (row, booked) if not one.is_the_banks]
    others = [one for one in (row, booked) if one.is_the_banks]
    # A bank shortens names in its own ways: WHOLEFDS.
    return any(Merchants([a.name]).match(b.name).score > FIRST_WORD for a in typed for b in others)


class Originals:
    """The originals of one import's rows. A posting is that of at most one row of a statement."""

    def __init__(self, books: Books) -> None:
        self._books = books
        self._added: dict[str, list[_Posted]] = defaultdict(list)
        #: The date of the row that took a posting. An overlapping statement has that row again.
        self._taken: dict[tuple[int, str], date] = {}

    def _postings(self, entry: data.Transaction) -> Iterator[tuple[str, _Posted]]:
        for posting in entry.postings:
            number = posting.units and posting.units.number
            is_held = self._books.root(posting.account) in BALANCE_ROOTS
            if is_held and isinstance(number, Decimal) and number:
                yield posting.account, _Posted(entry, movement_of(entry, posting, self._books))

    def add(self, entry: data.Transaction) -> None:
        """One from another file of the same import: a transfer is on both banks' statements."""
        for account, posted in self._postings(entry):
            self._added[account].append(posted)

    def _booked(self, account: str, rows: Sequence[_Posted]) -> list[_Posted]:
        numbers, books = {row.movement.number for row in rows}, self._books
        legs = (leg for leg in books.legs_in.get(account, ()) if leg.number in numbers)
        own = [
            _Posted(leg.transaction, movement_of(leg.transaction, leg.posting, books))
            for leg in legs
        ]
        return own + self._added[account]

    def _is_transfer(self, entry: data.Transaction) -> bool:
        return all(self._books.root(p.account) not in FLOW_ROOTS for p in entry.postings)

    def _is_sure(self, row: _Posted, booked: _Posted, pair: Pair) -> bool | None:
        """None for two payments."""
        if are_numbered_apart(row.entry.payee or "", booked.entry.payee or ""):
            return None
        if row.entry.links & booked.entry.links and pair.delay == 0:
            return True
        if _name_one_party(row, booked, pair):
            # A bank gives one payment the same date each time.
            is_same_text = wording_of(row.movement) == wording_of(booked.movement)
            return not (pair.delay and is_same_text and booked.is_the_banks)
        ours, theirs = ({p.account for p in one.entry.postings} for one in (row, booked))
        if not ours <= theirs and not (self._is_transfer(row.entry) and not pair.delay):
            return None
        if self._is_transfer(booked.entry):
            return ours == theirs  # each bank has its own words for it
        are_named = all(one.entry.payee and not is_bank_text(one.name) for one in (row, booked))
        return None if are_named or (row.is_the_banks and booked.is_the_banks) else False

    def _of_account(self, account: str, rows: Sequence[_Posted]) -> Iterator[tuple[int, Repeat]]:
        booked = self._booked(account, rows)
        days: dict[tuple[str, Decimal], set[int]] = defaultdict(set)
        for one in booked:
            days[name_key(one.name), one.movement.number].add(one.movement.day)
        habits = {
            key for key, own in days.items() if repeat_rate(sorted(own), WINDOW_DAYS) > _HABIT
        }

        def verdict(pair: Pair) -> bool | None:
            row, other = rows[pair.row], booked[pair.booked]
            # The same fare or coffee every other day is no duplicate of yesterday's.
            if pair.delay and (name_key(other.name), other.movement.number) in habits:
                return None
            if self._taken.get((id(other.entry), account), row.entry.date) != row.entry.date:
                return None
            return self._is_sure(row, other, pair)

        movements = [one.movement for one in rows], [one.movement for one in booked]
        for pair in match(*movements, accept=lambda pair: verdict(pair) is not None):
            row, other = rows[pair.row], booked[pair.booked]
            ids = {**other.movement.other_ids, **other.movement.ids}.items()
            is_sure = not ids.isdisjoint(row.movement.ids.items()) or bool(verdict(pair))
            self._taken[id(other.entry), account] = row.entry.date
            yield pair.row, Repeat(other.entry, is_sure)

    def repeats(self, entries: Sequence[data.Transaction | None]) -> list[Repeat | None]:
        """For the rows of one statement. Each is looked for in its first account that has it."""
        found: list[Repeat | None] = [None] * len(entries)
        postings = [list(self._postings(entry)) if entry else [] for entry in entries]
        for turn in range(max(map(len, postings), default=0)):
            by_account: dict[str, dict[int, _Posted]] = defaultdict(dict)
            for place, own in enumerate(postings):
                if own[turn:] and not found[place]:
                    account, (entry, moved) = own[turn]
                    # The ids of a row are those of its own bank.
                    moved = moved if turn else replace(moved, ids={**moved.other_ids, **moved.ids})
                    by_account[account][place] = _Posted(entry, moved)
            for account, rows in by_account.items():
                places = list(rows)
                for row, repeat in self._of_account(account, list(rows.values())):
                    found[places[row]] = repeat
        return found

    def originals(
        self, entries: Sequence[data.Transaction | None]
    ) -> list[data.Transaction | None]:
        """The entry that each may repeat, surely or not."""
        return [repeat and repeat.original for repeat in self.repeats(entries)]
