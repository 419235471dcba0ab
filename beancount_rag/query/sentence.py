"""Every query as a plain sentence, so that people can see how their question was read."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from beancount_rag.query import tree
from beancount_rag.query.functions import FUNCTIONS
from beancount_rag.query.grouping import key_name
from beancount_rag.query.measures import MEASURES
from beancount_rag.query.parts import last_step, leading_conditions, selections
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.tree import Expression
from beancount_rag.text.phrasing import counted, joined, listed, plural, sentence

_ARITHMETIC = {"+": "plus", "-": "less", "*": "times", "/": "divided by"}
_SIZES = {"=": "exactly", "<": "under", "<=": "at most", ">": "over", ">=": "at least"}
_TIMES = {"=": "in", "<": "before", "<=": "up to", ">": "after", ">=": "from"}
_VERDICTS = {"<": "less than", "<=": "at most", ">": "more than", ">=": "at least", "=": "equal to"}
_NAMED = {
    "payee": "with payee {}",
    "party": "with {}",
    "tag": "tagged {}",
    "link": "linked {}",
    "commodity": "in {}",
    "role": "in {} accounts",
    "root": "under {}",
    "weekday": "on {}",
}
_STRICTNESS = {"strictly": "closely", "loosely": "loosely", "literally": "word for word"}
_NOUNS = {"outstanding": "what is open", "left": "what is left", "spent": "what is spent"}
_OF_HOLDINGS = {"units": "units held", "cost": "cost basis", "gain": "unrealised gain"}
_CONVERSIONS = {"units": "as booked", "cost": "at cost"}


def _either(names: Sequence[str]) -> str:
    said = listed(names)
    return said if len(names) > 4 else " or ".join(said.rsplit(" and ", len(names) > 1))


def _column(name: str) -> str:
    return name.replace("_", " ")


def _period(node: Expression | None, *, is_state: bool = False) -> str:
    if node is None:
        return "today" if is_state else "over all time"
    if not isinstance(node, tree.When):
        return f"{'at the end of' if is_state else 'in'} {phrase(node)}"
    first, is_range, last = node.value.partition("..")
    if is_range and is_state:
        return _period(tree.When(last or "today"), is_state=True)
    if is_range:
        return (
            joined(
                first and f"{'from' if last else 'since'} {first}",
                last and f"{'to' if first else 'up to'} {last}",
            )
            or "over all time"
        )
    if re.fullmatch(r"\d{4}-\d\d-\d\d", first):
        return f"on {first}"
    if first in ("today", "yesterday") or first == "all time":
        return first if first != "all time" else _period(None, is_state=is_state)
    if re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", first):
        first = f"{date(2000, int(first[5:]), 1):%B} {first[:4]}"
    relative = "the " * bool(re.match(r"(last|next) \d", first))
    is_bare = first[:1].islower() and not relative
    return joined(
        "at the end of" if is_state else "" if is_bare else "in", relative + _column(first)
    )


def _comparison(node: tree.Comparison, preposition: str) -> str:
    left, right, sign = node.left, node.right, node.operator
    column = left.name if isinstance(left, tree.Column) else ""
    if (names := tree.names_in(node, column)) is not None:
        if column == "account":
            return joined(preposition, listed(names), "itself" * (sign == "is"))
        if column in _NAMED:
            marks = {"tag": "#", "link": "^"}.get(column, "")
            return _NAMED[column].format(_either([marks + name for name in names]))
    if column in ("amount", "value", "size") and sign in _SIZES:
        return joined(
            "with a posting" * (column == "size"), "of" * (sign == "="), _SIZES[sign], phrase(right)
        )
    subject = f"whose {phrase(left).removeprefix('the ')}"
    if sign == "in" and isinstance(right, tree.When):
        return joined(
            {"date": "dated", "covers": "for a time"}.get(column, f"{subject} is"), _period(right)
        )
    verbs = _TIMES if isinstance(right, tree.When) else _SIZES | {"=": ""}
    verb = {"contains": "contains", "in": "is among", "is": "is"}.get(sign)
    return joined(subject, verb or joined("is", verbs[sign]), phrase(right))


def _negated(text: str) -> str:
    swaps = {"with ": "without ", "on ": "not on ", "that are ": "that are not "}
    start = next((start for start in swaps if text.startswith(start)), None)
    if start and not text.startswith("with a posting"):
        return swaps[start] + text.removeprefix(start)
    return f"except those {text}" if text.startswith(("whose", "with")) else f"not {text}"


def condition(node: Expression, preposition: str = "in") -> str:
    """A condition as it follows a noun: "tagged #rome and over 50"."""
    match node:
        case tree.And(parts):
            return " and ".join(condition(part, preposition) for part in parts)
        case tree.Or(parts):
            return f"either {' or '.join(condition(part, preposition) for part in parts)}"
        case tree.Not(tree.And() | tree.Or() as inner):
            return f"except those {condition(inner, preposition)}"
        case tree.Not(inner):
            return _negated(condition(inner, preposition))
        case tree.With(inner) if tree.names_in(inner, "account"):
            return condition(inner, "booked against")
        case tree.With(inner):
            return f"beside a posting {condition(inner)}"
        case tree.Has(tree.Column(name)) if name.endswith("ed"):
            return f"that are {name}"
        case tree.Has(value):
            return (
                f"with {'a' if isinstance(value, tree.Column) else 'the metadata'} {phrase(value)}"
            )
        case tree.Mentions(words, strictness):
            return joined(f"matching “{words}”", _STRICTNESS.get(strictness, ""))
        case tree.About(words):
            return f"about “{words}”"
        case tree.Comparison():
            return _comparison(node, preposition)
    return f"that are {phrase(node)}"


@dataclass(frozen=True)
class _Said:
    """A result in words, in parts, so that a later step can reword it."""

    #: What its figures are, and what a row of it is.
    noun: str
    row: str
    #: The conditions and the period.
    rest: str = ""
    #: What it is as a whole, where that is more than its rows.
    whole: str = ""
    keys: str = ""
    #: What its rows are called together, if not by the plural of `row`.
    noun_of_rows: str = ""

    @property
    def rows(self) -> str:
        return self.whole or joined(self.noun_of_rows or plural(self.row), self.rest)

    def of(self, value: Expression | None) -> str:
        """The figure that a step is about, with the rows that it is taken from."""
        noun = self.noun if value is None or value == tree.Column("value") else phrase(value)
        if noun != self.noun and noun != "amount":
            if self.noun_of_rows and not self.whole and noun in _OF_HOLDINGS:
                return joined(_OF_HOLDINGS[noun], self.rest)
            return f"{_NOUNS.get(noun, noun)} of {self.rows}"
        return self.whole or joined(self.noun, self.rest)


def _aggregate(said: _Said, step: tree.Aggregate) -> _Said:
    keys = listed([phrase(key) for key in step.by])
    per, words = f"per {_column(step.per)}" if step.per else "", MEASURES[step.measure].words
    if step.of is None and step.measure in ("count", "first", "last"):
        rows = said.rows if step.measure == "count" or said.whole else joined(said.row, said.rest)
        head = words.format(rows)
        noun = words.format(plural(said.row))
    elif step.measure == "distinct":
        head = noun = (
            f"{words.format(plural(phrase(step.of or tree.Column('value'))))} among {said.rows}"
        )
    else:
        head = said.of(step.of) if step.measure == "sum" else words.format(said.of(step.of))
        noun = said.noun if step.of is None else phrase(step.of)
        if step.measure in ("mean", "median") and not said.whole and step.of is None:
            head = joined(words.format(said.noun), f"per {said.row}", said.rest)
    head = joined(f"average {head}" if per else head, per)
    head = (
        f"the {head.replace(' the ', ' ', head.split()[1:2] == ['the'])}"
        if MEASURES[step.measure].picks is not None
        else head
    )
    row = listed([_column(key_name(key)) for key in step.by]) or said.row
    return _Said(noun, row, said.rest, joined(head, keys and f"by {keys}"), keys)


def _top(said: _Said, step: tree.Top) -> _Said:
    which = counted(step.count, said.row) if (step.count or 1) > 1 else said.row
    measure = said.of(step.of)
    if said.keys and measure.endswith(f" by {said.keys}"):
        measure = measure.removesuffix(f" by {said.keys}")
    elif step.of is not None and not said.whole:
        which, measure = joined(which, said.rest), phrase(step.of)
    within = step.within and f"for each {phrase(step.within)}"
    text = joined(
        f"the {which} with the {'lowest' if step.lowest else 'highest'} {measure}", within or ""
    )
    return replace(said, whole=text + f", after the first {step.skip}" * bool(step.skip), keys="")


def _stepped(said: _Said, step: tree.Step) -> _Said:
    match step:
        case tree.Aggregate():
            return _aggregate(said, step)
        case tree.Top():
            return _top(said, step)
        case tree.Where(test):
            text = f"{said.rows}, only those {condition(test)}"
        case tree.Sort(of, descending):
            order = f"in {'descending' if descending else 'ascending'} order"
            text = joined(f"{said.rows}, {order}", "" if of is None else f"of {phrase(of)}")
        case tree.Running():
            text = f"the running total of {said.of(None)}"
        case tree.Change():
            text = f"the change from each {said.row} to the next in {said.of(None)}"
        case tree.Get(value):
            text = said.of(value)
        case tree.Check(_, None):
            text = f"whether there are any {said.rows}"
        case tree.Check(quantifier, test) if test is not None:
            text = f"whether {quantifier} of the {said.rows} {'is one' if quantifier == 'any' else 'are ones'} {condition(test)}"
        case tree.Convert(to):
            text = f"{said.rows}, {_CONVERSIONS.get(to, f'in {to}')}"
        case _:
            return said
    return replace(said, whole=text)


def _query(query: tree.Query) -> str:
    if not isinstance(query.source, str):
        grouping = last_step(query.source, tree.Aggregate)
        row = listed([_column(key_name(key)) for key in grouping.by]) if grouping else ""
        said, steps = _Said("figure", row or "one", whole=phrase(query.source)), query.steps
    else:
        source = SOURCES.get(query.source)
        conditions, steps = leading_conditions(query)
        is_state = bool(source and source.is_state) and not _is_trend(steps)
        preposition = source.preposition if source else "in"
        rest = [condition(part, preposition) for part in conditions]
        if query.period is not None or (
            source and source.main == "amount" and query.source != "invoices"
        ):
            rest.append(_period(query.period, is_state=is_state))
        filters = (joined(s.account, s.filter) for s in steps if isinstance(s, tree.FavaFilter))
        rest += [f"under Fava's filter {text}" for text in filters]
        noun, row = (source.noun, source.row) if source else (query.source, query.source)
        noun = "net worth" if query.source == "balances" and not conditions else noun
        said = _Said(noun, row, joined(*rest))
        if source and source.is_state and source.label == "account" and source.main:
            said = replace(said, noun_of_rows=plural(noun) if noun == "balance" else noun)
    for step in steps:
        said = _stepped(said, step)
    return said.rows


def _is_trend(steps: Sequence[tree.Step]) -> bool:
    keys = (key for step in steps if isinstance(step, tree.Aggregate) for key in step.by)
    return any(isinstance(key, tree.Column) and key.name in FUNCTIONS for key in keys)


def as_total(node: Expression) -> str:
    """An expression in a place where rows stand for their total."""
    if isinstance(node, tree.Query) and node.source in SOURCES and SOURCES[str(node.source)].main:
        if all(isinstance(s, tree.Where | tree.Convert | tree.FavaFilter) for s in node.steps):
            return phrase(tree.piped(node, tree.Aggregate("sum")))
    return phrase(node)


def _operand(node: Expression) -> str:
    return f"({phrase(node)})" if isinstance(node, tree.Arithmetic) else as_total(node)


def phrase(node: Expression) -> str:
    """Any expression in words, without a capital or a full stop."""
    match node:
        case tree.Query():
            return _query(node)
        case tree.Column(name):
            return _column(name)
        case tree.Text(value):
            return f"“{value}”"
        case tree.Number(value, unit):
            return f"{value:f}{unit}" if unit == "%" else joined(f"{value:f}", unit or "")
        case tree.When(value):
            return _column(value.replace("..", " to ").strip())
        case tree.OneOf(items):
            return _either([*map(phrase, items)]) or "nothing"
        case tree.Sides(sides):
            return " compared with ".join(map(as_total, sides))
        case tree.Arithmetic(sign, left, right):
            return f"{_operand(left)} {_ARITHMETIC[sign]} {_operand(right)}"
        case tree.Call(name, arguments):
            is_of_time = name in FUNCTIONS and "period" in FUNCTIONS[name].takes[0]
            said = [*map(phrase if is_of_time else as_total, arguments)]
            known = name in FUNCTIONS and len(said) >= len(FUNCTIONS[name].takes)
            return FUNCTIONS[name].words.format(*said) if known else f"{name} of {listed(said)}"
        case tree.Comparison(sign, left, right) if next(selections(left), None):
            return f"whether {as_total(left)} is {_VERDICTS.get(sign, sign)} {as_total(right)}"
        case tree.Not(inner) if next(selections(inner), None):
            return f"the opposite of {phrase(inner)}"
        case tree.And(parts) | tree.Or(parts) if next(selections(node), None):
            return (", and " if isinstance(node, tree.And) else ", or ").join(map(phrase, parts))
        case tree.Cannot(words):
            return f"“{words}”, which cannot be said as a query"
    return f"whether it is {condition(node)}"


def to_sentence(node: Expression) -> str:
    """A whole query in words, without a full stop."""
    return sentence(phrase(node))


def _label(query: tree.Query, others: Sequence[tree.Query]) -> str:
    shared = set.intersection(*(set(leading_conditions(other)[0]) for other in others))
    parts = []
    for own in (part for part in leading_conditions(query)[0] if part not in shared):
        names = (tree.names_in(own, column) for column in ("account", *_NAMED))
        words = own.words if isinstance(own, tree.Mentions | tree.About) else None
        parts.append(listed(next(filter(None, names), [])) or words or condition(own))
    if not parts and len({other.source for other in others}) > 1:
        parts.append(SOURCES[str(query.source)].noun)
    if len({other.period for other in others}) > 1:
        parts.append("all time" if query.period is None else phrase(query.period))
    return ", ".join(parts)


def side_labels(sides: Sequence[Expression]) -> list[str]:
    """Names each side by what sets it apart from the others."""
    mains = [next(selections(side), None) for side in sides]
    known = [query for query in mains if query]
    labels = [(query and _label(query, known)) or "" for query in mains]
    is_clear = len(set(labels)) == len(labels)
    return [
        label if label and is_clear else as_total(side)
        for label, side in zip(labels, sides, strict=True)
    ]
