"""A whole query as blocks of parts. Each part has a menu, and can put its choice in the tree."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.tree import Expression, Query
from fava_ext.editor import combinations, steps
from fava_ext.editor.choice import Choice, Menu, matching, parsed_number
from fava_ext.editor.conditions import Conditions
from fava_ext.editor.stages import Stages, with_item
from fava_ext.editor.vocabulary import Vocabulary, columns_of
from fava_ext.editor.words import phrase

#: Gives the whole tree, with a value in one place of it.
Put = Callable[[Any], Expression]

_NAMED = {"account": "Account", "payee": "Payee", "party": "Payee"}
_CONVERSIONS = {"units": "as booked", "cost": "at cost"}
#: So many other names come before the choice that turns a name into its opposite.
_NEAREST = 4
_ORDINALS = ("First", "Second", "Third", "Fourth", "Fifth", "Sixth")
_USUAL_ROOTS = dict.fromkeys(("spending", "paid", "budgets", "recurring"), "expenses")
_USUAL_ROOTS |= {"income": "income", "received": "income", "debts": "liabilities"}


@dataclass(frozen=True)
class Part:
    """One thing that a query says. Without a label, it is one that could be added."""

    id: str
    title: str
    label: str
    menu: Menu
    put: Put
    #: Whether `put` takes None.
    is_removable: bool = False
    #: Whether it stands for words of the question that name no account or payee.
    is_topic: bool = False


@dataclass
class Block:
    """A query, one side of it, or a query inside it."""

    id: str
    title: str
    node: Expression
    #: Whether it only finds a period or a name for another.
    is_inner: bool = False
    parts: list[Part] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)

    def add(self, title: str, label: str, menu: Menu, put: Put, *, removable: bool = False) -> None:
        """Adds a part, with an id that the same query gives it again."""
        number = sum(part.title == title for part in self.parts) if label else "new"
        self.parts.append(Part(f"{self.id}/{title}/{number}", title, label, menu, put, removable))

    def walk(self) -> Iterator[Block]:
        """This block and all those inside it."""
        yield self
        for block in self.blocks:
            yield from block.walk()


def _swapped(node: Any, old: tree.Node, new: tree.Node) -> Any:
    return new if node is old else tree.with_children(node, lambda own: _swapped(own, old, new))


def _inner_queries(node: tree.Node) -> Iterator[Query]:
    if isinstance(node, Query):
        yield node
    else:
        for _, child in tree.children(node):
            yield from _inner_queries(child)


def _sources(typed: str) -> list[Choice]:
    return matching((Choice(name, name, own.meaning) for name, own in SOURCES.items()), typed)


def _nothing(_: str) -> list[Choice]:
    return []


def _numbers(typed: str) -> list[Choice]:
    return [Choice(phrase(number), number) for number in [parsed_number(typed)] if number]


@dataclass(frozen=True)
class _Outliner:
    """Fills one block."""

    block: Block
    stages: Stages
    put: Put
    vocabulary: Vocabulary

    def add(
        self,
        title: str,
        label: str,
        menu: Menu,
        edit: Callable[[Any], Stages],
        *,
        fixed: bool = False,
    ) -> None:
        removable = bool(label) and not fixed
        self.block.add(title, label, menu, lambda v: self.put(edit(v).query()), removable=removable)

    def setting(self, name: str) -> Callable[[Any], Stages]:
        return lambda value: replace(self.stages, **{name: value})

    def with_condition(self, index: int, test: Expression | None) -> Stages:
        return replace(self.stages, conditions=with_item(self.stages.conditions, index, test))

    def names(self, column: str, own: str, conditions: Conditions, typed: str) -> Iterable[Choice]:
        """Accounts near `own` come first. Typing also finds names of other kinds."""
        root = _USUAL_ROOTS.get(str(self.stages.source), "assets")
        near = (own or self.vocabulary.books.options[f"name_{root}"]).split(":")
        found = [replace(c, hint="") for c in conditions.named(typed, column) if c.label != own]
        if column == "account":
            parents = [
                ":".join(near[:depth]) + ":" for depth in range(1, 2 if typed else len(near) + 1)
            ]
            found.sort(key=lambda choice: -sum(map(f"{choice.label}:".startswith, parents)))
        if own and not typed:
            others = tree.Not(tree.named(column, [own]))
            found.insert(_NEAREST, Choice(f"all but {own}", others))
        kinds = [kind for kind in ("account", "payee", "tag") if _NAMED.get(kind) != _NAMED[column]]
        return [*found, *(conditions.named(typed, *kinds) if own and typed else ())]

    def named(self, title: str, conditions: Conditions) -> None:
        column, add = title.lower(), partial(self.with_condition, len(self.stages.conditions))
        for index, test in enumerate(self.stages.conditions):
            for own in (own for own in _NAMED if _NAMED[own] == title and tree.names_in(test, own)):
                column, add = own, partial(self.stages.with_name, index, "")
                for name in tree.names_in(test, own) or ():
                    menu = partial(self.names, own, name, conditions)
                    self.add(title, name, menu, partial(self.stages.with_name, index, name))
        if column in conditions.columns:
            self.add(title, "", partial(self.names, column, "", conditions), add)

    def selection(self, name: str) -> None:
        stages, source, vocabulary = self.stages, SOURCES.get(name), self.vocabulary
        conditions = Conditions(
            columns_of(name), vocabulary, source.preposition if source else "in"
        )
        self.add("Source", name, _sources, stages.with_source, fixed=True)
        self.named("Account", conditions)
        self.named("Payee", conditions)
        for index, test in enumerate(stages.conditions):
            if not any(tree.names_in(test, column) for column in _NAMED):
                menu, edit = (
                    partial(conditions.instead_of, test),
                    partial(self.with_condition, index),
                )
                self.add("Condition", conditions.said(test), menu, edit)
                if isinstance(test, tree.Mentions | tree.About) or tree.names_in(test, "tag"):
                    self.block.parts[-1] = replace(self.block.parts[-1], is_topic=True)
        self.add(
            "Condition", "", conditions.new, partial(self.with_condition, len(stages.conditions))
        )
        period = stages.period
        always = (
            "today"
            if source and source.is_state
            else "the current one"
            if name == "budgets"
            else "all time"
        )
        label = period.value if isinstance(period, tree.When) else period and phrase(period)
        self.add(
            "Period", label or always, vocabulary.periods, self.setting("period"), fixed=not period
        )

    def measured(self, name: str) -> None:
        stages, columns = self.stages, columns_of(name)
        measure, main = stages.measure, SOURCES[name].main if name in SOURCES else None
        if isinstance(measure, tree.Aggregate):
            measure = structs.replace(measure, by=())
        label = steps.said(measure) if measure else steps.LISTED
        menu = partial(steps.measures, columns, main)
        self.add("Measure", label, menu, stages.with_measure, fixed=True)
        keys = partial(steps.keys, columns, self.vocabulary)
        for index, label in enumerate([*map(phrase, stages.keys), ""]):
            self.add("Grouping", label, keys, partial(stages.with_key, index))

    def ordered(self) -> None:
        stages = self.stages
        for index, step in enumerate([*stages.further, *[None] * (not stages.is_figure)]):
            menu = partial(steps.further, step, self.vocabulary)
            self.add(
                "Then", steps.said(step) if step else "", menu, partial(stages.with_further, index)
            )
        columns = columns_of(stages.source)
        if stages.keys:
            columns = {n: own for n, own in columns.items() if tree.Column(n) in stages.keys}
        menu = partial(steps.rankings, stages.ranking, columns)
        self.add(
            "Ranking",
            steps.said(stages.ranking) if stages.ranking else "",
            menu,
            stages.with_ranking,
        )

    def currencies(self, typed: str) -> list[Choice]:
        others = self.vocabulary.names("commodity") if typed else []
        names = [*self.vocabulary.currencies, *_CONVERSIONS, *others]
        return matching([Choice(_CONVERSIONS.get(n, n), tree.Convert(n)) for n in names], typed)

    def nest(self, title: str, node: Expression, *, is_inner: bool) -> Block:
        block = Block(f"{self.block.id}.{len(self.block.blocks)}", title, node, is_inner)
        self.block.blocks.append(block)
        _fill(block, lambda new: self.put(_swapped(self.block.node, node, new)), self.vocabulary)
        return block

    def combination(self, node: Expression) -> None:
        sides, menu = combinations.operands(node), partial(combinations.combinations, node)
        self.add("Result", combinations.said(node), menu, self.setting("source"), fixed=True)
        for index, side in enumerate(sides):
            title = _ORDINALS[index] if index < len(_ORDINALS) else f"Side {index + 1}"
            block = self.nest(title if sides[1:] else "Of", side, is_inner=self.block.is_inner)
            if len(sides) == 2 or isinstance(node, tree.Sides):
                rest = replace(self.stages, source=combinations.without_side(node, index)).query()
                block.add("Side", title, _nothing, partial(self.instead, rest), removable=True)

    def instead(self, node: Expression, _: None) -> Expression:
        return self.put(node)

    def fill(self, *, is_whole: bool) -> None:
        stages, source = self.stages, self.stages.source
        if isinstance(source, str):
            self.selection(source)
            self.measured(source)
        elif isinstance(source, Query):
            self.nest("Starting from", source, is_inner=self.block.is_inner)
        elif combinations.operands(source):
            self.combination(source)
        else:
            menu = self.vocabulary.periods if isinstance(source, tree.When) else _numbers
            self.add("Value", phrase(source), menu, self.setting("source"), fixed=True)
            return
        self.ordered()
        for index, given in enumerate(stages.filters):
            label = f"{given.account} {given.filter}".strip() or "none"
            self.add("Fava's filter", label, _nothing, partial(stages.with_filter, index))
        if is_whole or stages.currency:
            to = stages.currency.to if stages.currency else ""
            self.add(
                "Currency", _CONVERSIONS.get(to, to), self.currencies, self.setting("currency")
            )
        if is_whole and isinstance(source, str | tree.Sides):
            bare = replace(stages, currency=None).query()
            others = partial(combinations.comparisons, bare, self.vocabulary)
            self.add("Comparison", "", others, lambda new: Stages(new, currency=stages.currency))
        used = (stages.period, *stages.conditions, stages.measure, *stages.further, stages.ranking)
        for inner in (query for own in used if own for query in _inner_queries(own)):
            self.nest("Found first", inner, is_inner=True)


def _fill(block: Block, put: Put, vocabulary: Vocabulary) -> None:
    _Outliner(block, Stages.of(block.node), put, vocabulary).fill(is_whole=not block.title)


def outline(query: Expression, vocabulary: Vocabulary) -> Block:
    """The blocks of a tree in which no node occurs twice, as none does in a parsed one."""
    whole = Block("query", "", query)
    _fill(whole, lambda new: new, vocabulary)
    return whole
