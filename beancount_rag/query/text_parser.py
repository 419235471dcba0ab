"""Reads a query from its text form, by recursive descent."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeVar, get_args

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.json_form import from_json
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.tokens import Tokens
from beancount_rag.query.tree import Expression, Step
from beancount_rag.text.spellings import nearest

Read = TypeVar("Read")

_MEASURES, _INTERVALS = get_args(tree.Measure), get_args(tree.Interval)
_COMPARISONS = (*get_args(tree.Operator), "!=")
STEPS = (
    *("where", "top", "bottom", "sort", "running", "change", "get", "any", "all", "in", "fava"),
    *_MEASURES,
)
#: What ends a step, or one of its clauses.
_ENDS = ("", "|", ")", ",", "by", "per", "within", "descending")
_COMMODITY = re.compile(r"[A-Z][A-Z0-9'._-]*")


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = Tokens(text)
        #: Whether a comma may end the argument of a function, and not only a key.
        self._in_arguments = False

    def inside(self, read: Callable[[], Read], *, arguments: bool) -> Read:
        outer, self._in_arguments = self._in_arguments, arguments
        found = read()
        self._in_arguments = outer
        return found

    def keys(self) -> tuple[Expression, ...]:
        keys = [self.disjunction()]
        while self.tokens.peek().text == ",":
            following = self.tokens.peek(1)
            is_key = following.kind == "word" and following.text not in (*SOURCES, "compare")
            if self._in_arguments and not is_key:
                break
            self.tokens.take()
            keys.append(self.disjunction())
        return tuple(keys)

    def query(self) -> Expression:
        is_bracketed = self.tokens.peek().text == "("
        head, steps = self.disjunction(), []
        while self.tokens.accept("|"):
            steps.append(self.step())
        if not steps:
            return head
        return tree.Query(head, steps=tuple(steps)) if is_bracketed else tree.piped(head, *steps)

    def several(self, read: Callable[[], Expression], separator: str) -> tuple[Expression, ...]:
        items = [read()]
        while self.tokens.accept(separator):
            items.append(read())
        return tuple(items)

    def bracketed(self, read: Callable[[], Expression], closing: str) -> tuple[Expression, ...]:
        items = () if self.tokens.peek().text == closing else self.several(read, ",")
        self.tokens.expect(closing)
        return items

    def disjunction(self) -> Expression:
        parts = self.several(self.conjunction, "or")
        return tree.Or(parts) if parts[1:] else parts[0]

    def conjunction(self) -> Expression:
        parts = self.several(self.condition, "and")
        return tree.And(parts) if parts[1:] else parts[0]

    def condition(self) -> Expression:
        match self.tokens.accept("not", "with", "has", "mentions", "about", "cannot"):
            case "not":
                return tree.Not(self.condition())
            case "with":
                return tree.With(self.condition())
            case "has":
                return tree.Has(self.atom())
            case "mentions":
                words = self.string()
                strictness: Any = self.tokens.accept(*get_args(tree.Strictness)) or "usually"
                return tree.Mentions(words, strictness)
            case "about":
                return tree.About(self.string(), bool(self.tokens.accept("unmatched")))
            case "cannot":
                return tree.Cannot(self.string())
        return self.comparison()

    def comparison(self) -> Expression:
        if self.tokens.peek().kind == "name":
            return tree.named("account", [self.tokens.take().text])
        left = self.sum()
        operator: Any = self.tokens.accept(*_COMPARISONS)
        if operator == "!=":
            return tree.Not(tree.Comparison("=", left, self.sum()))
        if operator:
            return tree.Comparison(
                operator, left, self.period() if operator == "in" else self.sum()
            )
        return left

    def arithmetic(self, read: Callable[[], Expression], *operators: str) -> Expression:
        left = read()
        while self.tokens.peek().text in operators:
            operator: Any = self.tokens.take().text
            left = tree.Arithmetic(operator, left, read())
        return left

    def sum(self) -> Expression:
        return self.arithmetic(lambda: self.arithmetic(self.atom, "*", "/"), "+", "-")

    def string(self) -> str:
        token = self.tokens.peek()
        if token.kind != "string":
            raise self.tokens.error("expected a text in double quotes")
        self.tokens.take()
        try:
            text = (
                token.text[1:-1] if token.text[0] == "'" else json.loads(token.text, strict=False)
            )
            return str(text.encode().decode())
        except ValueError as error:
            raise self.tokens.error("this is no valid text. Double any \\", token) from error

    def period_end(self, *, years: bool) -> str:
        """One end of a period, or "" if none comes next. A bare year counts only with `years`."""
        first, second = self.tokens.peek(), self.tokens.peek(1)
        length = 0
        if first.kind == "period" or first.text in ("today", "yesterday"):
            length = 1
        elif re.fullmatch(r"\d{4}", first.text):
            length = years or second.text == ".."
        elif (first.text, second.text) == ("all", "time"):
            length = 2
        elif first.text in ("this", "last", "next"):
            length = 3 if second.kind == "number" else 2
        return " ".join(self.tokens.take().text for _ in range(length))

    def when(self, *, years: bool) -> tree.When | None:
        first = self.period_end(years=years)
        if self.tokens.accept(".."):
            last = self.period_end(years=True)
            return tree.When(first if first == last != "" else f"{first}..{last}")
        return tree.When(first) if first else None

    def period(self) -> Expression:
        return self.when(years=True) or self.atom()

    def number(self) -> tree.Number:
        sign = self.tokens.accept("-") or ""
        if self.tokens.peek().kind != "number":
            raise self.tokens.error("expected a number")
        value, unit = Decimal(sign + self.tokens.take().text), self.tokens.peek().text
        has_unit = unit == "%" or _COMMODITY.fullmatch(unit)
        return tree.Number(value, self.tokens.take().text if has_unit else None)

    def whole_number(self, least: int) -> int:
        text = self.tokens.peek().text
        if not text.isdigit() or not least <= Decimal(text) < 10**9:
            raise self.tokens.error(f"expected a whole number from {least}")
        return int(self.tokens.take().text)

    def word(self) -> Expression:
        name = self.tokens.take().text
        if name in SOURCES:
            return tree.Query(name, self.period() if self.tokens.accept("in", "on") else None)
        if not self.tokens.accept("("):
            return tree.Column(name)
        arguments = self.inside(lambda: self.bracketed(self.query, ")"), arguments=True)
        if name == "compare" and len(arguments) < 2:
            raise self.tokens.error("compare needs at least two sides")
        return tree.Sides(arguments) if name == "compare" else tree.Call(name, arguments)

    def atom(self) -> Expression:
        if when := self.when(years=False):
            return when
        if self.tokens.accept("("):
            inner = self.inside(self.query, arguments=False)
            self.tokens.expect(")")
            return inner
        if self.tokens.accept("["):
            return tree.OneOf(self.bracketed(self.sum, "]"))
        token = self.tokens.peek()
        match "number" if token.text == "-" else token.kind:
            case "number":
                return self.number()
            case "string":
                return tree.Text(self.string())
            case "name":
                return tree.Text(self.tokens.take().text)
            case "mark":
                mark = self.tokens.take().text
                return tree.named("tag" if mark[0] == "#" else "link", [mark[1:]])
            case "word":
                return self.word()
        raise self.tokens.error("expected a source, a column or a value")

    def optional(self) -> Expression | None:
        return None if self.tokens.peek().text in _ENDS else self.disjunction()

    def after(self, word: str) -> Expression | None:
        return self.disjunction() if self.tokens.accept(word) else None

    def aggregate(self, measure: Any) -> tree.Aggregate:
        of = self.optional()
        fields: dict[str, Any] = {}
        while clause := self.tokens.accept("by", "per"):
            if clause == "by":
                fields["by"] = self.keys()
            elif not (interval := self.tokens.accept(*_INTERVALS)):
                raise self.tokens.error(f"expected one of {', '.join(_INTERVALS)}")
            else:
                fields["per"] = interval
        return tree.Aggregate(measure, of, **fields)

    def top(self, *, lowest: bool) -> tree.Top:
        count = self.whole_number(1) if self.tokens.peek().kind == "number" else None
        skip = self.whole_number(0) if self.tokens.accept("skip") else 0
        return tree.Top(count, lowest, skip, self.after("of"), self.after("within"))

    def step(self) -> Step:
        name: Any = self.tokens.accept(*STEPS)
        match name:
            case None:
                hint = nearest(self.tokens.peek().text, STEPS)
                raise self.tokens.error(f"expected a step. The nearest is {hint}")
            case "where":
                return tree.Where(self.disjunction())
            case "top" | "bottom":
                return self.top(lowest=name == "bottom")
            case "sort":
                return tree.Sort(self.optional(), bool(self.tokens.accept("descending")))
            case "running":
                return tree.Running()
            case "change":
                return tree.Change()
            case "get":
                return tree.Get(self.disjunction())
            case "any" | "all":
                return tree.Check(name, self.optional())
            case "in":
                if not re.fullmatch(f"units|cost|{_COMMODITY.pattern}", self.tokens.peek().text):
                    raise self.tokens.error("expected a currency, units or cost")
                return tree.Convert(self.tokens.take().text)
            case "fava":
                return tree.FavaFilter(self.string(), self.string())
        return self.aggregate(name)


def from_text(text: str) -> Expression:
    """The tree that a query's text stands for. Raises QueryError, which points at the place."""
    parser = _Parser(text)
    try:
        parsed = parser.query()
    except RecursionError as error:
        message = f"The query is nested too deeply. The limit is {tree.MAX_DEPTH} levels."
        raise QueryError(message) from error
    if parser.tokens.peek().kind != "end":
        raise parser.tokens.error("expected | and a step, or the end")
    tree.check_size(parsed)
    return parsed


def read_query(given: object) -> Expression:
    """A query given as text, as JSON text, or as the values of decoded JSON."""
    is_text = isinstance(given, str) and not given.lstrip().startswith("{")
    return from_text(str(given)) if is_text else from_json(given)
