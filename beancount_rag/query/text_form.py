"""A query as text. `text_parser` reads it back."""

from __future__ import annotations

import json
import re

from beancount_rag.query import tree
from beancount_rag.query.tree import Expression, Node, Step
from beancount_rag.text.phrasing import joined

#: How tightly each kind of expression binds.
_PIPE, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _ATOM = range(8)
_BARE_NAME = re.compile(r"(?!FY\d)[A-Z][A-Za-z0-9]*(?::[A-Z0-9](?:[A-Za-z0-9-]*[A-Za-z0-9])?)*")
_BARE_MARK = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9_/.-]*[A-Za-z0-9])?")
_MARKS = {"tag": "#", "link": "^"}


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _period(node: Expression) -> str:
    """After `in`, where a bare year is a period and no number."""
    if isinstance(node, tree.When):
        return node.value
    return f"({to_text(node)})" if isinstance(node, tree.Number) else _at(node, _ATOM)


def _operand(node: Expression) -> str:
    """On the right of a comparison or in a list, where a name needs no quotes."""
    if isinstance(node, tree.Text) and _BARE_NAME.fullmatch(node.value):
        return node.value
    return _at(node, _SUM)


def _argument(node: Expression) -> str:
    """In brackets if it has keys, whose commas would run into those of the arguments."""
    steps = node.steps if isinstance(node, tree.Query) else ()
    has_keys = any(isinstance(step, tree.Aggregate) and step.by for step in steps)
    return _at(node, _OR if has_keys else _PIPE)


def _comparison(node: tree.Comparison) -> tuple[str, int]:
    match node:
        case tree.Comparison("=", tree.Column(name), tree.Text(value)):
            if name in _MARKS and _BARE_MARK.fullmatch(value):
                return _MARKS[name] + value, _ATOM
            if name == "account" and _BARE_NAME.fullmatch(value):
                return value, _COMPARISON
    right = _period(node.right) if node.operator == "in" else _operand(node.right)
    return f"{_at(node.left, _SUM)} {node.operator} {right}", _COMPARISON


def _query(node: tree.Query) -> tuple[str, int]:
    source = node.source
    head = source if isinstance(source, str) else _at(source, _OR)
    if isinstance(source, tree.Query):
        head = f"({to_text(source)})"
    if node.period is not None:
        head += f" in {_period(node.period)}"
    return " | ".join([head, *map(_step, node.steps)]), _PIPE


def _expression(node: Expression) -> tuple[str, int]:
    match node:
        case tree.Column(name):
            return name, _ATOM
        case tree.Text(value):
            return _quoted(value), _ATOM
        case tree.Number(value, unit):
            return f"{value:f}{unit}" if unit == "%" else joined(f"{value:f}", unit or ""), _ATOM
        case tree.When(value):
            return f"{value}..{value}" if value.isdigit() else value, _ATOM
        case tree.OneOf(items):
            return f"[{', '.join(map(_operand, items))}]", _ATOM
        case tree.Call(function, arguments):
            return f"{function}({', '.join(map(_argument, arguments))})", _ATOM
        case tree.Sides(sides):
            return f"compare({', '.join(_at(side, _OR) for side in sides)})", _ATOM
        case tree.Arithmetic(operator, left, right):
            level = _SUM if operator in "+-" else _PRODUCT
            return f"{_at(left, level)} {operator} {_at(right, level + 1)}", level
        case tree.Comparison():
            return _comparison(node)
        case tree.And(conditions):
            return " and ".join(_at(each, _NOT) for each in conditions), _AND
        case tree.Or(conditions):
            return " or ".join(_at(each, _AND) for each in conditions), _OR
        case tree.Not(condition):
            return f"not {_at(condition, _NOT)}", _NOT
        case tree.With(condition):
            return f"with {_at(condition, _NOT)}", _NOT
        case tree.Has(value):
            return f"has {_at(value, _ATOM)}", _NOT
        case tree.Mentions(words, strictness):
            return joined("mentions", _quoted(words), strictness * (strictness != "usually")), _NOT
        case tree.About(words, unmatched):
            return joined("about", _quoted(words), "unmatched" * unmatched), _NOT
        case tree.Cannot(words):
            return f"cannot {_quoted(words)}", _NOT
        case tree.Query():
            return _query(node)


def _at(node: Expression, least: int) -> str:
    text, level = _expression(node)
    return text if level >= least else f"({text})"


def _after(word: str, node: Expression | None) -> str:
    return "" if node is None else joined(word, _at(node, _OR))


def _step(node: Step) -> str:
    match node:
        case tree.Where(condition):
            return _after("where", condition)
        case tree.Aggregate(measure, of, by, per):
            keys = ", ".join(_at(key, _OR) for key in by)
            return joined(measure, _after("", of), f"per {per}" * bool(per), keys and f"by {keys}")
        case tree.Top(count, lowest, skip, of, within):
            head = joined("bottom" if lowest else "top", str(count or ""))
            rest = _after("of", of), _after("within", within)
            return joined(head, f"skip {skip}" * bool(skip), *rest)
        case tree.Sort(of, descending):
            return joined("sort", _after("", of), "descending" * descending)
        case tree.Running():
            return "running"
        case tree.Change():
            return "change"
        case tree.Get(value):
            return _after("get", value)
        case tree.Check(quantifier, condition):
            return joined(quantifier, _after("", condition))
        case tree.Convert(to):
            return f"in {to}"
        case tree.FavaFilter(account, advanced):
            return f"fava {_quoted(account)} {_quoted(advanced)}"


def to_text(node: Node) -> str:
    """A query, or any part of one, in the text form."""
    if isinstance(node, Step):
        return _step(node)
    assert isinstance(node, Expression)
    return _expression(node)[0]
