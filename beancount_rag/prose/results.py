"""Facts computed from several entries: what they come to, how that divides, and what is open."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from beancount.core import data

from beancount_rag.execution.run import Run
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.ledger.legs import Leg
from beancount_rag.linking.names import below_root
from beancount_rag.planning.wording import listed
from beancount_rag.prose.entries import Sides
from beancount_rag.prose.fact import Fact, accounts, amount, fact, quoted, shortened, total

_NAMED = 3


def _entries(legs: Sequence[Leg]) -> list[data.Transaction]:
    return list({leg.transaction_id: leg.transaction for leg in legs}.values())


def _only(values: set[str]) -> str:
    return next(iter(values)) if len(values) == 1 else ""


def _side(legs: Sequence[Leg], root: str, run: Run) -> list[Leg]:
    """Its postings, unless refunds outweigh them."""
    own = [leg for leg in legs if run.books.root(leg.account) == root]
    sums = total(own, -1 if root == "income" else 1).values()
    return own if sums and min(sums) > 0 else []


def overview(legs: Sequence[Leg], run: Run) -> Fact:
    entries, books = _entries(legs), run.books
    first, last = entries[0].date, entries[-1].date
    spent, earned = _side(legs, "expenses", run), _side(legs, "income", run)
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
    kind: str, legs: Sequence[Leg], name_of: Callable[[Leg], str], sign: int, run: Run
) -> Iterator[Fact]:
    groups: dict[str, list[Leg]] = defaultdict(list)
    for leg in legs:
        groups[name_of(leg)].append(leg)
    sizes = {name: run.size(total(own, sign), None) for name, own in groups.items() if name}
    largest = sorted((name for name in sizes if sizes[name] > 0), key=lambda n: -sizes[n])[:_NAMED]
    if len(largest) > 1:
        parts = listed([f"{name} ({amount(groups[name], sign)})" for name in largest])
        cited = sorted((leg for name in largest for leg in groups[name]), key=lambda leg: leg.id)
        is_all = len(largest) == len(groups)
        yield fact(kind, _entries(cited), **{"parts" if is_all else "top": parts})


def shares(legs: Sequence[Leg], run: Run) -> Iterator[Fact]:
    """By account and by payee, for what was spent and what was earned."""

    def payee(leg: Leg) -> str:
        name = leg.transaction.payee or ""
        return shortened(run.spellings.get(name, name))

    sides = ("expenses", 1, "categories", "payees"), ("income", -1, "sources", "payers")
    for root, sign, by_account, by_payee in sides:
        own = _side(legs, root, run)
        yield from _shares(by_account, own, lambda leg: below_root(leg.account), sign, run)
        yield from _shares(by_payee, own, payee, sign, run)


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


def standing(legs: Sequence[Leg], sides: Sides, run: Run) -> Iterator[Fact]:
    """Whether what these entries left owing has been paid. Only links can tell."""
    for side, sign in (("receivable", 1), ("payable", -1)):
        owed = [leg for leg in legs if sides.of(leg) == side]
        if not owed or not all(leg.transaction.links for leg in owed):
            continue
        rest, names = total(owed, sign), {leg.account for leg in owed}
        whole = (leg for a in names for leg in run.books.legs_in[a] if leg.date <= run.today)
        balance = total(whole, sign)
        if not rest and owed[1:]:
            yield fact("settled", _entries(owed))
        # An account that has been cleared was paid, though no link says by which entry.
        elif rest and all(0 < number <= balance.get(unit, 0) for unit, number in rest.items()):
            yield fact("open", _entries(owed), amount=amount(owed, sign), account=accounts(owed))
