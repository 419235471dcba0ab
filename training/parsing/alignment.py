"""From a label to an outline: finds the words behind each of its names, dates and numbers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from beancount_rag.ask.parse.actions import WHOLE, Slot, actions_of
from beancount_rag.ask.parse.earlier import Earlier
from beancount_rag.ask.parse.leaves import subject_of, with_leaves
from beancount_rag.ask.parse.numbers import number_in
from beancount_rag.ask.parse.periods import PERIOD_SLOTS, datings
from beancount_rag.ask.parse.question import Question
from beancount_rag.models.parser import MAX_SPAN
from beancount_rag.query import tree
from beancount_rag.query.intervals import resolved
from beancount_rag.query.sources import SOURCES
from beancount_rag.text.periods import Period
from training.corpus.case_files import CaseError, Label, Span

#: The periods that a question may leave unsaid.
_ASSUMED = [
    *("all time", "today", "this year", "last year", "this month", "last month"),
    *("this fiscal_year", "last fiscal_year", "this quarter", "last quarter"),
    *("last 12 months", "next 30 days"),
]
_USUAL_NUMBERS = {0, 1, 2, 3, 4, 5, 6, 7, 10, 12, 30, 52, 60, 90, 100, 365}


def _holds(fragment: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w:-]){re.escape(text)}(?![\w:-]|\.\w)", fragment))


def _names(condition: tree.Node) -> Iterator[str]:
    for part in tree.walk(condition):
        if isinstance(part, tree.Mentions | tree.About):
            yield part.words
        elif isinstance(part, tree.Comparison) and isinstance(part.right, tree.Text):
            yield part.right.value


@dataclass
class Alignment:
    """One label's outline, and what each slot of it stands for."""

    question: Question
    label: Label
    earlier: Earlier
    roles: Mapping[str, str]
    #: What stands for accounts that no words name. It may not give the label's answer.
    generalised: dict[tree.Node, tree.Expression] = field(default_factory=dict)
    #: The conditions that each topic means.
    meanings: dict[Slot, list[tree.Expression]] = field(default_factory=lambda: defaultdict(list))
    #: The words of periods and numbers that the product reads otherwise than the label.
    misread: list[tuple[str, Any]] = field(default_factory=list)
    _periods: list[tuple[Slot, Period]] = field(default_factory=list)
    _held: set[tree.When] = field(default_factory=set)

    def words(self, *spans: Span) -> tuple[int, int]:
        """The first and the last word of these spans."""
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        inside = [i for i, w in enumerate(self.question.words) if w.start < end and start < w.end]
        return inside[0], inside[-1]

    def _slot(self, kind: str, *spans: Span) -> Slot:
        first, last = self.words(*spans)
        return Slot(kind, first, min(last, first + MAX_SPAN - 1))

    def _span(self, text: str, *, whole: str = "") -> Span | None:
        """The span whose fragment has this text. One that is just `whole` comes first."""
        having = [span for span in self.label.spans if _holds(span.fragment, text)]
        return min(having, key=lambda s: (s.fragment != whole, len(s.fragment)), default=None)

    def _kept(self, kind: str, value: Any) -> Slot | None:
        pairs = enumerate(zip(self.earlier.actions, self.earlier.values, strict=True))
        places = (i for i, (name, own) in pairs if name == f"slot:{kind}" and own == value)
        return next((Slot(kind, place, place, is_kept=True) for place in places), None)

    def _topic(self, condition: tree.Expression) -> Any:
        groups: dict[Span | None, list[tree.Expression]] = defaultdict(list)
        for part in condition.conditions if isinstance(condition, tree.Or) else [condition]:
            groups[self._span(next(_names(part)))].append(part)
        slots: list[Any] = []
        for span, parts in groups.items():
            meant = tree.any_of(parts)
            if span:
                slots.append(self._slot("topic", span))
                self.meanings[slots[-1]] += [meant] * (meant not in self.meanings[slots[-1]])
            elif kept := self._kept("topic", meant) or self._reworded(meant):
                slots.append(kept)
            elif isinstance(meant, tree.Comparison) and meant.left == tree.Column("type"):
                slots.append(Slot("topic", WHOLE, WHOLE))
            elif len(parts) > 1 and all(each := [self._kept("topic", part) for part in parts]):
                slots += each
            elif subject_of(meant) == "account":
                slots.append(self._in_general(meant))
            else:
                raise CaseError(f"no words call for {next(_names(meant))}")
        return tree.any_of(slots)

    def _in_general(self, accounts: tree.Expression) -> tree.Expression:
        """The role or the root of accounts that the label names and the question does not."""
        books, name = self.question.books, next(_names(accounts))
        role = next(
            (self.roles[a] for a in sorted(books.with_children([name])) if a in self.roles), None
        )
        general = tree.named("role", [role]) if role else tree.named("root", [books.root(name)])
        self.generalised[accounts] = general
        return general

    def _reworded(self, meant: tree.Expression) -> Slot | None:
        """A follow-up cannot repeat an @label, and names those entries in another way."""
        searched = [own for own in self.earlier.values if isinstance(own, tree.Mentions)]
        is_like = subject_of(meant) in ("text", "narration", "payee") and len({*searched}) == 1
        return self._kept("topic", searched[0]) if is_like else None

    def _days(self, when: tree.When) -> Period:
        return resolved(when, self.question.today, self.question.books.fiscal_year_end).period

    def _is_same(self, got: Period | None, when: tree.When) -> bool:
        today, wanted = self.question.today, self._days(when)
        if got is None or got == wanted:
            return got is not None
        ends = {min(own.last or today, today) for own in (got, wanted)}
        is_past = max(own.first or date.min for own in (got, wanted)) <= today
        return is_past and len(ends) == 1 and (got.first == wanted.first or when in self._held)

    def _derived(self, when: tree.When, bases: list[tuple[Slot, Period]]) -> Slot | None:
        for kind, change in PERIOD_SLOTS.items():
            for slot, base in bases:
                if self._is_same(change(base), when):
                    return Slot(kind, slot.first, slot.last, slot.is_kept)
        return None

    def _earlier_periods(self) -> list[tuple[Slot, Period]]:
        whens = [own for own in self.earlier.values if isinstance(own, tree.When)]
        return [(slot, self._days(own)) for own in whens if (slot := self._kept("period", own))]

    def _period_spans(self, when: tree.When) -> list[Span]:
        whole = [
            span
            for span in self.label.spans
            if span.fragment.removeprefix("in ").removeprefix("on ") == when.value
        ]
        ends = [self._span(end, whole=end) for end in when.value.split("..") if end]
        if whole or (span := self._span(when.value)) is None:
            return whole[:1] or ([span for span in ends if span] if all(ends) else [])
        return [span] if ".." not in span.fragment or ".." in when.value else []

    def _said_period(self, when: tree.When) -> Slot | None:
        spans = self._period_spans(when)
        if not spans or when.value in ("all time", "today"):
            return None
        slot = self._slot("period", *spans)
        others = [days for own, days in (*self._periods, *self._earlier_periods()) if own != slot]
        read = datings(self.question, slot.first, slot.last, next(iter(others), None))
        found = self._derived(when, [(slot, one.period) for one in read[:1]])
        is_offered = found or any(self._is_same(one.period, when) for one in read)
        if not is_offered or read[0].unread:
            self.misread.append((self.question.said(slot.first, slot.last), when.value))
        self._periods.append((slot, read[0].period if found else self._days(when)))
        return found or slot

    def _unsaid_period(self, when: tree.When) -> Any:
        if when.value in ("all time", "today"):
            return when
        if found := self._kept("period", when) or self._derived(when, self._periods):
            return found
        assumed = (own for own in map(tree.When, _ASSUMED) if self._is_same(self._days(own), when))
        if implied := self._derived(when, self._earlier_periods()) or next(assumed, None):
            return implied
        raise CaseError(f"no words call for {when.value}")

    def _number(self, kind: str, value: tree.Number | int) -> Any:
        number = value.value if isinstance(value, tree.Number) else value
        if span := self._span(str(number), whole=str(number)):
            slot = self._slot(kind, span)
            read = number_in(self.question, slot.first, slot.last)
            if read and read.value == number:
                return slot
            if number not in _USUAL_NUMBERS and not 0 < number < 1:
                self.misread.append((self.question.said(slot.first, slot.last), number))
                return slot
        if number and (kept := self._kept(kind, value)):
            return kept
        if number in _USUAL_NUMBERS or (span and 0 < number < 1):
            return value
        raise CaseError(f"no words call for {number}")

    def _named(self, kind: str, value: Any) -> Any:
        text = value if isinstance(value, str) else getattr(value, "value", None) or value.words
        spans = [span for span in self.label.spans if span.fragment] if kind == "cannot" else []
        span = next(iter(spans), None) or self._span(text)
        if not span and kind == "key" and not self._kept(kind, value):
            alike = (w for w in self.question.words if w.text.lower()[:4] == text.lower()[:4])
            span = next((Span(word.start, word.end, text) for word in alike), None)
        if slot := self._slot(kind, span) if span else self._kept(kind, value):
            self.meanings[slot] = [value]
            return slot
        raise CaseError(f"no words call for {text}")

    def outline(self, query: tree.Expression) -> tree.Expression:
        """The outline. Raises CaseError for a name, date or number that no words call for."""
        whens: dict[tree.When, None] = {}
        with_leaves(query, lambda kind, v: whens.setdefault(v) or v if kind == "period" else v)
        for part in tree.walk(query):
            if isinstance(part, tree.Query) and isinstance(part.period, tree.When):
                is_trend = any(isinstance(s, tree.Aggregate) and s.by for s in part.steps)
                if part.source in SOURCES and SOURCES[str(part.source)].is_state and not is_trend:
                    self._held.add(part.period)
        said = {when: self._said_period(when) for when in whens}

        def slot(kind: str, value: Any) -> Any:
            if kind == "period":
                return said[value] or self._unsaid_period(value)
            if kind in ("number", "count"):
                return self._number(kind, value)
            return self._topic(value) if kind == "topic" else self._named(kind, value)

        return tree.rewritten(with_leaves(query, slot), _in_order)


def _place(condition: tree.Node) -> tuple[int, int, list[str]]:
    slots = [part for part in tree.walk(condition) if isinstance(part, Slot)]
    rank, first = min(((2 - own.is_kept, own.first) for own in slots), default=(0, 0))
    return rank, first, [action.name for action in actions_of(condition)]


def _in_order(node: tree.Node) -> tree.Node:
    """Conditions without a slot, those that are kept, and then the others as they were said."""
    if isinstance(node, tree.And | tree.Or):
        joined = tree.all_of if isinstance(node, tree.And) else tree.any_of
        parts = tree.conjuncts(node) if isinstance(node, tree.And) else node.conditions
        return joined(sorted(parts, key=_place))
    return node
