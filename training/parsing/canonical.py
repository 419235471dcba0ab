"""One form for labels that say the same, with what depends on the ledger left to the linker."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

from msgspec import structs

from beancount_rag.ask.parse.leaves import subject_of
from beancount_rag.ledger.books import ROOTS, Books
from beancount_rag.query import tree
from beancount_rag.query.tree import Column, Comparison, Expression
from training.corpus.case_files import Label

#: The linker leaves refunds out of these by itself.
_POSITIVE = Comparison(">", Column("amount"), tree.Number(Decimal(0)))
_FLOWS = ("spending", "income", "paid", "received")


#: Where nothing is billed first, labels say `spending` and `income` for these words too.
_PAID = re.compile(
    r"\b(?:pay|paid|paying|(?:be|ge)zahlt|pay[ée]\w*|pag(?:ué|ado|amos|ó)|پرداخت\w*)\b|付了|支付|交了",
    re.IGNORECASE,
)
_RECEIVED = re.compile(
    r"\b(?:receiv(?:e|ed)|collect(?:ed)?|c[ao]me in|erhalten|reçus?|encaiss\w+|cobr\w+"
    r"|دریافت\w*)\b|收到|到账",
    re.IGNORECASE,
)


def _moved(label: Label, question: str) -> dict[object, str]:
    """The sources on a cash basis that the question's own words ask for."""
    for span in label.spans:
        if span.fragment not in _FLOWS and not re.match(r"[a-z_ ]+$", span.fragment):
            question = question[: span.start] + " " * (span.end - span.start) + question[span.end :]
    is_paid = _PAID.search(question)
    moved: dict[object, str] = {"spending": "paid"} if is_paid else {}
    return moved | ({"income": "received"} if is_paid or _RECEIVED.search(question) else {})


def _steps(query: tree.Query) -> tuple[tree.Step, ...]:
    steps: list[tree.Step] = []
    for step in query.steps:
        if isinstance(step, tree.Where):
            kept = tree.conjuncts(step.condition)
            kept = (
                [one for one in kept if one != _POSITIVE or steps or query.source not in _FLOWS]
                if _picks(query)
                else kept
            )
            if steps and isinstance(steps[-1], tree.Where):
                kept = [*tree.conjuncts(steps[-1].condition), *kept]
                steps.pop()
            steps += [tree.Where(tree.all_of(kept))] if kept else []
        else:
            steps.append(step)
    return tuple(steps)


def _picks(query: tree.Query) -> bool:
    """Whether its rows are counted, averaged or picked, and not added up or listed."""
    step = next((step for step in query.steps if not isinstance(step, tree.Where)), None)
    return isinstance(step, tree.Top) or (
        isinstance(step, tree.Aggregate) and step.measure != "sum"
    )


def canonical(label: Label, question: str, books: Books) -> Expression:
    """The label as the parser learns it."""
    moved = _moved(label, question)
    roots = {books.options[f"name_{root}"]: root for root in ROOTS}

    def changed(node: Any) -> Any:
        match node:
            case Comparison("=", Column("account"), tree.Text(name)) if name in roots:
                return tree.named("root", [roots[name]])
            case Comparison("in", left, tree.OneOf(items)) if subject_of(node):
                return tree.any_of(Comparison("=", left, item) for item in items)
            case tree.Or(parts):
                flat = (one.conditions if isinstance(one, tree.Or) else [one] for one in parts)
                return tree.any_of(each for one in flat for each in one)
            case Column("party"):
                return Column("payee")
            case tree.Top(1, skip=0, within=None):
                return structs.replace(node, count=None)
            case tree.Aggregate(of=Column("amount" | "value")) | tree.Top(of=Column("value")):
                return structs.replace(node, of=None)
            case tree.Query(tree.Query() as inner, None, steps):
                return changed(tree.piped(inner, *steps))
            case tree.Query(source):
                is_plain = {tree.Column("units"), tree.Column("size")}.isdisjoint(tree.walk(node))
                source = moved.get(source, source) if is_plain else source
                return structs.replace(node, source=source, steps=_steps(node))
        return node

    def keeping_names(node: Any) -> Any:
        return changed(
            node
            if subject_of(node) and not isinstance(node, tree.Or)
            else tree.with_children(node, keeping_names)
        )

    said: Expression = keeping_names(label.query)
    return said
