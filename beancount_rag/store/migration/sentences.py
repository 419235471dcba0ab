"""Reads a stored sentence, such as "Spending on Expenses:Food in 2025", back into a query."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from beancount_rag.query import tree
from beancount_rag.query.intervals import INTERVALS
from beancount_rag.query.parts import leading_conditions, selecting, with_selections
from beancount_rag.query.tree import Aggregate, Column, Comparison, Expression, Query, Step, When
from beancount_rag.store.migration import reports
from beancount_rag.store.migration.dating import Stated, without_period
from beancount_rag.store.migration.names import LedgerNames, UncertainError
from beancount_rag.store.migration.topics import Topic, read_topic

_HOLDINGS = {"units held": "units", "cost basis": "cost", "unrealised gain": "gain"}
#: These were said only of a whole role, whichever accounts had it.
_ROLES = {"cash": "cash", "money owed to you": "receivable", "value of investments": "investments"}
_SOURCES = {
    "spending": "spending",
    "income": "income",
    "net income": "profit",
    "net change": "postings",
    "money in": "inflows",
    "money out": "outflows",
    "amount owed": "debts",
    **dict.fromkeys(("balance", "net worth", "assets", *_ROLES, *_HOLDINGS), "balances"),
}
_UNBOUNDED = ("balance", "net change", "money in", "money out")
_BILLED = ("month", "quarter")
_STATES = ("balances", "debts")
_PICKS: dict[str, tuple[Step, ...]] = {
    "the first transaction": (Aggregate("first"),),
    "the latest transaction": (Aggregate("last"),),
    "the largest transaction": (tree.Top(),),
    "whether there is a transaction": (tree.Check("any"),),
    "the transactions": (),
}
_COMPARISONS: dict[str, Callable[[Query, Query], Expression]] = {
    "whether (.+) is more than (.+)": lambda one, other: Comparison(">", one, other),
    "whether (.+) is less than (.+)": lambda one, other: Comparison("<", one, other),
    "(.+) as a share of (.+)": lambda one, other: tree.Call("share", (one, other)),
    "(.+) compared with (.+)": lambda one, other: tree.Arithmetic("-", one, other),
}
_NOUN = f"(?P<noun>{'|'.join(_SOURCES)}|(?:number of )?transactions)"
_GROUP = "(?P<group>transaction|account|payee|tag|commodit|day|week|month|quarter|(?:fiscal )?year)"
_HEADS = (
    rf"the (?:(?P<count>[\d,]+) )?{_GROUP}(?:s|y|ies)? with the "
    rf"(?P<end>highest|lowest|most|fewest) {_NOUN}",
    rf"(?P<average>average) {_NOUN} per {_GROUP}y?",
    rf"{_NOUN}(?: by {_GROUP}y?)?",
)
_KEYS = {"payee": "party", "commodit": "commodity", "fiscal year": "fiscal_year"}
_SECOND_STEP = r"(.+), (?:for the ([a-z]+) of|(after|before)) (the .+)"


def _source_of_entries(topic: Topic, names: LedgerNames) -> str:
    """For transactions themselves, of which a sentence gave only the accounts."""
    if topic.preposition in ("into", "out of"):
        return "inflows" if topic.preposition == "into" else "outflows"
    sides = {(): "transactions", ("expenses",): "spending", ("income",): "income"}
    sides[("expenses", "income")] = "profit"
    return sides.get((*sorted(names.roots(topic.accounts)),), "postings")


def _unsaid(noun: str, source: str, topic: Topic, names: LedgerNames) -> Iterator[Expression]:
    """The conditions that went without saying."""
    held, commodities = names.held_in(topic.accounts), topic.names("commodity")
    if source in ("inflows", "outflows"):
        if held & names.lots and not commodities:
            raise UncertainError("It may have been about trades alone.")
        if any(isinstance(condition, tree.With) for condition in topic.conditions):
            yield tree.Not(tree.With(tree.named("root", ["equity"])))
    elif noun == "assets":
        yield tree.named("root", ["assets"])
    elif noun in _HOLDINGS and held & names.lots and held - names.lots and not commodities:
        yield tree.named("commodity", sorted(held & names.lots))
    elif commodities and topic.accounts and source not in _STATES:
        raise UncertainError("The commodity may have been that of another posting.")


def _thresholds(source: str, topic: Topic) -> Iterator[Expression]:
    amount: Expression = Column("amount")
    size = tree.Call("abs", (amount,)) if source in ("postings", "profit") else amount
    for operator, number in topic.limits:
        test = Comparison(operator, size, tree.Number(number))
        booked = Comparison("=", Column("size"), tree.Number(number))
        yield tree.Or((test, booked)) if operator == "=" else test


def _narrowed(query: Query, how: str, first: Query) -> Query:
    """A selection, limited to the tag, the payee or the days that a first step finds."""
    is_peak = any(isinstance(step, Aggregate) and step.by for step in first.steps)
    days = first if is_peak else tree.Call(how, (first,))
    if how in ("tag", "payee"):
        test = Comparison("in", Column(how), first)
    elif query.source in _STATES and how == "after":
        return Query(query.source, tree.Call("day", (first,)), query.steps)
    elif query.period is None or query.source in _STATES:
        return Query(query.source, days, query.steps)
    else:
        test = Comparison("in", Column("date"), days)
    conditions, steps = leading_conditions(query)
    return selecting(str(query.source), query.period, [*conditions, test], *steps)


@dataclass(frozen=True)
class SentenceReader:
    """Reads stored sentences. Raises UncertainError for one that leaves something unsaid."""

    names: LedgerNames
    #: The accounts that the reviewer named for the topic.
    given: Sequence[str]
    #: Gives a period of the sentence as the query is to have it.
    when: Callable[[Stated], When | None]

    def _selection(self, noun: str, text: str, *, is_trend: bool = False) -> tuple[Query, Topic]:
        text, period = without_period(text)
        topic = read_topic(text, self.names, self.given)
        source = _SOURCES.get(noun) or _source_of_entries(topic, self.names)
        # Links stood in for the payments of some invoices, whichever those were at the time.
        if (topic.is_cut and noun not in _ROLES) or topic.names("link"):
            raise UncertainError(text)
        if noun in _UNBOUNDED and not topic.accounts and not topic.names("commodity"):
            raise UncertainError("It may have been of any root, or of no account at all.")
        conditions = [*topic.conditions, *_unsaid(noun, source, topic, self.names)]
        if noun in _ROLES:
            conditions.insert(0, tree.named("role", [_ROLES[noun]]))
        elif topic.accounts:
            conditions.insert(0, tree.named("account", topic.accounts))
        if source in _STATES and self.names.roots(topic.accounts) & {"equity"}:
            source, period = "postings", replace(period, first=None)
        when = self.when(Stated(period, source in _STATES and not is_trend))
        return selecting(source, when, [*conditions, *_thresholds(source, topic)]), topic

    def _ranked(self, query: Query, topic: Topic, said: dict[str, Any], total: Aggregate) -> Query:
        count = int(said["count"].replace(",", "")) if said["count"] else None
        top, group = tree.Top(count, lowest=said["end"] in ("lowest", "fewest")), said["group"]
        if group == "transaction":
            positive = Comparison(">", Column("amount"), reports.ZERO)
            return tree.piped(query, *[tree.Where(positive)] * top.lowest, top)
        if group == "payee" and self.names.has_payees(topic.accounts):
            query = tree.piped(query, tree.Where(tree.Has(Column("payee"))))
        skips_empty = top.lowest and group in INTERVALS and query.source not in _STATES
        used = tree.Where(Comparison(">", Column("count"), reports.ZERO))
        return tree.piped(query, total, *[used] * skips_empty, top)

    def _aggregate(self, text: str, by: tuple[Column, ...] = ()) -> Query:
        heads = (re.fullmatch(f"{head}(?P<rest>(?: .*)?)", text) for head in _HEADS)
        if not (head := next(filter(None, heads), None)):
            raise UncertainError(text)
        said = head.groupdict()
        noun, key = said["noun"], _KEYS.get(said["group"], said["group"])
        query, topic = self._selection(noun, said["rest"], is_trend=key in INTERVALS)
        measure: tree.Measure = "sum" if noun in _SOURCES else "count"
        of = Column(_HOLDINGS[noun]) if noun in _HOLDINGS else None
        total = Aggregate(measure, of, (Column(key),) if key else by)
        if said.get("end"):
            return self._ranked(query, topic, said, total)
        if not said.get("average"):
            return tree.piped(query, total)
        if query.source in _STATES:
            raise UncertainError(text)
        if key in INTERVALS:
            return tree.piped(query, Aggregate("sum", per=key))
        return tree.piped(query, *[total] * (key != "transaction"), Aggregate("mean"))

    def _one_step(self, text: str) -> Expression:
        for pattern, combine in _COMPARISONS.items():
            if sides := re.fullmatch(pattern, text):
                other = replace(self, given=())
                return combine(self._aggregate(sides[1]), other._aggregate(sides[2]))
        if sides := re.fullmatch("what sets (.+) apart from (.+)", text):
            return tree.Arithmetic("-", *self._by_cause(sides[1], sides[2]))
        if text.startswith("whether there") and without_period(text)[1].grain in _BILLED:
            raise UncertainError("A bill counted for the period that it names, if any did.")
        for head, steps in _PICKS.items():
            if f"{text} ".startswith(f"{head} "):
                return tree.piped(self._selection("", text.removeprefix(head))[0], *steps)
        return reports.report(text, self.names, self.given, self.when) or self._aggregate(text)

    def _by_cause(self, one: str, other: str) -> tuple[Query, Query]:
        """By account, or within a single account by party."""
        named = {*re.findall(r"\S+:[^\s,]+", f"{one} {other}")}
        is_single = len(named) == 1 and not any(
            name.startswith(f"{min(named)}:") for name in self.names.accounts
        )
        by = (Column("party" if is_single else "account"),)
        return self._aggregate(one, by), self._aggregate(other, by)

    def query(self, sentence: str) -> Expression:
        """The query that the sentence describes."""
        text = sentence[:1].lower() + sentence[1:]
        if absent := re.fullmatch("nothing in this ledger is “([^“”]+)”", text):
            return selecting("transactions", None, [tree.About(absent[1], unmatched=True)])
        if not (steps := re.fullmatch(_SECOND_STEP, text)):
            return self._one_step(text)
        second, first = self._one_step(steps[1]), replace(self, given=())._one_step(steps[4])
        if not isinstance(first, Query):
            raise UncertainError(text)
        return with_selections(second, lambda own: _narrowed(own, steps[2] or steps[3], first))
