"""A reply as the page shows it: plain text, already formatted and, under incognito, masked."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from fava.context import g
from flask import url_for

from beancount_rag.money import spoken
from beancount_rag.periods import Period
from beancount_rag.reading.labels import COMPARE_KINDS
from fava_ext.charts import INTERVALS, chart, shares
from fava_ext.evidence import account_link, cited
from fava_ext.incognito import Mask
from fava_ext.readings import reading_key
from fava_ext.responses import Json

if TYPE_CHECKING:
    from beancount_rag.answer import Answer, Interpretation
    from fava_ext.engine import Reply


def _reading(reading: Interpretation, mask: Mask) -> Json:
    return {
        "key": reading_key(reading),
        "text": mask(reading.text),
        "accounts": list(map(account_link, reading.accounts)),
        "payees": list(map(mask, reading.payees)),
        "tags": list(map(mask, reading.tags)),
        "period": re.sub(r"^(in|over|on) ", "", str(Period(reading.first, reading.last))),
        "first": reading.first.isoformat() if reading.first else "",
        "last": reading.last.isoformat() if reading.last else "",
        "phrase": mask(reading.phrase or ""),
    }


def _offered(readings: Mapping[int, Interpretation], mask: Mask) -> list[Json]:
    by_key = {reading_key(reading): reading for reading in readings.values()}
    return [_reading(reading, mask) for reading in by_key.values()] if len(by_key) > 1 else []


def _labels(answer: Answer, mask: Mask) -> list[str]:
    reading = answer.reading
    has_years = reading and (reading.group in INTERVALS or reading.measure in COMPARE_KINDS)
    return [
        row.label if has_years and re.fullmatch(r"\d{4}", row.label) else mask(row.label)
        for row in answer.rows
    ]


def _table(answer: Answer, mask: Mask) -> Json | None:
    if not answer.rows or not answer.reading:
        return None
    group, labels = answer.reading.group, _labels(answer, mask)
    accounts, sizes = set(g.ledger.attributes.accounts), shares(answer.rows)
    currencies = [*g.ledger.options["operating_currency"], g.conversion]
    rows = [
        {
            "label": label,
            "url": account_link(label)["url"] if label in accounts else None,
            "date": row.date.isoformat() if row.date and group != "day" else None,
            "count": None if row.count is None or group == "entry" else mask(f"{row.count:,}"),
            "amounts": {unit: mask(f"{number:,f}") for unit, number in row.amounts.items()},
            "share": sizes[index] if sizes else None,
        }
        for index, (label, row) in enumerate(zip(labels, answer.rows, strict=True))
    ]
    drawn = chart(answer, labels, currencies, masked=mask.is_on)
    units = list(dict.fromkeys(unit for row in answer.rows for unit in row.amounts))
    return {"group": group, "units": units, "rows": rows, "chart": drawn}


def _query(bql: str, mask: Mask) -> Json:
    # The query has its own dates, and Fava's time filter would cut off what comes before them.
    url = url_for("report", report_name="query", query_string=bql, time=None)
    return {"text": mask(bql), "url": url if mask(bql) == bql else None}


def displayed(reply: Reply, mask: Mask) -> Json:
    answer, reading = reply.answer, reply.answer.reading
    accounts = reading.accounts if reading else ()
    return {
        "question": mask(reply.asked.question),
        "earlier": list(map(mask, reply.asked.history)),
        "stands_alone": reply.stands_alone,
        "status": answer.status,
        "text": mask(answer.text),
        "figure": mask(spoken(answer.amounts)) if answer.amounts else None,
        "reading": _reading(reading, mask) if reading else None,
        "readings": _offered(reply.first.readings, mask),
        "nearest": list(answer.nearest),
        "steps": list(map(mask, answer.steps)),
        "notes": list(map(mask, answer.notes)),
        "warnings": list(map(mask, answer.warnings)),
        "table": _table(answer, mask),
        "entries": [cited(citation, accounts, mask) for citation in answer.entries],
        "entry_count": mask(f"{answer.entry_count:,}"),
        "has_more_entries": answer.entry_count > len(answer.entries),
        "reflection": dict(vars(answer.reflection)),
        "route": answer.route._asdict() if answer.route else None,
        "bql": _query(answer.bql, mask) if answer.bql else None,
        "ms": round(answer.ms),
    }
