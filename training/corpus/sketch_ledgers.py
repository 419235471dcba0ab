"""The ledger that a sketch's settings and entry lines stand for."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from random import Random

from beancount import loader
from dateutil.relativedelta import relativedelta

from beancount_rag.ledger.books import ROOTS, Books

START, TODAY = date(2023, 1, 1), date(2025, 12, 18)
DAYS = (TODAY - START).days


def _days(when: str, random: Random) -> list[date]:
    if when in ("monthly", "yearly"):
        first, step = START + timedelta(random.randrange(17)), 1 if when == "monthly" else 12
        return [first + relativedelta(months=month) for month in range(0, 36, step)]
    if when.isdigit():
        return sorted(START + timedelta(random.randrange(DAYS)) for _ in range(int(when)))
    return [date.fromisoformat(day) for day in when.split()]


def _metadata(value: str) -> str:
    """A date or a number is written as one, and anything else as a text."""
    return value if re.fullmatch(r"\d{4}-\d\d-\d\d|[1-9]\d{0,3}(\.\d+)?", value) else f'"{value}"'


class _Writer:
    def __init__(self, settings: Sequence[str], random: Random) -> None:
        self.random = random
        self.settings: dict[str, list[list[str]]] = defaultdict(list)
        for name, *values in map(str.split, settings):
            self.settings[name].append(values)
        self.currency = self.settings["currency"][0][0]
        self.held = {ticker for ticker, *_ in self.settings["commodity"]}
        self.priced = set(self.held)

    def _postings(self, to: str, source: str, number: Decimal, unit: str) -> Iterator[str]:
        first, *others = (account.strip() for account in to.split("+"))
        if unit in self.held:
            yield f"{first} {number} {unit} {{{self.random.randint(40, 90)} {self.currency}}}"
        else:
            yield f"{first} {number} {unit}"
        for account in others:
            share = round(abs(number) * self.random.randint(2, 20) / 100, 2)
            yield f"{account} {share} {self.currency if unit in self.held else unit}"
        yield source

    def entries(self, line: str) -> Iterator[str]:
        fields = [field.strip() for field in line.replace('"', "'").split("|")]
        when, to, source, amount, payees, narrations, marks = (*fields, "")[:7]
        number, unit = (*amount.split(), self.currency)[:2]
        self.priced.add(unit)
        tags = [mark for mark in marks.split() if mark[0] in "#^"]
        labels = " ".join(mark for mark in marks.split() if mark[0] == "@")
        metadata = [mark.partition("=") for mark in marks.split() if mark[0] not in "#^@"]
        for index, day in enumerate(_days(when, self.random)):
            payee, narration = (
                (said := texts.split(";"))[index % len(said)].strip()
                for texts in (payees, narrations)
            )
            varied = self.random.randint(50, 150) if when.isdigit() else 100
            head = [f'"{text}"' for text in ([payee] if payee else []) + [narration]]
            lines = [
                " ".join([f"{day} *", *head, *tags]),
                f'labels: "{labels}"',
                *(f"{key}: {_metadata(value)}" for key, _, value in metadata),
                *self._postings(to, source, round(Decimal(number) * varied / 100, 2), unit),
            ]
            yield "\n  ".join(lines)

    def directives(self) -> Iterator[str]:
        yield 'plugin "beancount.plugins.auto_accounts"\noption "booking_method" "NONE"'
        yield f'option "operating_currency" "{self.currency}"'
        for names in self.settings["roots"]:
            yield from (f'option "name_{r}" "{n}"' for r, n in zip(ROOTS, names, strict=True))
        for (end,) in self.settings["fiscal"]:
            yield f'{START} custom "fava-option" "fiscal-year-end" "{end}"'
        for ticker, *name in self.settings["commodity"]:
            yield f"{START} commodity {ticker}" + f'\n  name: "{" ".join(name)}"' * bool(name)
        for account, number in self.settings["budget"]:
            yield f'{START} custom "budget" {account} "monthly" {number} {self.currency}'
        for unit in sorted(self.priced - {self.currency}):
            for year in range(START.year, TODAY.year + 1):
                price = self.random.randint(40, 120) / (1 if unit in self.held else 80)
                yield f"{year}-01-01 price {unit} {price} {self.currency}"


def sketched_books(
    name: str, settings: Sequence[str], lines: Sequence[str], verbatim: str = ""
) -> tuple[Books, dict[str, set[int]]]:
    """The books, and the transactions that bear each @label. `verbatim` is more Beancount text."""
    writer = _Writer(settings, Random(name))
    written: list[str] = []
    for line in lines:
        try:
            written += writer.entries(line)
        except (ValueError, ArithmeticError) as error:
            raise ValueError(f"{name}: {error!r} in: {line}") from error
    text = "\n".join([*writer.directives(), *written, verbatim]) + "\n"
    entries, errors, options = loader.load_string(text)
    if errors:
        at = text.splitlines()[max((errors[0].source or {}).get("lineno", 1), 1) - 1]
        raise ValueError(f"{name}: {errors[0].message} at: {at}")
    books, labelled = Books(entries, errors, options), defaultdict(set)
    for index, entry in enumerate(books.transactions):
        for label in entry.meta.pop("labels", "").split():
            labelled[label].add(index)
    return books, dict(labelled)
