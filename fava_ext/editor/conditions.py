"""The menus of conditions. One is begun in plain words, such as "amount is over"."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.text_form import to_text
from beancount_rag.query.tree import Expression
from beancount_rag.query.values import NUMBERS, TIMES
from fava_ext.editor.choice import Choice, matching, parsed, parsed_number
from fava_ext.editor.vocabulary import Columns, Vocabulary
from fava_ext.editor.words import condition

_OF_NUMBERS: dict[tree.Operator, str] = {
    ">": "is over",
    "<": "is under",
    ">=": "is at least",
    "<=": "is at most",
    "=": "is exactly",
}
_OF_TIMES: dict[tree.Operator, str] = {"in": "is in", "<": "is before", ">": "is after"}
#: What people most often ask for comes first.
_USUAL = (
    *("amount is over", "amount is under", "mentions", "tag is", "account is not"),
    *("payee is not", "booked against", "has the metadata", "lacks the metadata"),
)


class Opening(NamedTuple):
    """The first words of a condition, the values that may follow, and what they then make."""

    words: str
    hint: str
    values: Callable[[str], list[Expression]]
    make: Callable[[Expression], Expression]


def _numbers(typed: str) -> list[Expression]:
    return [*filter(None, [parsed_number(typed)])]


def _words(typed: str) -> list[Expression]:
    return [tree.Text(typed)] if typed else []


def _negated(make: Callable[[Expression], Expression]) -> Callable[[Expression], Expression]:
    return lambda value: tree.Not(make(value))


def _has_metadata(key: Expression) -> Expression:
    return tree.Has(tree.Call("meta", (key,)))


def _mentions(words: Expression) -> Expression:
    assert isinstance(words, tree.Text)
    return tree.Mentions(words.value)


def _against(account: Expression) -> Expression:
    return tree.With(tree.Comparison("=", tree.Column("account"), account))


@dataclass(frozen=True)
class Conditions:
    """The conditions that can be put on rows with these columns."""

    columns: Columns
    vocabulary: Vocabulary
    preposition: str = "in"

    def said(self, test: Expression) -> str:
        """A condition in words."""
        return condition(test, self.preposition)

    def _choice(self, test: Expression, hint: str = "") -> Choice:
        return Choice(self.said(test), test, hint)

    def _names(self, column: str, typed: str) -> list[Expression]:
        known = self.vocabulary.names(column)
        found = matching(map(Choice, known), typed)
        return [tree.Text(choice.label) for choice in found] if known else _words(typed)

    def _periods(self, typed: str) -> list[Expression]:
        return [choice.value for choice in self.vocabulary.periods(typed)]

    def _openings_of(self, name: str) -> Iterator[Opening]:
        (kind, meaning), column, words = (
            self.columns[name],
            tree.Column(name),
            name.replace("_", " "),
        )
        if kind in NUMBERS or kind in TIMES:
            verbs, values = (
                (_OF_NUMBERS, _numbers) if kind in NUMBERS else (_OF_TIMES, self._periods)
            )
            for operator, verb in verbs.items() if meaning or kind in NUMBERS else ():
                make = partial(tree.Comparison, operator, column)
                yield Opening(f"{words} {verb}", meaning, values, make)
        elif kind not in ("boolean", "transaction"):
            equal, names = partial(tree.Comparison, "=", column), partial(self._names, name)
            yield Opening(f"{words} is", meaning, names, equal)
            yield Opening(f"{words} is not", meaning, names, _negated(equal))
            if name in ("narration", "text", "payee", "account"):
                contains = partial(tree.Comparison, "contains", column)
                yield Opening(f"{words} contains", meaning, _words, contains)

    def _openings(self) -> list[Opening]:
        found = [opening for name in self.columns for opening in self._openings_of(name)]
        if "narration" in self.columns:
            keys, accounts = partial(self._names, "metadata"), partial(self._names, "account")
            found += [
                Opening("mentions", "its text is about this, in any wording", _words, _mentions),
                Opening("booked against", "the account that paid or was paid", accounts, _against),
                Opening("has the metadata", "", keys, _has_metadata),
                Opening("lacks the metadata", "", keys, _negated(_has_metadata)),
            ]
        return sorted(found, key=lambda opening: (*_USUAL, opening.words).index(opening.words))

    def _whole(self) -> Iterator[Choice]:
        """Those that need no value."""
        for name, (kind, meaning) in self.columns.items():
            column = tree.Column(name)
            if kind == "boolean" or name in ("tag", "link", "payee"):
                test = column if kind == "boolean" else tree.Has(column)
                hint = meaning * (kind == "boolean")
                yield from (self._choice(test, hint), self._choice(tree.Not(test)))

    def named(self, typed: str, *columns: str) -> Iterator[Choice]:
        """A condition for each name that matches, with its column as the hint."""
        for column in columns:
            names = self.vocabulary.names(column) if column in self.columns else []
            mark = {"tag": "#", "link": "^"}.get(column, "")
            for found in matching((Choice(mark + name, name) for name in names), typed):
                yield Choice(found.label, tree.named(column, [found.value]), column)

    def _written(self, typed: str) -> Iterator[Choice]:
        test = parsed(typed)
        if isinstance(test, tree.Comparison) and tree.names_in(test, "account"):
            return  # any capitalised word would pass for an account
        tests = tree.Comparison | tree.And | tree.Or | tree.Not | tree.Has | tree.With
        if isinstance(test, tests | tree.Mentions | tree.About):
            yield self._choice(test)

    def new(self, typed: str) -> Iterator[Choice]:
        """The menu of a condition that is still to be made."""
        openings = self._openings()
        begun = [o for o in openings if f"{typed.lower()} ".startswith(f"{o.words} ")]
        if opening := max(begun, key=lambda o: len(o.words), default=None):
            values = opening.values(typed[len(opening.words) :].strip())
            yield from (self._choice(opening.make(value)) for value in values)
            yield from self._written(typed)
            return
        if number := parsed_number(typed):
            sized = (opening for opening in openings if opening.values is _numbers)
            yield from (self._choice(opening.make(number)) for opening in sized)
        yield from self._written(typed)
        starts = [Choice(f"{o.words} …", hint=o.hint, begins=f"{o.words} ") for o in openings]
        yield from matching([*starts[: len(_USUAL)], *self._whole(), *starts[len(_USUAL) :]], typed)
        if typed:
            yield from self.named(typed, "tag", "account", "payee", "link", "commodity")
            if "narration" in self.columns:
                yield self._choice(tree.Mentions(typed), "searches payees and narrations")

    def _like(self, test: Expression, typed: str) -> Iterator[Expression]:
        """The same condition with another value, or without one typed, another operator."""
        match test:
            case tree.Not(inner):
                yield from map(tree.Not, self._like(inner, typed))
            case tree.With(inner):
                yield from map(tree.With, self._like(inner, typed))
            case tree.And(parts) | tree.Or(parts) if not typed:
                yield from parts
            case tree.Mentions(words):
                strictnesses: list[tree.Strictness] = ["usually", "literally", "loosely"]
                yield from (tree.Mentions(typed or words, each) for each in strictnesses)
            case tree.Has(tree.Call("meta")):
                yield from map(_has_metadata, self._names("metadata", typed))
            case tree.Comparison(_, left, tree.Number() as number):
                own = parsed_number(typed) if typed else number
                for operator in (test.operator, *_OF_NUMBERS) if own else ():
                    yield tree.Comparison(operator, left, own or number)
            case tree.Comparison(_, _, tree.When()):
                yield from (structs.replace(test, right=when) for when in self._periods(typed))
            case tree.Comparison("contains"):
                yield from (structs.replace(test, right=words) for words in _words(typed))
            case tree.Comparison(_, tree.Column(name)) if tree.names_in(test, name):
                yield from (tree.Comparison("=", test.left, n) for n in self._names(name, typed))

    def instead_of(self, test: Expression, typed: str) -> Iterator[Choice]:
        """The menu of a condition that the query has."""
        if not typed:
            opposite = test.condition if isinstance(test, tree.Not) else tree.Not(test)
            yield self._choice(opposite, "the opposite")
            if isinstance(test, tree.And | tree.Or):
                yield Choice("edit it as text …", begins=to_text(test))
        if isinstance(test, tree.About):
            yield from self.named(typed, "account", "payee", "tag")
        like = [self._choice(other) for other in self._like(test, typed) if other != test]
        # Any words at all would do for a search, so names that match them come before it.
        is_search = isinstance(test, tree.Mentions) and typed
        yield from (*self.new(typed), *like) if is_search else (*like, *self.new(typed))
