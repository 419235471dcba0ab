"""A report as HTML inside Fava: with links and controls, and masked under --incognito."""

from __future__ import annotations

from html import escape
from typing import Any

from flask import url_for

from beancount_rag.query.intervals import when_of
from beancount_rag.query.text_form import to_text
from beancount_rag.reflection import Citation
from beancount_rag.reports.render.html import Html
from beancount_rag.reports.report import Assumption, Figure, Report, Row, Section
from beancount_rag.text.periods import Period
from fava_ext.evidence import context_link
from fava_ext.incognito import Mask

ENTRIES_SHOWN = 50


def _time(period: Period) -> str:
    """As Fava's time filter."""
    if not (period.first and period.last):
        return ""
    return when_of(period).value.replace("..", " - ")


def _link(url: str, html: str) -> str:
    return f'<a href="{escape(url)}">{html}</a>'


class FavaHtml(Html):
    """Links keep Fava's account filter and advanced filter, which `url_for` adds."""

    def __init__(self, report: Report, mask: Mask) -> None:
        super().__init__(report, ENTRIES_SHOWN, mask)
        self._is_masked = mask.is_on

    def opener(self, number: int, shown: str) -> str:
        return f'<button class="figure" type="button" data-figure="{number}">{shown}</button>'

    def _url(self, page: str, period: Period | None) -> str:
        time, (kind, _, account) = _time(period) if period else "", page.partition("/")
        if kind == "account":
            return url_for("account", name=account, time=time)
        if kind == "extension":
            return url_for("extension_report", extension_name=account)
        return url_for("report", report_name=page, time=time)

    def label(self, row: Row) -> str:
        label, report = super().label(row), self.report
        if not row.account:
            return label
        days = report.period if (report.period.first or report.today) < report.today else None
        return _link(self._url(f"account/{row.account}", days), label)

    def links(self, section: Section) -> str:
        links = [_link(self._url(to.page, to.period), escape(to.label)) for to in section.links]
        return f'<p class="links quiet">In Fava: {" · ".join(links)}</p>' * bool(links)

    def entry_date(self, citation: Citation) -> str:
        return _link(context_link(citation.entry), super().entry_date(citation))

    def assumption(self, one: Assumption) -> str:
        key, name = escape(one.key), self.text(one.text)
        kept = f'<input type="checkbox" data-drop="{key}" aria-label="Assume: {name}"'
        amount = f'<input data-change="{key}" placeholder="Amount or day"'
        amount += f' aria-label="Another amount or day for: {name}">'
        kept += " checked" * (not one.is_dropped) + ">"
        first, last = (f'<td class="control">{own}' for own in (kept, amount))
        return first + super().assumption(one) + last

    def details(self, figure: Figure) -> str:
        if not figure.query or self._is_masked:
            return super().details(figure)
        # The query has Fava's filters and the currency in it already.
        unfiltered: dict[str, Any] = dict.fromkeys(("time", "account", "filter", "conversion"), "")
        url = url_for(
            "extension_report", extension_name="Ask", query=to_text(figure.query), **unfiltered
        )
        return f'{super().details(figure)}<p class="links">{_link(url, "Open in Ask")}</p>'
