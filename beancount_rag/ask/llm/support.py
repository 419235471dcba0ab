"""How far an LLM's query keeps to the question's dates, amounts and names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from dateutil.relativedelta import relativedelta

from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.intervals import Span, resolved
from beancount_rag.text.amounts import AmountMention, find_amounts
from beancount_rag.text.dates import DateMention, find_dates
from beancount_rag.text.periods import Period
from beancount_rag.text.words import fold

#: What turns one unit of time into another, or takes a half, a third or a percentage.
_FACTORS = frozenset(map(Decimal, (-1, 2, 3, 4, 7, 12, 24, 30, 52, 60, 100, 365)))
#: The functions whose numbers only say how to group.
_GROUPING = ("level", "bucket")
_DIGITS = re.compile(r"[0-9]+(?:\.[0-9]+)?")


def _is_near(day: date, other: date, *, in_any_year: bool) -> bool:
    """A day apart is the same bound, seen from its other side."""
    days = [day + relativedelta(year=other.year)] if in_any_year and other.year > 1 else []
    return any(abs((own - other).days) <= 1 for own in (day, *days))


def _values(amount: AmountMention) -> list[set[Decimal]]:
    """For each of its bounds, what it may stand for."""
    bounds = (abs(value) for value in (amount.low, amount.high) if value is not None)
    return [{value, 1000 * value} if amount.is_ambiguous else {value} for value in bounds]


@dataclass(frozen=True)
class Support:
    """A query beside its normalised question, and the questions before that."""

    query: tree.Expression
    question: str
    history: Sequence[str]
    today: date
    snapshot: Snapshot

    @cached_property
    def _parts(self) -> list[tree.Node]:
        return [*tree.walk(self.query)]

    @cached_property
    def _texts(self) -> str:
        """All the query's names and phrases, folded."""
        names = (part.value for part in self._parts if isinstance(part, tree.Text))
        words = (p.words for p in self._parts if isinstance(p, tree.Mentions | tree.About))
        return fold(" | ".join([*names, *words]))

    @cached_property
    def _numbers(self) -> set[Decimal]:
        """With 30 for 0.3, which a question calls 30%."""
        numbers = {abs(part.value) for part in self._parts if isinstance(part, tree.Number)}
        numbers |= {100 * number for number in numbers if number < 1}
        return numbers | {Decimal(p.count or 1) for p in self._parts if isinstance(p, tree.Top)}

    @cached_property
    def _spans(self) -> dict[str, Span]:
        year_end = self.snapshot.books.fiscal_year_end
        whens = (part for part in self._parts if isinstance(part, tree.When))
        return {when.value: resolved(when, self.today, year_end) for when in whens}

    def _amounts(self, text: str, taken: Sequence[DateMention] = ()) -> list[AmountMention]:
        spans = [(one.start, one.end) for one in taken]
        return find_amounts(text, spans, self.snapshot.books.commodities)

    def _words(self, one: DateMention | AmountMention) -> str:
        return self.question[one.start : one.end]

    def _is_in_a_name(self, one: DateMention | AmountMention) -> bool:
        """As June is in the payee June Park, or 2024 in the link inv-2024-7."""
        last = re.escape(fold(self._words(one)).split()[-1])
        return bool(re.search(rf"(?<![a-z0-9]){last}(?![a-z0-9])", self._texts))

    def _has_period(self, period: Period, *, in_any_year: bool) -> bool:
        spans = self._spans.values()
        bounds = [day for span in spans for day in (span.first, span.last)]
        is_up_to_today = max(bounds, default=self.today) >= self.today

        def has(day: date | None) -> bool:
            if day is None or (is_up_to_today and self.today in period and day >= self.today):
                return True
            return any(_is_near(day, bound, in_any_year=in_any_year) for bound in bounds)

        # A balance "in June" is that of its last day.
        is_end = any(span.first == span.last == period.last for span in spans)
        return is_end or (has(period.first) and has(period.last))

    def _has_date(self, one: DateMention) -> bool:
        periods, words = [*filter(None, (one.period, *one.alternatives))], fold(self._words(one))
        if one.earlier or one.later or not periods:
            return bool(self._spans)
        last = words.split()[-1]
        return (
            any(self._has_period(period, in_any_year=not one.year_given) for period in periods)
            or any(when[:1].isalpha() and words.endswith(when) for when in self._spans)
            or self._is_in_a_name(one)
            or (last.isdecimal() and Decimal(last) in self._numbers)
        )

    def _has_amount(self, one: AmountMention) -> bool:
        return all(values & self._numbers for values in _values(one)) or self._is_in_a_name(one)

    def _dropped_names(self) -> Iterator[str]:
        """Tags and links written with their sign, and payees written as the ledger spells them."""
        catalogues = self.snapshot.names.catalogues
        # Any first word has a capital, so a payee counts only after it.
        for kind, sign in ("tags", "#"), ("links", r"\^"), ("payees", r"(?<=\s)"):
            for name in catalogues[kind].names:
                is_marked = kind != "payees" or (len(name) > 2 and not name.islower())
                if is_marked and name in self.question and fold(name) not in self._texts:
                    yield from re.findall(rf"{sign}{re.escape(name)}(?![\w-])", self.question)

    def dropped(self) -> list[str]:
        """The dates, amounts and names of the question that the query has no place for."""
        dates = find_dates(self.question, self.today, self.snapshot.books.fiscal_year_end)
        amounts = (one for one in self._amounts(self.question, dates) if not one.bare)
        lost = [self._words(one) for one in dates if not self._has_date(one)]
        lost += [self._words(one) for one in amounts if not self._has_amount(one)]
        return [*dict.fromkeys([*lost, *self._dropped_names()])]

    def _unstated(self) -> Iterator[tuple[tree.Node, Decimal]]:
        """The query's numbers that no question has, each with the node that holds it."""
        stated = {Decimal(0)}
        for text in (*self.history, self.question):
            stated |= {n for one in self._amounts(text) for values in _values(one) for n in values}
            stated |= {*map(Decimal, _DIGITS.findall(text))}
        for part in self._parts:
            for _, child in tree.children(part):
                if isinstance(child, tree.Number) and abs(child.value) not in stated:
                    is_share = isinstance(part, tree.Arithmetic) and part.operator == "*"
                    if not (is_share and 100 * child.value in stated):
                        yield part, child.value

    def assumed(self) -> list[Decimal]:
        """The thresholds that the question does not state.

        Raises QueryError for any other such number, which would be a figure of the model's own.
        """
        thresholds = []
        for holder, value in self._unstated():
            match holder:
                case tree.Call(function) if function in _GROUPING:
                    pass
                case tree.Arithmetic("*" | "/") if value in _FACTORS:
                    pass
                case tree.Comparison() | tree.OneOf():
                    thresholds += [value] * (value != 1)  # "more than once"
                case _:
                    raise QueryError("The query computes with a number that the question lacks.")
        return thresholds
