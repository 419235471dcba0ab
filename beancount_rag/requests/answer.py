"""A report as an answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from beancount_rag.ask.answer import MAX_ENTRIES, Answer
from beancount_rag.ledger.errors import lost_entries
from beancount_rag.reflection import Json, Reflection, Status
from beancount_rag.reports.render.csv_form import to_csv
from beancount_rag.reports.render.json_form import to_json
from beancount_rag.reports.render.text import to_lines
from beancount_rag.reports.render.words import cited
from beancount_rag.reports.report import Report
from beancount_rag.reports.request import ForecastRequest, ReviewRequest, TaxRequest
from beancount_rag.text.phrasing import listed

#: Entries for each figure of the report in an answer's JSON.
_ENTRIES = 3


@dataclass(frozen=True, kw_only=True)
class ReportAnswer(Answer):
    """The answer to a request for a report."""

    report: Report
    #: Those of its doubts that are about how the request was read.
    misread: Sequence[str] = ()

    def to_json(self) -> Json:
        return super().to_json() | {"report": to_json(self.report, _ENTRIES)}

    def to_lines(self) -> list[str]:
        return to_lines(self.report)

    def to_csv(self) -> str:
        return to_csv(self.report)


def _headline(report: Report) -> Answer:
    plain = Answer("answered", "", Reflection(False, None, "full", 5))
    if not report.headline:
        return plain
    figure = report.headline.figure
    entries, count = cited(figure, report.books, MAX_ENTRIES)
    return replace(
        plain,
        amounts=figure.amounts,
        count=figure.count,
        date=figure.date,
        yes=report.headline.yes,
        entries=entries,
        entry_count=count,
    )


def as_answer(
    report: Report,
    figures: Answer | None,
    warning: str | None,
    doubts: Sequence[str],
    unused: Sequence[str],
) -> ReportAnswer:
    """`figures` is the answer to the query behind the report's headline, if there is one.

    With `unused` words the report answers another question, so its headline is left out.
    """
    own = replace(report, headline=None) if unused else report
    base = figures if figures and not unused else _headline(own)
    quoted = listed([f"“{words}”" for words in unused])
    misread = [*[f"Could not make use of {quoted}."] * bool(unused), *doubts]
    report = replace(report, doubts=[*misread, *report.doubts])
    doubts = [own for own in report.doubts if own != warning or lost_entries(report.books)]
    is_estimate = isinstance(report.request, ForecastRequest)
    is_use = 2 if unused else 3 if doubts or base.status != "answered" else 4 if is_estimate else 5
    support = Reflection(False, None, "partial" if unused or is_estimate else "full", is_use)
    is_dated = isinstance(report.request, ReviewRequest | TaxRequest)
    text = f"{report.title}. {report.summary}" if is_dated else report.summary
    status: Status = "answered" if is_use > 3 else "flagged"
    told = replace(
        base,
        # With too little history there is no estimate, and the summary says so.
        status="declined" if is_estimate and not report.headline else status,
        text=f"Leaving out {quoted}: {text}" if unused else text,
        reflection=support,
        notes=[*dict.fromkeys([*doubts, *report.notes])],
        warnings=[warning] if warning else [],
        unused=unused,
        read_by="parser",
        is_request=True,
    )
    return ReportAnswer(
        report=report, misread=misread, **{f.name: getattr(told, f.name) for f in fields(told)}
    )
