"""Runs a query, and points at the place of any fault in it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from decimal import localcontext

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.context import Context, Log
from beancount_rag.query.execute import NothingFoundError, outcome_of
from beancount_rag.query.parts import selections
from beancount_rag.query.result import Result
from beancount_rag.query.table import Outcome
from beancount_rag.query.telling import told
from beancount_rag.query.text_form import to_text
from beancount_rag.query.tree import Expression
from beancount_rag.text.money import EXACT
from beancount_rag.text.phrasing import shortened


def _places(node: tree.Node, path: str = "$") -> Iterator[tuple[str, tree.Node]]:
    yield path, node
    for place, child in tree.children(node):
        yield from _places(child, f"{path}.{place}")


def _located(error: QueryError, query: Expression) -> QueryError:
    places = [*_places(query)]
    found = [(path, node) for path, node in places if node is error.node]
    found += [(path, node) for path, node in places if node == error.node]
    if not found:
        return error
    shown = shortened(to_text(found[0][1]), 60)
    return QueryError(f"At “{shown}” ({found[0][0]}): {error}.", error.node)


def _told(outcome: Outcome, node: Expression, context: Context) -> Result:
    while isinstance(node, tree.Query) and (
        to := [s.to for s in node.steps if isinstance(s, tree.Convert)]
    ):
        context = context.converting(to[-1])
        is_wrapper = not isinstance(node.source, str) and len(node.steps) == len(to)
        if isinstance(node.source, str) or not is_wrapper:
            break
        node = node.source
    return told(outcome, node, context)


def _earlier_steps(query: Expression, context: Context) -> list[str]:
    """What the inner queries found that only give a period or a name to another."""
    main = {*selections(query)}
    inner = [pair for pair in context.log.inner.values() if main.isdisjoint(selections(pair[0]))]
    # Notes on how a step's own figure was converted would be taken for the answer's.
    aside = replace(context, log=Log(relevance=context.log.relevance))
    return [_told(outcome, node, aside).text for node, outcome in inner]


def _result(query: Expression, context: Context) -> Result:
    try:
        with localcontext(EXACT):
            result = _told(outcome_of(query, context), query, context)
            steps = _earlier_steps(query, context)
    except QueryError as error:
        raise _located(error, query) from None
    except NothingFoundError:
        with localcontext(EXACT):
            text = " ".join(["The first step found nothing.", *_earlier_steps(query, context)])
        return Result(text)
    except ArithmeticError as error:
        raise QueryError("A figure or a date of this query is out of range.") from error
    return replace(result, steps=[*steps, result.text] if steps else ())


def run(query: Expression, context: Context) -> Result:
    """The result of a query whose phrases are linked. Raises QueryError for an invalid one."""
    with context.with_new_log() as own:
        return replace(_result(query, own), log=replace(own.log))
