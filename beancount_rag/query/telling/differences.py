"""Two figures set against each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from beancount_rag.query import tree
from beancount_rag.query.arithmetic import ratios, subtracted
from beancount_rag.query.context import Log
from beancount_rag.query.result import Result, Row
from beancount_rag.query.sentence import side_labels
from beancount_rag.query.sentence.expressions import ungrouped
from beancount_rag.query.sizes import sizes_of
from beancount_rag.query.table import Figure, Values
from beancount_rag.query.telling.teller import WORDS, Teller, as_percent
from beancount_rag.query.values import Money
from beancount_rag.text.phrasing import joined, sentence


def side_rows(sides: Sequence[Figure], teller: Teller) -> list[Row]:
    """A row for each side, if each is a part of the query."""
    nodes = [side.node for side in sides if side.node]
    if len(nodes) < len(sides):
        return []
    owns = (teller.fields(side.type, side.value) for side in sides)
    return [
        Row(label, own.get("amounts", {}), own.get("count"), own.get("date"), own.get("percent"))
        for label, own in zip(side_labels(nodes), owns, strict=True)
    ]


def _side_said(side: Figure, teller: Teller) -> str:
    said = teller.say(side.value, side.type)
    if side.node is None or isinstance(side.node, tree.Number):
        return said
    return f"{WORDS.total(ungrouped(side.node)[0])} ({said})"


def _change(gap: Values, base: Values, size: Decimal, teller: Teller) -> Decimal | None:
    """The gap in per cent. It is only an aside, so a missing price puts nothing in doubt."""
    (ratio,) = ratios(gap, base, replace(teller.context, log=Log())).values
    return None if ratio is None else as_percent(100 * abs(ratio) * (1 if size > 0 else -1))


def _verdict(gap: Values, size: Decimal, change: Decimal | None, teller: Teller) -> str:
    (value,) = gap.values
    if not size:
        return "is the same as"
    if size < 0:
        value = value.scaled(-1) if isinstance(value, Money) else -value
    share = "" if change is None else f"({abs(change)}%)"
    return joined("is", teller.say(value, gap.type), share, "more" if size > 0 else "less", "than")


def difference(figure: Figure, operator: str | None, teller: Teller) -> Result:
    """The first side less the second. With a comparison's operator, also its yes or no."""
    assert figure.sides
    (left, right), context = figure.sides, teller.context
    base = Values(right.type, [right.value])
    gap = subtracted(Values(left.type, [left.value]), base, context)
    size = sizes_of([gap.values], context, units=gap.type == "units")[0].numbers[0]
    headline = teller.fields(gap.type, gap.values[0])
    if len(headline.get("amounts", ())) > 1:
        change, verdict = None, f"differs by {teller.say(gap.values[0], gap.type)} from"
    else:
        change = _change(gap, base, size, teller)
        verdict = _verdict(gap, size, change, teller)
    text = f"{_side_said(left, teller)} {verdict} {_side_said(right, teller)}."
    rows, yes = side_rows(figure.sides, teller), figure.value if operator else None
    name = rows[(size < 0) != (operator in ("<", "<="))].label if size and rows else None
    text = sentence(text) if yes is None else f"{'Yes' if yes else 'No'}: {text}"
    headline = {"percent": change} | headline
    return Result(text, yes=yes, name=name, rows=rows, evidence=figure.evidence, **headline)
