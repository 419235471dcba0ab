"""One method for each kind of mistake. A round plants one of each, on different payees."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise
from typing import Any

from beancount.core import data
from beancount.core.amount import Amount
from beancount.parser import printer
from dateutil.relativedelta import relativedelta

from benchmarks.planting.draft import Draft, Spot, spot_of
from benchmarks.planting.targets import Targets, name, number

Entry = data.Transaction
_BANK_WORDINGS = ("POS DEBIT {} {}", "{} *{}", "CARD PURCHASE {:.10} REF {}", "SQ *{:.8} {}", "{}")
_FACTORS = tuple(map(Decimal, ("10", "10", "100", "100", "0.1", "0.01")))
_PLACEHOLDERS = ("Uncategorized", "FIXME", "Unknown", "TODO")


class NoTargetError(Exception):
    """This ledger has no entry in which to plant such a mistake."""


@dataclass(frozen=True)
class Plant:
    """A planted mistake."""

    #: Where a finding would point, and the entry as it now reads.
    spot: Spot
    entry: data.Directive


def _scaled(entry: Entry, factor: Decimal) -> Entry:
    def scale(posting: data.Posting) -> data.Posting:
        currency = posting.units.currency if posting.units else ""
        return posting._replace(units=Amount(round(number(posting) * factor, 2), currency))

    return entry._replace(postings=[scale(posting) for posting in entry.postings])


class Planter:
    """Plants mistakes in a draft. A method raises NoTargetError if it finds no place."""

    def __init__(self, targets: Targets, draft: Draft, chance: random.Random) -> None:
        self._targets, self._draft, self._chance = targets, draft, chance
        self._used: set[str] = set()

    def _pick(self, entries: Sequence[Entry], fits: Callable[[Entry], object] = bool) -> Entry:
        for entry in self._chance.sample(entries, len(entries)):
            if name(entry) not in self._used and fits(entry):
                self._used.add(name(entry))
                return entry
        raise NoTargetError

    def _change(self, old: data.Directive, new: data.Directive) -> Plant:
        return Plant(self._draft.replace(old, new), new)

    def _copy(self, original: Entry, days: int, **changes: Any) -> Plant:
        copy = original._replace(date=original.date + timedelta(days), **changes)
        return Plant(self._draft.append(printer.format_entry(copy), spot_of(original).file), copy)

    def _moved(self, entry: Entry, account: str) -> Plant:
        old = self._targets.flow(entry)
        postings = [p._replace(account=account) if p is old else p for p in entry.postings]
        return self._change(entry, entry._replace(postings=postings))

    def _imported(self, original: Entry, text: str) -> Plant:
        """A few days later, in other words, with nothing that its owner had added."""
        return self._copy(
            original,
            self._chance.randint(0, 4),
            payee=text if original.payee else None,
            narration="" if original.payee else text,
            meta={},
            tags=frozenset(),
            links=frozenset(),
            postings=[posting._replace(meta=None) for posting in original.postings],
        )

    def duplicate(self) -> Plant:
        """An entry again, up to two days later."""
        original = self._pick(self._targets.plain, self._targets.is_single)
        return self._copy(original, self._chance.choice((0, 0, 1, 2)))

    def duplicate_in_bank_words(self) -> Plant:
        """An entry again, as a bank would word it."""
        original = self._pick(
            self._targets.simple, lambda e: name(e) and self._targets.is_single(e)
        )
        wording, reference = self._chance.choice(_BANK_WORDINGS), self._chance.randint(1000, 99999)
        return self._imported(original, wording.format(name(original).upper(), reference))

    def transfer_from_both_banks(self) -> Plant:
        """A transfer again, in the other bank's words."""
        original = self._pick(self._targets.transfers, self._targets.is_single)
        texts = ("ONLINE TRANSFER FROM CHK 4471", "Payment received, thank you", "Incoming credit")
        return self._imported(original, self._chance.choice(texts))

    def _recategorised(self, entries: Sequence[Entry]) -> Plant:
        books = self._targets.books
        entry = self._pick(
            entries, lambda e: books.root(self._targets.flow(e).account) == "expenses"
        )
        own = {self._targets.flow(other).account for other in self._targets.by_name[name(entry)]}
        opened = {e.account for e in books.of_type(data.Open) if e.date <= entry.date}
        others = sorted(books.under("expenses") & opened & books.legs_in.keys() - own)
        if not others:
            raise NoTargetError
        return self._moved(entry, self._chance.choice(others))

    def wrong_category(self) -> Plant:
        """A known payee's expense in an account that it never had."""
        return self._recategorised(self._targets.settled)

    def wrong_category_once_seen(self) -> Plant:
        """The same for a payee that occurs once."""
        return self._recategorised(self._targets.once_seen)

    def slipped_decimal(self) -> Plant:
        """A known payee's amount, shifted out of its usual range."""
        factor = self._chance.choice(_FACTORS)
        entry = self._pick(self._targets.known, lambda e: self._targets.stands_out(e, factor))
        return self._change(entry, _scaled(entry, factor))

    def slipped_decimal_any_spread(self) -> Plant:
        """The same, though it may land within that range."""
        entry = self._pick(self._targets.known)
        return self._change(entry, _scaled(entry, self._chance.choice(_FACTORS)))

    def slipped_decimal_once_seen(self) -> Plant:
        """The same for a payee that occurs once."""
        entry = self._pick(self._targets.once_seen)
        return self._change(entry, _scaled(entry, self._chance.choice(_FACTORS)))

    def reversed_sign(self) -> Plant:
        """A known payee's entry with its signs reversed."""
        entry = self._pick(self._targets.known)
        return self._change(entry, _scaled(entry, Decimal(-1)))

    def wrong_year(self) -> Plant:
        """An entry dated a year off, or ten years early."""
        entry, years = self._pick(self._targets.plain), self._chance.choice((-1, -1, 1, 1, -10))
        return self._change(entry, entry._replace(date=entry.date + relativedelta(years=years)))

    def misspelt_payee(self) -> Plant:
        """A known payee with one slip of the finger."""

        def letters(entry: Entry) -> list[int]:
            text = entry.payee or (entry.narration or "")[:12]
            pairs = enumerate(pairwise(text[1:]), 1)
            return [at for at, (a, b) in pairs if (a + b).isalpha() and a.lower() != b.lower()]

        entry = self._pick(self._targets.known, lambda e: len(name(e)) >= 4 and letters(e))
        text, at = entry.payee or entry.narration or "", self._chance.choice(letters(entry))
        one, two = text[at], text[at + 1]
        other = self._chance.choice([c for c in "aeinrst" if c != one.lower()])
        slip = self._chance.choice((two + one, two, one + one + two, other + two))
        typed = text[:at] + slip + text[at + 2 :]
        new = entry._replace(payee=typed) if entry.payee else entry._replace(narration=typed)
        return self._change(entry, new)

    def missing_payment(self) -> Plant:
        """A monthly payment taken out. A finding would point at the one before."""
        entry = self._pick([entry for group in self._targets.monthly for entry in group[1:-1]])
        group = self._targets.by_name[name(entry)]
        self._draft.replace(entry, None)
        before = group[group.index(entry) - 1]
        return Plant(spot_of(before), before)

    def price_jump(self) -> Plant:
        """A rise of a price that had stood for three months, once or from then on."""
        flow = self._targets.flow
        steady = [
            entry
            for group in self._targets.monthly
            for at, entry in enumerate(group[3:], 3)
            if len({flow(e).units for e in group[at - 3 : at + 1]}) == 1 and number(flow(entry)) > 1
        ]
        entry, factor = self._pick(steady), Decimal(self._chance.randint(130, 200)) / 100
        group = self._targets.by_name[name(entry)]
        for later in group[group.index(entry) + 1 :] if self._chance.random() < 0.5 else ():
            self._change(later, _scaled(later, factor))
        return self._change(entry, _scaled(entry, factor))

    def _new_account(self, leaf: str) -> str:
        return f"{self._targets.books.options['name_expenses']}:{leaf}"

    def placeholder(self) -> Plant:
        """An entry moved to an account such as Expenses:Uncategorized."""
        entry = self._pick(self._targets.simple)
        account = self._new_account(self._chance.choice(_PLACEHOLDERS))
        if account not in self._targets.books.accounts:
            self._draft.append(f"1900-01-01 open {account}\n")
        return self._moved(entry, account)

    def flag(self) -> Plant:
        """A ! on an entry or on a posting."""
        entry = self._pick(self._targets.plain)
        postings = [entry.postings[0]._replace(flag="!"), *entry.postings[1:]]
        ways = entry._replace(flag="!"), entry._replace(postings=postings)
        return self._change(entry, self._chance.choice(ways))

    def ledger_error(self) -> Plant:
        """An account that was never opened, or an entry that does not balance."""
        entry = self._pick(self._targets.simple)
        if self._chance.random() < 0.5:
            return self._moved(entry, self._new_account("Never-Opened"))
        postings = [_scaled(entry, Decimal(2)).postings[0], entry.postings[1]]
        return self._change(entry, entry._replace(postings=postings))

    def missing_document(self) -> Plant:
        """A `document` line for a file that does not exist."""
        entry = self._pick(self._targets.plain)
        account = entry.postings[0].account
        document = data.Document({}, entry.date, account, "statement-gone.pdf", None, None)
        return Plant(self._draft.append(printer.format_entry(document)), document)

    def failed_assertion(self) -> Plant:
        """An assertion of another amount."""
        assertions = self._targets.books.of_type(data.Balance)
        if not assertions:
            raise NoTargetError
        entry = self._chance.choice(assertions)
        typed = (entry.amount.number or 0) + Decimal(self._chance.randint(100, 9999)) / 100
        return self._change(entry, entry._replace(amount=Amount(typed, entry.amount.currency)))

    def changed_history(self) -> Plant:
        """A day earlier, which no assertion notices."""
        assertions = self._targets.books.of_type(data.Balance)
        through, days = {e.account: e.date for e in assertions}, {e.date for e in assertions}
        entry = self._pick(
            self._targets.simple,
            lambda e: (
                e.date not in days
                and any(e.date < through.get(p.account, e.date) for p in e.postings)
            ),
        )
        return self._change(entry, entry._replace(date=entry.date - timedelta(1)))
