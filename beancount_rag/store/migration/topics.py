"""Reads the part of a stored sentence that says which postings were selected."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice
from typing import Any

from beancount_rag.ledger.accounts import is_under
from beancount_rag.query import tree
from beancount_rag.query.tree import Expression
from beancount_rag.store.migration.names import LedgerNames, UncertainError

_OPERATORS = {"over": ">", "at least": ">=", "under": "<", "at most": "<=", "of exactly": "="}
_LIMIT = rf"({'|'.join(_OPERATORS)}) (\d+(?:\.\d+)?)"
#: A sentence wrote out four names at most.
_MOST_NAMES = 4


@dataclass(frozen=True)
class Topic:
    """Accounts, further conditions, and thresholds on the amount."""

    #: The word before the accounts, which for transactions tells the direction.
    preposition: str = ""
    accounts: tuple[str, ...] = ()
    #: Whether the accounts ended in "and 3 more".
    is_cut: bool = False
    conditions: tuple[Expression, ...] = ()
    limits: tuple[tuple[Any, Decimal], ...] = ()

    def names(self, column: str) -> list[str]:
        """The names that its conditions hold this column against."""
        return [name for own in self.conditions for name in tree.names_in(own, column) or ()]


def _lists(
    text: str, known: Container[str], before: tuple[str, ...] = (), *, is_last: bool = False
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each way in which the text begins with a list of known names, and what follows that."""
    for boundary in re.finditer(r",? |$", text):
        name, rest = text[: boundary.start()], text[boundary.start() :]
        if name not in known or len(before) >= _MOST_NAMES:
            continue
        names = (*before, name)
        if is_last or not before or re.match(r" and \d+ more", rest):
            yield names, rest
        for separator in () if is_last else (", ", " and "):
            if rest.startswith(separator):
                more = rest.removeprefix(separator)
                yield from _lists(more, known, names, is_last=separator == " and ")


def _metadata(pairs: Sequence[str]) -> Expression:
    split = (pair.partition(": ") for pair in pairs)
    return tree.any_of(
        tree.Comparison("=", tree.Call("meta", (tree.Text(key),)), tree.Text(value))
        for key, _, value in split
    )


def _conditions(text: str, names: LedgerNames) -> Iterator[tuple[Expression, str]]:
    """Each condition that the text can begin with.

    A search ("matching") is none: the sentence did not say how strict it was.
    """
    forms: list[tuple[str, Container[str], Callable[[Sequence[str]], Expression]]] = [
        ("in", names.accounts, lambda own: tree.named("account", own)),
        ("booked against", names.accounts, lambda own: tree.With(tree.named("account", own))),
        ("in", names.commodities, lambda own: tree.named("commodity", own)),
        ("tagged", names.marks, lambda own: tree.named("tag", [name[1:] for name in own])),
        ("linked", names.marks, lambda own: tree.named("link", [name[1:] for name in own])),
        ("with", names.metadata, _metadata),
        (
            "with payee",
            names.payees,
            lambda own: tree.named("payee", sorted(p for n in own for p in names.payees[n])),
        ),
    ]
    for words, known, build in forms:
        denial = words.replace("with", "without") if "with" in words else f"not {words}"
        for start in (words, denial):
            if text.startswith(f" {start} "):
                for own, rest in _lists(text[len(start) + 2 :], known):
                    yield build(own) if start == words else tree.Not(build(own)), rest


def _completed(topic: Topic, text: str, names: LedgerNames) -> Iterator[Topic]:
    if re.fullmatch(rf"( {_LIMIT}( and {_LIMIT})?)?", text):
        limits = ((_OPERATORS[words], Decimal(n)) for words, n in re.findall(_LIMIT, text))
        yield replace(topic, limits=(*limits,))
    for condition, rest in _conditions(text, names):
        yield from _completed(
            replace(topic, conditions=(*topic.conditions, condition)), rest, names
        )


def _topics(text: str, names: LedgerNames) -> Iterator[Topic]:
    start = re.match(r" (on|from|to|of|into|out of|in) ", text)
    lists = [*_lists(text[start.end() :], names.accounts)] if start else []
    if not start or not lists:
        yield from _completed(Topic(), text, names)
        return
    for accounts, rest in lists:
        after = re.sub(r"^ and \d+ more", "", rest)
        yield from _completed(Topic(start[1], accounts, after != rest), after, names)


def read_topic(text: str, names: LedgerNames, given: Sequence[str] = ()) -> Topic:
    """The topic of a text that is empty or begins with a space. The reviewer named `given`."""
    topics = [*islice(_topics(text, names), 2)]
    if len(topics) != 1:
        raise UncertainError(text)
    topic = topics[0]
    # A sentence wrote an only child in place of its parent, and left out a fifth account.
    are_under = (any(is_under(name, parent) for parent in given) for name in topic.accounts)
    are_given = topic.accounts and all(are_under)
    are_all = all(any(is_under(name, parent) for name in topic.accounts) for parent in given)
    if are_given and (are_all or topic.is_cut) and names.accounts >= {*given}:
        return replace(topic, accounts=(*given,), is_cut=False)
    return topic
