"""Copies how precedents divide an amount: a payslip's deductions, a tax share, a fixed fee."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from beancount_rag.history.accounts.prediction import AccountPredictor, Guess
from beancount_rag.history.chart import Chart
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.history.precedents.table import Precedent
from beancount_rag.text.money import EXACT
from beancount_rag.text.name_words import search_terms

Legs = dict[tuple[str, str], Decimal]

CENT = Decimal("0.01")
#: A habit is read from this many of the latest precedents, of which each counts less than the next.
_LATEST, _FADING = 12, 0.8


@dataclass(frozen=True)
class Example:
    """A precedent, as its known side and the rest."""

    precedent: Precedent
    side: str
    number: Decimal
    rest: Legs

    @property
    def shape(self) -> frozenset[tuple[str, str]]:
        """The accounts and currencies of its other postings."""
        return frozenset(self.rest)


@dataclass(frozen=True)
class Split:
    """The postings that balance a known one, and the precedent that they are copied from."""

    #: Every posting but the known one.
    legs: Legs
    #: That the entry has these accounts, given that it has the main one.
    chance: float = 1.0
    doubt: str | None = None
    model: Precedent | None = None


def examples(precedents: Sequence[Precedent], year: int, main: str, chart: Chart) -> list[Example]:
    """The precedents as they would be booked in `year`, where `main` is the other side."""
    found = []
    for precedent in precedents:
        years = year - precedent.entry.date.year
        side = precedent.credit if chart.rolled(precedent.debit, years) == main else precedent.debit
        rest: Legs = defaultdict(Decimal)
        for (account, currency), number in precedent.legs.items():
            if (account, currency) != (side, precedent.currency) and number:
                rest[chart.rolled(account, years), currency] += number
        if known := precedent.legs.get((side, precedent.currency)):
            found.append(Example(precedent, side, known, dict(rest)))
    return found


def _usual_shape(some: Sequence[Example], query: PartialEntry) -> tuple[list[Example], float]:
    """The examples of the shape that those most like the query have, and its share of them."""
    said = search_terms(query.narration)
    for alike in (
        [e for e in some if e.number == query.number],
        [e for e in some if said and search_terms(e.precedent.entry.narration or "") == said],
        some,
    ):
        weights: dict[frozenset[tuple[str, str]], float] = defaultdict(float)
        for place, example in enumerate(alike[:_LATEST]):
            weights[example.shape] += _FADING**place
        if weights:
            shape = max(weights, key=weights.__getitem__)
            share = weights[shape] / sum(weights.values())
            return [example for example in some if example.shape == shape], share
    return [], 1.0


def _with_remainder(legs: Legs, taker: tuple[str, str], number: Decimal) -> Legs:
    others = sum(n for key, n in legs.items() if key[1] == taker[1] and key != taker)
    return legs | {taker: -number - others}


def _step(some: Sequence[Example], key: tuple[str, str]) -> Decimal:
    """What a posting seems to be rounded to: whole units, cents, or a coin's finer places."""
    if all(example.rest[key] % 1 == 0 for example in some):
        return Decimal(1)
    numbers = (n for example in some for own, n in example.rest.items() if own[1] == key[1])
    return min(CENT, *(Decimal(10) ** int(n.normalize().as_tuple().exponent) for n in numbers))


def _by_rule(some: Sequence[Example], number: Decimal, currency: str) -> Legs | None:
    """If each posting has been a fixed amount or a fixed share, and one has taken the rest."""
    latest = list({example.number: example for example in reversed(some[:6])}.values())[::-1][:3]
    if len(latest) < 2:
        return None
    legs, loose = {}, []
    for key, last in latest[0].rest.items():
        share = sum(e.rest[key] for e in latest) / sum((e.number for e in latest), Decimal(0))
        step = _step(latest, key)
        if all(example.rest[key] == last for example in latest):
            legs[key] = last
        elif key[1] == currency and all(
            abs(e.rest[key] - share * e.number) <= step for e in latest
        ):
            # Adding nothing gives it the decimals that the last one was written with.
            legs[key] = (share * number).quantize(step, ROUND_HALF_UP, EXACT) + last * 0
        else:
            loose.append(key)
            legs[key] = last
    varying = [key for key in legs if key[1] == currency and legs[key] != latest[0].rest[key]]
    takers = loose or sorted(varying, key=lambda key: -abs(legs[key]))[:1]
    if len(takers) != 1 or takers[0][1] != currency:
        return None
    return _with_remainder(legs, takers[0], number)


def _of_the_wallet(main: str, query: PartialEntry, predictor: AccountPredictor) -> list[Example]:
    """A fee or a tax that comes with whatever is paid from one account, as if `main` had been."""
    chart, found = predictor.chart, []
    for precedent in predictor.precedents.paid_from(query.account, query.day, _LATEST // 2):
        for example in examples([precedent], precedent.entry.date.year, precedent.debit, chart):
            rest = {
                (main if account == precedent.debit else account, currency): number
                for (account, currency), number in example.rest.items()
            }
            found += [replace(example, rest=rest)] if len(rest) == len(example.rest) else []
    return found


def is_charged_by_the_bank(
    copied: Split, guess: Guess, query: PartialEntry, predictor: AccountPredictor
) -> bool:
    """Whether the account's latest payments, to several merchants, all have the other postings."""
    latest = predictor.precedents.paid_from(query.account, query.day, _LATEST // 2)
    others = {key for key in copied.legs if key[0] != guess.account}
    return len({one.name for one in latest}) > 2 and all(
        others <= one.legs.keys() for one in latest
    )


def split(guess: Guess, query: PartialEntry, predictor: AccountPredictor) -> Split:
    """The postings that balance the query's own."""
    chart = predictor.chart
    number, currency = query.number, query.currency
    assert number is not None
    assert currency is not None
    main = guess.account, currency
    plain = {main: -number}
    precedents = guess.own or guess.others
    if precedents and precedents[0].is_priced and not chart.is_flow[chart.ids[guess.account]]:
        return Split(plain, doubt="Its precedents have a cost or a price, which is not known here.")
    known = examples(precedents, query.day.year, guess.account, chart)
    if not guess.own and sum(example.side == query.account for example in known) < 3:
        is_expense = chart.books.root(guess.account) == "expenses"
        usual = _of_the_wallet(guess.account, query, predictor) if is_expense else []
        known = usual if len(usual) > 2 else known
    like = [
        example
        for example in known
        if not example.precedent.is_priced
        and main in example.rest
        and (example.number > 0) == (number > 0)
        # What one merchant's entries hold besides says little of another's, unless all have it.
        and (guess.own or len(example.rest) <= 2)
    ]
    some, chance = _usual_shape(like, query)
    if not some or len(some[0].rest) == 1:
        # One odd entry among plain ones is no sign that this one is odd too.
        return Split(plain, 1 - (1 - chance) * (0.7 if guess.own else 0.3))
    model = some[0]
    day = model.precedent.entry.date
    closed = [
        a for a, own in model.rest if not chart.takes(a, query.day, own) or a == query.account
    ]
    if closed:
        return Split(plain, doubt=f"The entry of {day} also has {closed[0]}, which this cannot.")
    same = [example for example in some if example.number == number][:3]
    if same and all(example.rest == same[0].rest for example in same):
        # A loan's instalments are all of one size, and no two are split alike.
        is_proven = len(same) > 1 or len(some) > 2
        doubt = None if is_proven else "The split is copied from a single entry: check its amounts."
        return Split(same[0].rest, chance, doubt, same[0].precedent)
    ruled = None if same else _by_rule(some, number, currency)
    if ruled and all(ruled[key] * model.rest[key] > 0 for key in ruled):
        return Split(ruled, chance, None, model.precedent)
    model = same[0] if same else model
    copied = _with_remainder(model.rest, main, number)
    if copied[main] * model.rest[main] <= 0:
        return Split(
            plain, doubt=f"The entry of {day} is split, and this amount is too small to be."
        )
    doubt = f"The split varies, and is copied from {model.precedent.entry.date}: check its amounts."
    return Split(copied, chance, doubt, model.precedent)
