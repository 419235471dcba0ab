"""The parser's grammar: an outline as a sequence of actions, and which may come next.

An outline is a query with a slot in place of each name, date and number. An action is written
`kind:name/children`, and its children follow it. A source's steps follow it up to an `end`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any, NamedTuple, get_args

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.tree import Node

END = "end:"
#: As the first and last word of a slot: the question as a whole.
WHOLE = -1
#: The steps that each clause can belong to. "" is a query that has no step yet.
_MEASURES = get_args(tree.Measure)
_CLAUSES = {
    "during": ("",),
    "of": (*_MEASURES, "top", "bottom", "sort", "any", "all"),
    "by": _MEASURES,
    "per": _MEASURES,
    "count": ("top", "bottom"),
    "skip": ("top", "bottom"),
    "within": ("top", "bottom"),
    "descending": ("sort",),
}
_EXPRESSION = "?"
#: The places that take no expression, and the kinds or names of the actions that they do take.
_PLAIN = {
    "?per": {f"column:{name}" for name in get_args(tree.Interval)},
    "?count": {"slot:count", "number"},
    "?skip": {"number"},
    "?in": {"slot:currency", "text"},
}

#: What is still to be written, the innermost last: an expression, or more after the named step.
Pending = tuple[str, ...]
START: Pending = (_EXPRESSION,)


class Slot(Node, tag="slot", frozen=True):
    """Stands for the words from `first` to `last`, or for a part of the query before."""

    kind: str
    first: int
    last: int
    #: Then `first` and `last` are that part's place among the earlier query's actions.
    is_kept: bool = False


class Action(NamedTuple):
    """One step of writing an outline."""

    name: str
    slot: Slot | None = None


def _parts(name: str) -> tuple[str, str, int]:
    kind, _, rest = name.partition(":")
    word, _, children = rest.rpartition("/")
    return (kind, word, int(children)) if children.isdigit() and word else (kind, rest, 0)


def following(pending: Pending, name: str) -> Pending | None:
    """What is pending after an action, or None if it cannot come here."""
    (*outer, awaited), (kind, word, children) = pending, _parts(name)
    if awaited.startswith(_EXPRESSION) == (kind in ("step", "clause", "end")):
        return None
    if awaited in _PLAIN and _PLAIN[awaited].isdisjoint((kind, name)):
        return None
    if awaited == _EXPRESSION and name in ("slot:count", "slot:currency"):
        return None
    if kind == "clause" and awaited not in _CLAUSES[word]:
        return None
    own = {"from": [""], "step": [word], "clause": [awaited or "during"]}.get(kind, [])
    child = f"?{word}" if kind in ("step", "clause") and f"?{word}" in _PLAIN else _EXPRESSION
    return (*outer, *own, *[child] * children)


def _with(name: str, *children: Any) -> Iterator[Action]:
    yield Action(f"{name}/{len(children)}")
    for child in children:
        yield from actions_of(child)


def _clauses(**given: Any) -> Iterator[Action]:
    for name, value in given.items():
        if value:
            yield from _with(f"clause:{name}", value)


def _step(step: tree.Step) -> Iterator[Action]:
    match step:
        case tree.Where(condition):
            for part in tree.conjuncts(condition):
                yield from _with("step:where", part)
        case tree.Aggregate(measure, of, by, per):
            yield Action(f"step:{measure}")
            yield from _clauses(of=of, per=per and tree.Column(per))
            for key in by:
                yield from _clauses(by=key)
        case tree.Top(count, lowest, skip, of, within):
            yield Action("step:bottom" if lowest else "step:top")
            yield from _clauses(count=count, skip=skip, of=of, within=within)
        case tree.Sort(of, descending):
            yield Action("step:sort")
            yield from (*_clauses(of=of), *[Action("clause:descending")] * descending)
        case tree.Check(quantifier, condition):
            yield from (Action(f"step:{quantifier}"), *_clauses(of=condition))
        case tree.Get(value):
            yield from _with("step:get", value)
        case tree.Convert(to):
            yield from _with("step:in", tree.Text(to) if isinstance(to, str) else to)
        case _:
            yield Action(f"step:{step.__struct_config__.tag}")


def actions_of(node: Node | int) -> Iterator[Action]:
    """An outline's actions, parents first."""
    match node:
        case Slot(kind):
            yield Action(f"slot:{kind}", node)
        case tree.Query(source, period, steps):
            named = isinstance(source, str)
            yield from [Action(f"from:{source}")] if named else _with("from:result", source)
            yield from _clauses(during=period)
            yield from (*(action for step in steps for action in _step(step)), Action(END))
        case tree.Column(name):
            yield Action(f"column:{name}")
        case tree.Text(value) | tree.When(value):
            yield Action(f"{node.__struct_config__.tag}:{value}")
        case tree.Number(value, unit):
            yield Action(f"number:{value.normalize():f} {unit or ''}".strip())
        case int():
            yield Action(f"number:{node}")
        case tree.Call(function, arguments):
            yield from _with(f"call:{function}", *arguments)
        case tree.Arithmetic(sign, left, right) | tree.Comparison(sign, left, right):
            yield from _with(f"{node.__struct_config__.tag}:{sign}", left, right)
        case _:
            children = (child for _, child in tree.children(node))
            yield from _with(f"node:{node.__struct_config__.tag}", *children)


def _plain(node: Any) -> Any:
    """A step's field holds a constant as it is, and not as a node."""
    match node:
        case tree.Number(value):
            return int(value)
        case tree.Text(value) | tree.Column(value):
            return value
    return node


def _opened(name: str, children: list[Any]) -> Any:
    if name in _MEASURES:
        return tree.Aggregate(_plain(name))
    if name in ("any", "all"):
        return tree.Check(_plain(name))
    if name in ("top", "bottom"):
        return tree.Top(lowest=name == "bottom")
    if name == "in":
        return tree.Convert(_plain(children[0]))
    made = {"where": tree.Where, "get": tree.Get, "sort": tree.Sort}
    return (made | {"running": tree.Running, "change": tree.Change})[name](*children)


def _extended(step: Any, clause: str, value: Any = True) -> Any:
    if clause == "by":
        return structs.replace(step, by=(*step.by, value))
    field = "condition" if isinstance(step, tree.Check) else clause
    is_plain = clause in ("per", "count", "skip")
    return structs.replace(step, **{field: _plain(value) if is_plain else value})


def _query(source: Any, actions: Iterator[Action]) -> tree.Query:
    period, steps = None, list[Any]()
    while (name := next(actions).name) != END:
        kind, word, count = _parts(name)
        children = [_built(actions) for _ in range(count)]
        if word == "during":
            period = children[0]
        elif kind == "clause":
            steps[-1] = _extended(steps[-1], word, *children)
        elif word == "where" and steps and isinstance(steps[-1], tree.Where):
            steps[-1] = tree.Where(tree.all_of([*tree.conjuncts(steps[-1].condition), *children]))
        else:
            steps.append(_opened(word, children))
    return tree.Query(source, period, tuple(steps))


def _built(actions: Iterator[Action]) -> Any:
    name, slot = next(actions)
    kind, word, count = _parts(name)
    children: list[Any] = [_built(actions) for _ in range(count)]
    match kind:
        case "slot":
            return slot
        case "from":
            return _query(children[0] if children else word, actions)
        case "number":
            number, _, unit = word.partition(" ")
            return tree.Number(Decimal(number), unit or None)
        case "call":
            return tree.Call(word, tuple(children))
        case "arithmetic" | "comparison":
            made = tree.Arithmetic if kind == "arithmetic" else tree.Comparison
            return made(_plain(word), *children)
        case "node" if word in ("not", "has", "with"):
            return {"not": tree.Not, "has": tree.Has, "with": tree.With}[word](*children)
        case "node":
            several = {"and": tree.And, "or": tree.Or, "list": tree.OneOf, "compare": tree.Sides}
            return several[word](tuple(children))
    return {"column": tree.Column, "text": tree.Text, "period": tree.When}[kind](word)


def outline_of(actions: Iterable[Action]) -> tree.Expression:
    """The outline that a whole sequence of actions writes."""
    built: tree.Expression = _built(iter(actions))
    return built
