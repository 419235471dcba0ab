"""Conditions in words."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from beancount_rag.query import tree
from beancount_rag.query.sentence import vocabulary
from beancount_rag.query.sentence.account_groups import briefly
from beancount_rag.query.sentence.periods import during
from beancount_rag.query.sentence.vocabulary import (
    ADJECTIVES,
    DATED,
    NAMED,
    NAMED_IN,
    SIGNED,
    Words,
)
from beancount_rag.query.tree import Expression
from beancount_rag.text.phrasing import joined, series

_SIZES = {"<": "under", "<=": "of at most", ">": "over", ">=": "of at least"}
_OWN_SIZES = {"<": "under", "<=": "at most", ">": "over", ">=": "at least"}
_TIMES = {"<": "before", "<=": "no later than", ">": "after", ">=": "no earlier than"}
_STRICTNESS = {"strictly": "closely", "loosely": "loosely", "literally": "word for word"}
_MARKS = {"tag": "#", "link": "^"}


@dataclass(frozen=True)
class Clause:
    """Something that a row is ("tagged #rome"), or that it has ("a due date")."""

    words: str
    is_had: bool = False
    is_negated: bool = False

    @property
    def after_noun(self) -> str:
        """The clause as it follows a noun: "with a due date"."""
        if self.is_had:
            return f"{'without' if self.is_negated else 'with'} {self.words}"
        return joined("not" * self.is_negated, self.words)

    @property
    def with_verb(self) -> str:
        """The clause as it is said of a row: "has a due date"."""
        if self.is_had:
            return f"{'lacks' if self.is_negated else 'has'} {self.words}"
        return f"is {self.after_noun}"


def as_names(node: Expression) -> tuple[str, list[str]] | None:
    """The column and the names of a condition that only picks by name, in one or several parts."""
    parts = node.conditions if isinstance(node, tree.Or) else (node,)
    if parts[1:] and any(isinstance(p, tree.Comparison) and p.operator == "is" for p in parts):
        return None
    for column in ("account", *NAMED):
        each = [tree.names_in(part, column) for part in parts]
        if all(each):
            return column, [name for names in each for name in names or ()]
    return None


@dataclass(frozen=True)
class Conditions:
    """Words the conditions on one source's rows."""

    words: Words
    source: str = ""
    #: As in "spending on Expenses:Food".
    preposition: str = "in"
    #: Between the names of accounts. A sum is over one "and" the other.
    conjunction: str = "or"

    def clause(self, node: Expression) -> Clause:
        """A condition in words."""
        if found := as_names(node):
            return self._named(node, *found)
        match node:
            case tree.And(parts):
                return Clause(self._each(parts, "and"))
            case tree.Or(parts):
                return Clause(f"either {self._each(parts, 'or')}")
            case tree.Not(inner):
                return self._opposite(inner)
            case tree.With(inner):
                return self._beside(inner)
            case tree.Has(value):
                return self._having(value)
            case tree.Mentions(words, strictness):
                return Clause(joined(f"matching “{words}”", _STRICTNESS.get(strictness, "")))
            case tree.About(words, unmatched):
                return Clause(joined(f"about “{words}”", "(which matches nothing)" * unmatched))
            case tree.Comparison():
                return self._comparison(node)
            case tree.Column(name) if name in ADJECTIVES:
                return Clause(ADJECTIVES[name][0])
        return Clause(f"{self._subject(node)} that is true", is_had=True)

    def bracketed(self, node: Expression) -> str:
        """A condition among others. One of several parts is bracketed."""
        inner = node.condition if isinstance(node, tree.With) else node
        is_compound = isinstance(inner, tree.And | tree.Or) and not as_names(inner)
        text = self.clause(node).after_noun
        return f"({text})" if is_compound else text

    def _each(self, parts: Sequence[Expression], conjunction: str) -> str:
        return f" {conjunction} ".join(map(self.bracketed, parts))

    def _named(self, node: Expression, column: str, names: list[str]) -> Clause:
        if column == "account":
            is_exact = isinstance(node, tree.Comparison) and node.operator == "is"
            most, word = self.words.most, self.conjunction
            said = briefly(names, word, most) if most else series(names, word)
            return Clause(joined(self.preposition, said, "without subaccounts" * is_exact))
        marked = [_MARKS.get(column, "") + name for name in names]
        form = NAMED_IN.get(self.source, {}).get(column, NAMED[column])
        return Clause(form.format(series(marked, "or", self.words.most)))

    def _opposite(self, node: Expression) -> Clause:
        match node:
            case tree.Column(name) if name in ADJECTIVES and ADJECTIVES[name][1]:
                return Clause(ADJECTIVES[name][1])
            case tree.Not(inner):
                return self.clause(inner)
            case tree.Or(parts) if not as_names(node):
                return Clause(f"neither {self._each(parts, 'nor')}")
            case tree.And():
                return Clause(self.bracketed(node), is_negated=True)
        clause = self.clause(node)
        return replace(clause, is_negated=not clause.is_negated)

    def _beside(self, node: Expression) -> Clause:
        if (found := as_names(node)) and found[0] == "account":
            return Conditions(self.words, preposition="booked against").clause(node)
        return Clause(f"booked with a posting {Conditions(self.words).clause(node).after_noun}")

    def _having(self, node: Expression) -> Clause:
        if isinstance(node, tree.Column) and node.name in DATED.keys() - {"date", "due"}:
            return Clause(DATED[node.name])
        return Clause(self._subject(node), is_had=True)

    def _subject(self, node: Expression) -> str:
        if isinstance(node, tree.Column):
            return vocabulary.indefinite(vocabulary.noun(node.name))
        return self._operand(node)

    def _operand(self, node: Expression) -> str:
        if isinstance(node, tree.Column):
            return f"the {vocabulary.noun(node.name)}"
        is_long = any(isinstance(part, tree.Query | tree.Arithmetic) for part in tree.walk(node))
        return f"({self.words.total(node)})" if is_long else self.words.phrase(node)

    def _comparison(self, node: tree.Comparison) -> Clause:
        left, sign, right = node.left, node.operator, node.right
        column = left.name if isinstance(left, tree.Column) else ""
        subject, other = self._subject(left), self._operand(right)
        if right == tree.Number(Decimal(0)) and self.source and (column, sign) in SIGNED:
            return Clause(SIGNED[column, sign])
        if sign == "contains":
            return Clause(f"{subject} containing {other}", is_had=True)
        if column in DATED or isinstance(right, tree.When):
            is_listed = isinstance(right, tree.OneOf | tree.Column)
            when = f"on {other}" if is_listed else during(right, self.words)
            when = f"{_TIMES[sign]} {other}" if sign in _TIMES else when
            return Clause(joined(DATED.get(column, subject), when), is_had=column not in DATED)
        if sign == "in" and not isinstance(right, tree.OneOf):
            return Clause(f"{subject} found in ({self.words.phrase(right)})", is_had=True)
        if column == "value":
            return Clause(f"{_OWN_SIZES.get(sign, 'exactly')} {other}")
        same = "of exactly" if isinstance(right, tree.Number) or sign == "is" else "equal to"
        return Clause(f"{subject} {_SIZES.get(sign, same)} {other}", is_had=True)
