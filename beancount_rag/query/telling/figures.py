"""The results that are one figure, or a yes or a no."""

from __future__ import annotations

from dataclasses import replace

from msgspec import structs

from beancount_rag.query import tree
from beancount_rag.query.execute import evaluate
from beancount_rag.query.groups import Groups
from beancount_rag.query.parts import last_step
from beancount_rag.query.result import Result
from beancount_rag.query.sentence.expressions import SIGNS
from beancount_rag.query.table import Figure, Table
from beancount_rag.query.telling.differences import difference, side_rows
from beancount_rag.query.telling.lists import listing
from beancount_rag.query.telling.teller import WORDS, Headline, Teller, reading
from beancount_rag.query.telling.totals import unlike_sum
from beancount_rag.query.values import AMOUNTS, NUMBERS
from beancount_rag.text.phrasing import joined

_COMPARING = ("-", "=", "<", "<=", ">", ">=")


def _checked(figure: Figure, table: Table, node: tree.Query, teller: Teller) -> Result:
    verdict, check = "Yes" if figure.value else "No", last_step(node, tree.Check)
    rows_of = structs.replace(node, steps=tuple(s for s in node.steps if s is not check))
    table = table.in_money().merged()
    if not len(table):
        return Result(f"No: there are no {WORDS.said(rows_of).rows}.", count=0, yes=False)
    found = listing(table, rows_of, teller)
    if figure.value or figure.is_picked:
        result = replace(found, text=f"{verdict}: {found.text}.", yes=figure.value)
        return teller.with_summary(result, table, is_listed=True)
    # These rows only show why the answer is no. They are no figure of it.
    why = WORDS.denial(rows_of, check.condition) if len(table) > 1 else found.text
    result = Result(f"No: {why}.", count=0, yes=False, evidence=found.evidence)
    return teller.with_summary(result, table, is_listed=True)


def _working(node: tree.Expression, left: Figure, right: Figure, teller: Teller) -> str:
    """How a figure comes of its two sides."""
    first, second = (teller.say(side.value, side.type) for side in (left, right))
    match node:
        case tree.Call("share") | tree.Arithmetic("*", tree.Number(_, "%")):
            return f" ({first} of {second})"
        case tree.Call("growth"):
            return f" (from {second} to {first})"
        case tree.Arithmetic("-") if left.type == right.type == "date":
            return f" days (from {second} to {first})"
        case tree.Arithmetic(sign):
            return f" ({first} {SIGNS[sign]} {second})"
    return ""


def _of_sides(figure: Figure, node: tree.Expression, teller: Teller) -> Result:
    assert figure.sides
    left, right = figure.sides
    headline = teller.fields(figure.type, figure.value)
    if figure.type == "percent":
        headline = teller.fields(left.type, left.value) | headline
    said = teller.say(figure.value, figure.type) + _working(node, left, right, teller)
    rows = side_rows(figure.sides, teller)
    return Result(f"{reading(node)}: {said}.", rows=rows, evidence=figure.evidence, **headline)


def _of_row(figure: Figure, table: Table, teller: Teller) -> tuple[Headline, str]:
    """What the only row of a figure adds to the headline, and to the text if it was picked."""
    (row,) = teller.rows(table)
    headline: Headline = {"name": row.label, "date": row.date}
    if not figure.is_picked:
        return headline, ""
    if row.amounts and figure.type not in NUMBERS:
        headline["amounts"] = row.amounts
    is_of_days = isinstance(table, Groups) and table.time_key is not None
    is_said = is_of_days or row.date in (None, figure.value)
    label = "" if row.label == figure.value else row.label
    said = joined(label, "" if is_said else f"on {row.date}")
    return headline, said and f" ({said})"


def _is_unrecorded(figure: Figure, node: tree.Expression) -> bool:
    """Whether a sum is zero only for want of anything to add up."""
    if figure.rows is None or figure.value:
        return False
    if figure.type in AMOUNTS and not figure.evidence:
        return True
    step = last_step(node, tree.Aggregate)
    if not step or step.measure != "sum" or not isinstance(step.of, tree.Call):
        return False
    return all(value is None for value in evaluate(step.of, figure.rows).values)


def _is_difference(figure: Figure, node: tree.Expression) -> bool:
    if not figure.sides or not isinstance(node, tree.Arithmetic | tree.Comparison):
        return False
    are_figures = all(s.type in NUMBERS and s.type != "any" for s in figure.sides)
    are_known = all(side.value is not None for side in figure.sides)
    return are_figures and are_known and node.operator in _COMPARING


def _truth(figure: Figure, node: tree.Expression, teller: Teller) -> Result:
    if figure.rows is not None and isinstance(node, tree.Query) and last_step(node, tree.Check):
        return _checked(figure, figure.rows, node, teller)
    text = f"{reading(node)}: {teller.say(figure.value)}."
    return Result(text, yes=figure.value, evidence=figure.evidence)


def figure_told(figure: Figure, node: tree.Expression, teller: Teller) -> Result:
    """A figure that is a sum of unlike things is in doubt."""
    if reason := unlike_sum(figure, node):
        teller.context.doubt(reason)
    if _is_difference(figure, node):
        operator = node.operator if isinstance(node, tree.Comparison) else None
        return difference(figure, operator, teller)
    if figure.type == "boolean" and figure.value is not None:
        return _truth(figure, node, teller)
    headline = teller.fields(figure.type, figure.value)
    if figure.value is None and figure.sides:
        reason = "it cannot be worked out" if figure.evidence else "nothing is recorded"
        return Result(f"{reading(node)}: {reason}.")
    if figure.value is None or _is_unrecorded(figure, node):
        return Result(f"{reading(node)}: nothing is recorded.", **(headline or {"count": 0}))
    if figure.sides:
        return _of_sides(figure, node, teller)
    said = teller.say(figure.value, figure.type)
    if figure.rows is not None and len(figure.rows) == 1:
        more, aside = _of_row(figure, figure.rows, teller)
        headline, said = more | headline, said + aside
    result = Result(f"{reading(node)}: {said}.", evidence=figure.evidence, **headline)
    return teller.with_summary(result, figure.rows, is_listed=False)
