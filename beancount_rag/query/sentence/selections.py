"""A source with its conditions and its period, in words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from beancount_rag.query import tree
from beancount_rag.query.functions import OF_THE_DATE
from beancount_rag.query.parts import leading_conditions
from beancount_rag.query.sentence import vocabulary
from beancount_rag.query.sentence.conditions import Conditions, as_names
from beancount_rag.query.sentence.periods import during
from beancount_rag.query.sentence.vocabulary import ADJECTIVES, NAMED, NAMED_IN, Words
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.tree import Expression
from beancount_rag.text.phrasing import joined, plural, series


@dataclass(frozen=True)
class Selection:
    """The words that go round a noun: "overdue" invoices "with Velora in 2025"."""

    source: str
    #: What its main column adds up to, and what one row is.
    noun: str
    row: str
    before: str
    after: str
    #: Whether it ends in conditions set off by a comma, so that what follows needs one too.
    has_clauses: bool
    conditions: Conditions

    def of(self, noun: str) -> str:
        """A noun with all that narrows it."""
        return joined(self.before, noun) + self.after

    def figure(self, value: Expression | None) -> str:
        """What a column or an expression of these rows is. None is the main column."""
        source = SOURCES.get(self.source)
        column = value.name if isinstance(value, tree.Column) else ""
        if value is None or column in ("value", source and source.main):
            return self._before_rows(self.noun)
        if own := vocabulary.FIGURES.get((self.source, column)):
            return self._before_rows(own)
        return f"{self.conditions.words.phrase(value)} of {self.of(plural(self.row))}"

    def _before_rows(self, noun: str) -> str:
        """An adjective goes with the rows, where the noun ends in them: "gain on old sales"."""
        rows = plural(self.row)
        head, _, last = noun.rpartition(" ")
        return joined(head, self.of(rows)) if last == rows else self.of(noun)


def _adjective(node: Expression) -> str | None:
    match node:
        case tree.Column(name) if name in ADJECTIVES:
            return ADJECTIVES[name][0]
        case tree.Not(tree.Column(name)) if name in ADJECTIVES:
            return ADJECTIVES[name][1]
    return None


def _period(query: tree.Query, steps: Sequence[tree.Step], words: Words) -> str:
    source = SOURCES.get(str(query.source))
    measures = [step for step in steps if isinstance(step, tree.Aggregate)]
    keys = (key.name for step in measures for key in step.by if isinstance(key, tree.Column))
    is_state = bool(source and source.is_state) and set(OF_THE_DATE).isdisjoint(keys)
    if query.period is not None:
        return during(query.period, words, is_state=is_state)
    if not is_state and measures and measures[0].measure in ("first", "last"):
        return ""
    usual = during(tree.When("all time"), words, is_state=is_state)
    return vocabulary.UNDATED.get(str(query.source), usual)


def _conditions(name: str, columns: Sequence[str], words: Words) -> Conditions:
    preposition = SOURCES[name].preposition if name in SOURCES else "in"
    is_twice = "payee" in columns and NAMED_IN.get(name, {}).get("payee") == f"{preposition} {{}}"
    return Conditions(words, name, "booked to" if is_twice else preposition)


def selection_of(query: tree.Query, words: Words, *, is_dated: bool = True) -> Selection:
    """Names go straight after the noun, then the period, and then any other conditions."""
    name, (parts, steps) = str(query.source), leading_conditions(query)
    named: dict[str, Expression] = {}
    for part in parts:
        if found := as_names(part):
            named.setdefault(found[0], part)
    conditions = _conditions(name, [*named], words)
    together = replace(conditions, conjunction="or" if name == "transactions" else "and")
    near = (together.bracketed(named[own]) for own in ("account", *NAMED) if own in named)
    rest = [part for part in parts if part not in named.values() and not _adjective(part)]
    clauses = [*map(conditions.bracketed, rest)]
    if len(rest) == 1:
        clauses = [conditions.clause(rest[0]).after_noun]
    after = joined(*near, _period(query, steps, words) if is_dated else "")
    noun, row = (SOURCES[name].noun, SOURCES[name].row) if name in SOURCES else (name, "row")
    row = vocabulary.OWN_ROWS.get(
        name, row if "account" in named else vocabulary.ROWS.get(name, row)
    )
    return Selection(
        name,
        "net worth" if name == "balances" and not parts else noun,
        row,
        joined(*filter(None, map(_adjective, parts))),
        (after and f" {after}") + (f"{',' * bool(after)} {series(clauses, 'and')}" if rest else ""),
        bool(rest),
        conditions,
    )
