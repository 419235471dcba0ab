"""A ledger's names, by how much each is used."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Literal

from beancount_rag.history.parties import usual_spellings
from beancount_rag.ledger.books import Books

Kind = Literal["accounts", "payees", "narrations", "tags", "links", "commodities"]


def _counted(kind: Kind, books: Books) -> Counter[str]:
    entries = books.transactions
    match kind:
        case "accounts":
            return Counter({name: len(books.legs_in.get(name, ())) for name in books.accounts})
        case "payees":
            usual = usual_spellings(books)
            return Counter(usual.get(e.payee, e.payee) for e in entries if e.payee)
        case "narrations":
            return Counter(entry.narration for entry in entries if entry.narration)
        case "tags" | "links":
            return Counter(name for entry in entries for name in getattr(entry, kind) or ())
        case "commodities":
            used = Counter(p.units.currency for e in entries for p in e.postings if p.units)
            return Counter({name: used[name] for name in books.commodities})


def names_by_use(kind: Kind, books: Books) -> dict[str, int]:
    """The most used first: accounts and commodities by postings, the others by transactions."""

    def ordered() -> dict[str, int]:
        return dict(sorted(_counted(kind, books).items(), key=lambda pair: (-pair[1], pair[0])))

    return books.derived(("names by use", kind), ordered)


def metadata_by_use(books: Books) -> dict[str, Counter[str]]:
    """Each metadata key of transactions and postings with its values, the most used key first."""

    def ordered() -> dict[str, Counter[str]]:
        values: dict[str, Counter[str]] = defaultdict(Counter)
        for leg in books.described:
            for key, value in leg.metadata.items():
                values[key][str(value)] += 1
        return dict(sorted(values.items(), key=lambda pair: (-pair[1].total(), pair[0])))

    return books.derived("metadata by use", ordered)
