"""What a ledger holds, in a few thousand tokens however large it is."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, Literal

from beancount.core import account as account_names
from beancount.core import data

from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.history.inventory import Kind, metadata_by_use, names_by_use
from beancount_rag.history.taught import Taught
from beancount_rag.ledger.accounts import is_under
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import user_metadata
from beancount_rag.reflection import Json

#: The bytes of JSON that each list may take. Unlike characters, they go with tokens in any script.
_ROOM = {"accounts": 4200, "payees": 1700, "narrations": 900, "metadata": 900}
_LITTLE_ROOM = 350
_LONGEST = 100
_DIRECTIVES = {
    "prices": data.Price,
    "assertions": data.Balance,
    "notes": data.Note,
    "documents": data.Document,
    "events": data.Event,
}


def _size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace")) + 1


def _cut(text: str, most: int = _LONGEST) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def _fitting(items: Iterable[Any], room: int) -> list[Any]:
    kept = []
    for item in items:
        if (room := room - _size(item)) < 0:
            break
        kept.append(item)
    return kept


def _accounts(books: Books, roles: Mapping[str, str]) -> tuple[list[str], int]:
    """The chart, with its largest families folded until it fits, and how many it leaves out."""
    used = names_by_use("accounts", books)
    shown = {name: [name] for name in used}

    def line(name: str) -> str:
        own, below = {roles.get(member) for member in shown[name]}, len({*shown[name]} - {name})
        role = f" ({role})" if len(own) == 1 and (role := own.pop()) else ""
        return _cut(name) + role + (f" +{below} below" if below else "")

    families = defaultdict(list)
    for name in used:
        for parent in [*account_names.parents(name)][1:-1]:
            families[parent].append(name)
    size = sum(_size(line(name)) for name in shown)
    # Deep before shallow, so that the main categories are the last to go.
    for parent in sorted(families, key=lambda name: (-name.count(":"), -len(families[name]))):
        if size <= _ROOM["accounts"]:
            break
        heads = {p for name in families[parent] for p in account_names.parents(name)}
        heads = {p for p in heads if p in shown and is_under(p, parent)}
        if len(heads) > 1:
            size -= sum(_size(line(head)) for head in heads)
            shown[parent] = [member for head in heads for member in shown.pop(head)]
            size += _size(line(parent))
    by_use = sorted(shown, key=lambda name: -sum(used[member] for member in shown[name]))
    kept = by_use[: len(_fitting(map(line, by_use), _ROOM["accounts"]))]
    return sorted(map(line, kept)), len(used) - sum(name in used for name in kept)


def _with_examples(values: Mapping[str, Counter[str]]) -> list[Json]:
    return [
        {"key": _cut(key), "examples": [_cut(value, 40) for value, _ in own.most_common(3)]}
        for key, own in values.items()
    ]


def _grouped(pairs: Iterable[tuple[str, object]]) -> dict[str, Counter[str]]:
    values: dict[str, Counter[str]] = defaultdict(Counter)
    for key, value in pairs:
        values[key][str(value)] += 1
    return values


def _lists(books: Books, taught: Taught) -> dict[str, list[Any]]:
    kinds: list[Kind] = ["payees", "tags", "links", "commodities"]
    if sum(names_by_use("payees", books).values()) < len(books.transactions) / 2:
        kinds.append("narrations")
    opened = (pair for e in books.of_type(data.Open) for pair in user_metadata(e.meta).items())
    events = ((event.type, event.description) for event in books.of_type(data.Event))
    return {
        **{kind: [*map(_cut, names_by_use(kind, books))] for kind in kinds},
        "metadata": _with_examples(metadata_by_use(books)),
        "account_metadata": _with_examples(_grouped(opened)),
        "events": _with_examples(_grouped(events)),
        "budgets": sorted(books.budgets),
        "aliases": [
            {"phrase": phrase, alias.source: [*alias.names]}
            for phrase, alias in taught.aliases.items()
        ],
    }


def described(snapshot: Snapshot, taught: Taught, today: date) -> Json:
    """The most used names come first. `left_out` counts those that found no room."""
    books = snapshot.books
    accounts, folded = _accounts(books, snapshot.accounts.roles(taught.roles))
    whole = _lists(books, taught)
    lists = {name: _fitting(own, _ROOM.get(name, _LITTLE_ROOM)) for name, own in whole.items()}
    left_out = {"accounts": folded} | {name: len(whole[name]) - len(lists[name]) for name in whole}
    counts = {name: len(books.of_type(kind)) for name, kind in _DIRECTIVES.items()}
    return {
        "title": _cut(books.options["title"]),
        "today": today.isoformat(),
        "first": books.transactions[0].date.isoformat(),
        "last": books.transactions[-1].date.isoformat(),
        "currency": books.currency,
        "fiscal_year_end": "{:02}-{:02}".format(*books.fiscal_year_end),
        "counts": {"transactions": len(books.transactions), "errors": len(books.errors), **counts},
        "warning": snapshot.warning and _cut(snapshot.warning, 500),
        "accounts": accounts,
        **lists,
        "left_out": {name: count for name, count in left_out.items() if count},
    }


def names(
    kind: Kind | Literal["metadata"], containing: str, snapshot: Snapshot, taught: Taught
) -> list[Json]:
    """All names of a kind that have these letters, the most used first."""
    books, wanted = snapshot.books, containing.casefold()
    if kind == "metadata":
        pairs = metadata_by_use(books).items()
        uses = {f"{key}: {value}": n for key, own in pairs for value, n in own.most_common()}
    else:
        uses = names_by_use(kind, books)
    roles = snapshot.accounts.roles(taught.roles) if kind == "accounts" else {}
    return [
        {"name": _cut(name, 200), "uses": count, "role": roles.get(name)}
        for name, count in uses.items()
        if wanted in name.casefold()
    ]
