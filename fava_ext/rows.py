"""An answer's rows as the page's table, with the chart that fits them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from fava.context import g

from beancount_rag.query import tree
from beancount_rag.query.grouping import key_name
from beancount_rag.query.intervals import INTERVALS
from beancount_rag.query.json_form import from_json
from beancount_rag.query.parts import last_step
from beancount_rag.text.money import Amounts, spoken
from beancount_rag.text.phrasing import listed, sentence
from fava_ext.charts import charts, shares
from fava_ext.evidence import account_link
from fava_ext.incognito import Mask
from fava_ext.responses import Json

if TYPE_CHECKING:
    from beancount_rag.ask.answer import Answer

_YEAR = re.compile(r"(?<![\d.,])((?:19|20)\d\d)(?![\d.]|,\d)")


def _is_whole(query: tree.Expression, grouping: tree.Aggregate | None) -> bool:
    """Whether the rows are plain sums that add up to the answer."""
    if not isinstance(query, tree.Query) or not grouping or grouping.measure != "sum":
        return False
    steps = [step for step in query.steps if not isinstance(step, tree.Convert | tree.Sort)]
    return not grouping.per and steps[-1:] == [grouping]


def _label(label: str, years: set[str], mask: Mask) -> str:
    """A bare year would be masked like any figure."""
    return "".join(
        piece if piece in years else mask(piece) for piece in re.split("(, | / )", label)
    )


def _side(amounts: Amounts, units: list[str]) -> str:
    """Without its unit, where the table has only that one."""
    is_bare = len(units) == 1 and [*amounts] == units
    return f"{amounts[units[0]]:,f}" if is_bare else spoken(amounts)


def table(answer: Answer, mask: Mask) -> Json | None:
    """The table and charts of an answer, or None if it has no rows."""
    if not answer.rows or not answer.reading:
        return None
    query, group = from_json(answer.query), answer.reading.group
    grouping: tree.Aggregate | None = last_step(query, tree.Aggregate)
    keys = [*map(key_name, grouping.by)] if grouping and group else []
    years = {part.value for part in tree.walk(query) if isinstance(part, tree.When)}
    if not {*INTERVALS}.isdisjoint(keys):
        years |= {year for row in answer.rows for year in _YEAR.findall(row.label)}
    labels = [_label(row.label, years, mask) for row in answer.rows]
    accounts, sizes = set(g.ledger.attributes.accounts), shares(answer.rows)
    units = list(dict.fromkeys(unit for row in answer.rows for unit in row.amounts))
    rows = [
        {
            "label": label,
            "url": account_link(label)["url"] if label in accounts else None,
            "date": row.date.isoformat() if row.date and str(row.date) != row.label else None,
            "count": None if row.count is None else mask(f"{row.count:,}"),
            "amounts": {unit: mask(f"{number:,f}") for unit, number in row.amounts.items()},
            "sides": [mask(_side(own, units)) for own in row.sides.values()],
            "percent": None if row.percent is None else mask(f"{row.percent:,f}%"),
            "text": row.text and mask(row.text),
            "share": sizes[index] if sizes else None,
        }
        for index, (label, row) in enumerate(zip(labels, answer.rows, strict=True))
    ]
    is_figure = not units and not any(row.percent is not None or row.text for row in answer.rows)
    if group == "entry" and not is_figure:
        rows = [row | {"count": None} for row in rows]
    currencies = [*g.ledger.options["operating_currency"], g.conversion]
    is_whole = _is_whole(query, grouping)
    names = keys or [{"entry": "transaction", None: "item"}.get(group, str(group))]
    is_count = not is_figure or (grouping is not None and grouping.measure == "count")
    is_net = isinstance(query, tree.Query) and query.source == "profit"
    roots = [g.ledger.options[name] for name in ("name_income", "name_expenses")] if is_net else []
    drawn = charts(
        answer.rows, labels, keys, currencies, roots, is_whole=is_whole, masked=mask.is_on
    )
    return {
        "heading": mask(sentence(listed(names).replace("_", " "))),
        "count_heading": "Entries" if is_count else "Number",
        "units": units,
        "sides": [_label(label, years, mask) for label in answer.rows[0].sides],
        "rows": rows,
        "charts": drawn,
    }
