"""A reply as the page shows it: plain text, already formatted and, under incognito, masked."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from flask import url_for

from beancount_rag.reports.request import request_json
from beancount_rag.requests.answer import ReportAnswer
from beancount_rag.text.money import spoken
from fava_ext.evidence import cited
from fava_ext.incognito import Mask
from fava_ext.prose import sentence_shown
from fava_ext.responses import Json
from fava_ext.rows import table

if TYPE_CHECKING:
    from beancount_rag.ask.answer import Answer, Interpretation
    from fava_ext.address import Asked
    from router.mql import Mql


def _reading(reading: Interpretation, key: str, mask: Mask) -> Json:
    return {
        "key": key,
        "text": mask(reading.text),
        "first": reading.first.isoformat() if reading.first else "",
        "last": reading.last.isoformat() if reading.last else "",
        "phrase": mask(reading.phrase or ""),
    }


def _offered(answer: Answer, mask: Mask) -> list[Json]:
    by_text = {(r.text, *r.accounts): n for n, r in reversed([*answer.readings.items()])}
    numbers = sorted(by_text.values()) if len(by_text) > 1 else []
    return [_reading(answer.readings[n], answer.reading_keys[n], mask) for n in numbers]


def _clarification(answer: Answer, mask: Mask) -> Json | None:
    if not (asked := answer.clarification):
        return None
    options = [
        {"key": answer.reading_keys[n], "text": mask(own)} for n, own in asked.options.items()
    ]
    return {"question": mask(asked.question), "options": options}


def _query(bql: str, differs: str | None, mask: Mask) -> Json:
    # The query has its own dates, and Fava's time filter would cut off what comes before them.
    # The other filters stay: they drop only entries that the answer left out too.
    url = url_for("report", report_name="query", query_string=bql, time=None)
    return {
        "text": mask(bql),
        "url": url if mask(bql) == bql else None,
        "differs": differs and mask(differs),
    }


def _for_mongosh(mql: Mql) -> str:
    stages = ",\n".join(f"  {json.dumps(stage, ensure_ascii=False)}" for stage in mql.stages)
    return f"db.{mql.collection}.aggregate(EJSON.deserialize([\n{stages}\n]))"


def _report(answer: ReportAnswer, mask: Mask) -> Json:
    """The page fetches the report itself, by its request."""
    return {"request": request_json(answer.report.request), "doubts": [*map(mask, answer.misread)]}


def displayed(asked: Asked, answer: Answer, mask: Mask) -> Json:
    """All that the page shows of an answer."""
    reading = answer.reading
    key = answer.reading_keys[answer.choice] if answer.reading_keys else ""
    stated = answer.report.doubts if isinstance(answer, ReportAnswer) else ()
    return {
        "question": mask(asked.question),
        "earlier": list(map(mask, asked.history)),
        "stands_alone": not answer.follows,
        "status": answer.status,
        "read_by": answer.read_by,
        "text": mask(answer.text),
        "prose": [sentence_shown(sentence, mask) for sentence in answer.prose],
        "is_writing": answer.brief is not None,
        "figure": mask(spoken(answer.amounts)) if answer.amounts else None,
        "reading": _reading(reading, key, mask) if reading else None,
        "readings": _offered(answer, mask),
        "clarification": _clarification(answer, mask),
        "unused": list(map(mask, answer.unused)),
        "nearest": list(answer.nearest),
        "steps": list(map(mask, answer.steps)),
        "notes": list(map(mask, answer.notes)),
        "warnings": [mask(warning) for warning in answer.warnings if warning not in stated],
        "table": table(answer, mask),
        "entries": [cited(citation, mask) for citation in answer.entries],
        "entry_count": mask(f"{answer.entry_count:,}"),
        "has_more_entries": answer.entry_count > len(answer.entries),
        "reflection": dict(vars(answer.reflection)),
        "route": answer.route._asdict() if answer.route else None,
        "bql": _query(answer.bql, answer.bql_differs, mask) if answer.bql else None,
        "mql": mask(_for_mongosh(answer.mql)) if answer.mql else None,
        "report": _report(answer, mask) if isinstance(answer, ReportAnswer) else None,
        "ms": round(answer.ms),
    }
