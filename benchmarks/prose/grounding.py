"""Whether a text's figures, dates and names are in the entries that it cites.

It reads the finished text, and shares no code with the product's own check.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations, product

from beancount.core import data
from beancount.parser import printer

_QUOTED = re.compile(r"“([^”]*?)…?”")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_FIGURE = re.compile(r"(?<![\w#-])-?\d[\d,]*(?:\.\d+)?(?![\w-])")
_NAME = re.compile(r"(?<!^)(?<![.!?] )\b[A-Z][^\W\d]+")
#: Any set of up to this many accounts may have been summed.
_COMBINED = 10


def _sums(entries: Sequence[data.Transaction], spellings: Mapping[str, str]) -> Iterator[Decimal]:
    """Of a root, a payee, or a set of accounts under one root; of debits, credits or both."""
    groups: dict[object, dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    for entry in entries:
        for posting in entry.postings:
            units, root = posting.units, posting.account.partition(":")[0]
            scopes = root, (root, spellings.get(entry.payee or "")), id(entry)
            if units and units.number:
                for side, scope in product((units.number > 0, None), scopes):
                    groups[units.currency, side, scope][posting.account] += units.number
    for by_account in groups.values():
        sums = {*by_account.values(), sum(by_account.values(), Decimal(0))}
        for count in range(2, len(by_account) if len(by_account) <= _COMBINED else 0):
            sums |= {sum(some, Decimal(0)) for some in combinations(by_account.values(), count)}
        yield from map(abs, sums)


def invented(
    text: str, entries: Sequence[data.Transaction], spellings: Mapping[str, str]
) -> list[str]:
    """The figures, dates and names that are neither in the entries, nor their sum or count."""
    source = " ".join(" ".join(map(printer.format_entry, entries)).replace('\\"', '"').split())
    source += " ".join(spellings.get(entry.payee or "", "") for entry in entries)
    found = [quote for quote in _QUOTED.findall(text) if quote not in source]
    text = re.sub(r" and \d+ more\b", "", _QUOTED.sub("", text))
    found += [day for day in _DATE.findall(text) if day not in source]
    counts = {len(entries), *Counter(entry.narration for entry in entries).values()}
    figures, written = {*_sums(entries, spellings), *counts}, set(re.findall(r"\d+", source))
    for figure in _FIGURE.findall(_DATE.sub("", text)):
        if abs(Decimal(figure.replace(",", ""))) not in figures and figure not in written:
            found.append(figure)
    return found + [name for name in _NAME.findall(text) if name not in source]
