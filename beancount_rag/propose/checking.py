"""Writes an entry as Beancount text, and has Beancount check such text against a ledger."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from itertools import pairwise
from typing import Any

from beancount.core import data
from beancount.core.amount import Amount
from beancount.core.inventory import Inventory
from beancount.ops import validation
from beancount.parser import booking, grammar, lexer, parser, printer

from beancount_rag.errors import DraftError
from beancount_rag.ledger.books import ROOTS, Books
from beancount_rag.ledger.fava_helpers import Layout
from beancount_rag.propose.typed_text import restored
from beancount_rag.text.normalise import UNPRINTABLE

MAX_ENTRY = 20_000
#: Questions refuse a ledger that holds a longer number.
MAX_DIGITS = 18

_KEY = re.compile(r"[a-z][a-zA-Z0-9_-]+")
_CHECKS: tuple[Callable[[Any, Any], list[Any]], ...] = (
    validation.validate_active_accounts,
    validation.validate_currency_constraints,
    validation.validate_check_transaction_balances,
)


def printable_line(line: str) -> str:
    """The line with a space for each control character."""
    return UNPRINTABLE.sub(" ", line).rstrip()


def one_line(text: str) -> str:
    """The text on one line, with single spaces."""
    return " ".join(printable_line(text).split())


def check_digits(entry: data.Transaction) -> None:
    """Raise a DraftError if an amount, cost or price is too long to be kept in the books."""
    for posting in entry.postings:
        for part in (posting.units, posting.cost, posting.price):
            for number in part if isinstance(part, tuple) else ():
                if isinstance(number, Decimal) and number.copy_abs() >= 10**MAX_DIGITS:
                    raise DraftError(
                        f"The amount for {posting.account} has more than {MAX_DIGITS} digits"
                        " before the decimal point."
                    )


def _printable(meta: data.Meta | None) -> data.Meta:
    """Importers leave keys and values of their own, which a ledger file cannot hold."""
    return {
        key: value if isinstance(value, Decimal | date | Amount | bool) else one_line(str(value))
        for key, value in (meta or {}).items()
        if _KEY.fullmatch(key) and value is not None
    }


def _may_divide_by_zero(text: str) -> bool:
    """That crashes Beancount's parser, and the process with it."""
    tokens = list(lexer.lex_iter_string(text.encode(errors="replace")))
    divisors = (after for token, after in pairwise(tokens) if token[0] == "SLASH")
    return any(kind != "NUMBER" or not value for kind, _, _, value in divisors)


def parse(text: str, books: Books, filename: str = "<draft>") -> tuple[list[Any], list[Any]]:
    """Entries and errors, with this ledger's root names. Plugins and includes are not followed."""
    if "/" in text and _may_divide_by_zero(text):
        source = data.new_metadata(filename, 1)
        return [], [grammar.ParserError(source, "A divisor must be a number other than 0", None)]
    roots = "".join(f'option "name_{root}" "{books.options[f"name_{root}"]}"\n' for root in ROOTS)
    content = f"{roots}{text}\n".encode(errors="replace")
    entries, errors, _ = parser.parse_string(content, filename, report_firstline=1 - len(ROOTS))
    return entries, errors


def cause(error: Any) -> str:
    """The first line of one of Beancount's errors."""
    return one_line(str(error.message).partition("\n")[0]).rstrip(".")[:300]


class Checker:
    """Prints and checks entries for one ledger."""

    def __init__(self, books: Books) -> None:
        self._books, self.layout = books, Layout(books.of_type(data.Custom))
        self._lifetimes: dict[str, list[Any]] = defaultdict(list)
        for entry in books.entries:
            if isinstance(entry, data.Open | data.Close):
                self._lifetimes[entry.account].append(entry)

    def as_text(self, entry: data.Transaction) -> str:
        """The printer escapes quotes and backslashes, and each text is kept to one line."""
        plain = entry._replace(
            meta=_printable(entry.meta),
            payee=entry.payee and one_line(entry.payee),
            narration=one_line(entry.narration or ""),
            postings=[p._replace(meta=_printable(p.meta)) for p in entry.postings],
        )
        indent = " " * max(self.layout.indent, 1)
        printed = printer.format_entry(plain, prefix=indent).splitlines()
        text = "".join(f"{printable_line(line)}\n" for line in restored(entry, printed, indent))
        return "".join(f"{line.rstrip()}\n" for line in self.layout.aligned(text).splitlines())

    def _lots(self, entry: data.Transaction) -> dict[str, Inventory]:
        held: dict[str, Inventory] = defaultdict(Inventory)
        for account in {posting.account for posting in entry.postings if posting.cost}:
            for leg in self._books.legs_in.get(account, ()):
                if leg.date <= entry.date:
                    held[account].add_position(leg.posting)
        return held

    def checked(self, text: str) -> data.Transaction:
        """The one transaction in `text`, with every amount filled in. Or else a DraftError."""
        if len(text) > MAX_ENTRY:
            raise DraftError(f"The entry has {len(text):,} characters. The limit is {MAX_ENTRY:,}.")
        entries, errors = parse(text, self._books)
        if errors:
            raise DraftError(f"Beancount cannot read the entry: {cause(errors[0])}.")
        # An option, a plugin or an include is no entry, and would pass unseen.
        outdented = [line for line in text.split("\n") if re.match(r"[^\s;]", line)]
        if len(entries) != 1 or len(outdented) != 1 or not isinstance(entries[0], data.Transaction):
            raise DraftError("A draft is one transaction, with each text on one line, and no more.")
        if len(entries[0].postings) < 2:
            raise DraftError("A transaction needs two postings or more.")
        accounts = sorted({posting.account for posting in entries[0].postings})
        around = [entry for account in accounts for entry in self._lifetimes.get(account, ())]
        options = self._books.options
        ordered = sorted([*around, *entries], key=data.entry_sortkey)
        try:
            booked, errors = booking.book(ordered, options, self._lots(entries[0]))
            errors = errors or [error for check in _CHECKS for error in check(booked, options)]
        except (ArithmeticError, TypeError) as error:
            raise DraftError("Beancount cannot work out the entry's amounts.") from error
        if errors:
            raise DraftError(f"Beancount refuses the entry: {cause(errors[0])}.")
        whole = next(entry for entry in booked if isinstance(entry, data.Transaction))
        check_digits(whole)
        return whole
