"""Facts computed from several entries: what they come to, how that divides, and what is open."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from beancount.core import data

from beancount_rag.ask.brief import Fact
from beancount_rag.ask.tell.prose.entries import Sides
from beancount_rag.ask.tell.prose.fact import (
    accounts,
    amount,
    fact,
    quoted,
    shortened,
    total,
    worth_of,
)
from beancount_rag.index.names import below_root
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.ledger.legs import Leg
from beancount_rag.query.context import Context
from beancount_rag.text.phrasing import listed

_NAMED = 3


def _entries(legs: Sequence[Leg]) -> list[data.Transaction]:
    return list({leg.transaction_id: leg.transaction for leg in legs}.values())


def _only(values: set[str]) -> str:
    return next(iter(values)) if len(values) == 1 else ""


def _side(legs: Sequence[Leg], root: str, context: Context) -> list[Leg]:
    """Its postings, unless refunds outweigh them."""
    own = [leg for leg in legs if context.books.root(leg.account) == root]
    sums = total(own, -1 if root == "income" else 1).values()
    return own if sums and min(sums) > 0 else []


def overview(legs: Sequence[Leg], context: Context) -> Fact:
    """The fact of how many entries there are, when, and what they come to."""
    entries, books = _entries(legs), context.books
    first, last = entries[0].date, entries[-1].date
    spent, earned = _side(legs, "expenses", context), _side(legs, "income", context)
    texts = {(entry.narration or "").strip() for entry in entries}
    said = {
        "count": f"{len(entries):,}",
        **({"date": str(first)} if first == last else {"first": str(first), "last": str(last)}),
        "party": _only({shortened(entry.payee or "") for entry in entries}),
        "text": quoted(_only(texts)) if _only(texts) else "",
    }
    if spent or earned:
        flows = [*spent, *earned]
        return fact(
            "both" if spent and earned else "spending" if spent else "earning",
            entries,
            spent=amount(spent),
            earned=amount(earned, -1),
            returned=amount((leg for leg in spent if leg.number < 0), -1),
            category=accounts(flows) if len({leg.account for leg in flows}) == 1 else "",
            **said,
        )
    held = {leg.account for leg in legs}
    if total(legs) and len(held) <= _NAMED and all(books.root(a) in BALANCE_ROOTS for a in held):
        added, taken = ([leg for leg in legs if leg.number * sign > 0] for sign in (1, -1))
        moved = {"added": amount(added), "taken": amount(taken, -1), "account": accounts(legs)}
        return fact("holding", entries, **moved, **said)
    return fact("entries", entries, **said)


def _shares(
    kind: str, legs: Sequence[Leg], name_of: Callable[[Leg], str], sign: int, context: Context
) -> Iterator[Fact]:
    groups: dict[str, list[Leg]] = defaultdict(list)
    for leg in legs:
        groups[name_of(leg)].append(leg)
    worth = {name: sign * size for name, size in worth_of(groups, context.books).items()}
    ranked = sorted((name for name in worth if worth[name] > 0), key=lambda name: -worth[name])
    largest = [*filter(None, ranked)][:_NAMED]
    # If most went to entries without a payee, it did not go to those that have one.
    if len(largest) > 1 and ranked[0]:
        parts = listed([f"{name} ({amount(groups[name], sign)})" for name in largest])
        cited = sorted((leg for name in largest for leg in groups[name]), key=lambda leg: leg.id)
        is_all = len(largest) == len(groups)
        yield fact(kind, _entries(cited), **{"parts" if is_all else "top": parts})


def shares(legs: Sequence[Leg], context: Context) -> Iterator[Fact]:
    """The facts of how spending and income divide by account and by payee."""

    def payee(leg: Leg) -> str:
        name = leg.transaction.payee or ""
        return shortened(context.spellings.get(name, name))

    sides = ("expenses", 1, "categories", "payees"), ("income", -1, "sources", "payers")
    for root, sign, by_account, by_payee in sides:
        own = _side(legs, root, context)
        yield from _shares(by_account, own, lambda leg: below_root(leg.account), sign, context)
        yield from _shares(by_payee, own, payee, sign, context)


def reasons(legs: Sequence[Leg]) -> Iterator[Fact]:
    """What the entries' narrations say: the commonest, and among those the latest."""
    entries = [entry for entry in _entries(legs) if (entry.narration or "").strip()]
    counts = Counter(quoted(entry.narration or "") for entry in reversed(entries))
    if len(counts) > 1:
        named = dict(counts.most_common(_NAMED + 1))
        parts = [
            text if count == 1 else f"{text} ({count:,} times)" for text, count in named.items()
        ]
        cited = [entry for entry in entries if quoted(entry.narration or "") in named]
        is_all = len(named) == len(counts)
        yield fact("reasons", cited, **{"parts" if is_all else "top": listed(parts)})


def _is_whole(owed: Sequence[Leg], context: Context) -> bool:
    """Whether these have links, and are all that those links tie to their accounts."""
    books, known, names = context.books, {leg.id for leg in owed}, {leg.account for leg in owed}
    links = {link for leg in owed for link in leg.transaction.links or ()}
    tied = (books.legs[i] for link in links for i in books.index("links").having[link])
    return all(leg.transaction.links for leg in owed) and all(
        leg.id in known for leg in tied if leg.account in names and leg.date <= context.today
    )


def _is_open(owed: Sequence[Leg], sign: int, context: Context) -> bool:
    """Not if the account has been cleared since, or a payment without a link may be for these."""
    names, first = {leg.account for leg in owed}, min(leg.date for leg in owed)
    every = [
        leg for name in names for leg in context.books.legs_in[name] if leg.date <= context.today
    ]
    if any(
        not leg.transaction.links for leg in every if leg.date >= first and sign * leg.number < 0
    ):
        return False
    balance = total(every, sign)
    return all(0 < number <= balance.get(unit, 0) for unit, number in total(owed, sign).items())


def standing(legs: Sequence[Leg], sides: Sides, context: Context) -> Iterator[Fact]:
    """Whether what these entries left owing has been paid. Only links can tell."""
    signs = {"receivable": 1, "payable": -1}
    debts = {side: own for side in signs if (own := [leg for leg in legs if sides.of(leg) == side])}
    for side, owed in debts.items():
        if total(owed) and _is_whole(owed, context) and _is_open(owed, signs[side], context):
            rest = amount(owed, signs[side])
            yield fact("open", _entries(owed), amount=rest, account=accounts(owed))
    if debts and all(
        own[1:] and not total(own) and _is_whole(own, context) for own in debts.values()
    ):
        yield fact("settled", _entries([leg for own in debts.values() for leg in own]))
