"""An audit as one HTML file that loads nothing and runs nothing, fit to mail or to file away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path

from beancount_rag.review.finding import Finding, Place, Reminder
from beancount_rag.review.report import Report
from beancount_rag.text.html_page import html_page
from beancount_rag.text.phrasing import counted


def _where(place: Place, home: Path) -> str:
    file = Path(place.filename)
    return escape(f"{file.relative_to(home) if file.is_relative_to(home) else file}:{place.lineno}")


def _table(title: str, places: Sequence[tuple[Place, str]], home: Path) -> str:
    rows = "".join(
        f"<tr><td>{place.date or ''}<td class=wide><bdi>{escape(place.summary)}</bdi>"
        f"<td class=quiet>{_where(place, home)}<td class=quiet>{score}"
        for place, score in places
    )
    is_open = " open" * (title == "Related" and len(places) <= 5)
    head = f"<summary>{title} ({len(places)})</summary>"
    return f"<details{is_open}>{head}<table>{rows}</table></details>"


def _finding(finding: Finding, is_new: bool, home: Path) -> Iterator[str]:
    place = finding.place
    yield f"<article class=use-{finding.is_use}><header>"
    yield f"<strong>{escape(finding.kind.replace('-', ' ').capitalize())}</strong>"
    yield "<mark>new</mark>" * is_new
    yield f"<span>{place.date or ''}</span><bdi>{escape(place.summary)}</bdi></header>"
    yield f"<p>{escape(finding.message)}"
    if finding.fix:
        yield f"<p><em>Fix:</em> {escape(finding.fix.label)}"
    if finding.related:
        yield _table("Related", [(other, "") for other in finding.related], home)
    if finding.precedents:
        scored = [(one.place, f"IsRel {one.is_rel:.2f}") for one in finding.precedents]
        yield _table("Precedents", scored, home)
    yield f"<p class=quiet>{_where(place, home)} · IsUse {finding.is_use} of 5"
    yield f" · IsSup {escape(finding.is_sup)} · <code>{escape(finding.id)}</code></article>"


def page(
    ledger: Path, report: Report, findings: Sequence[Finding], reminders: Sequence[Reminder]
) -> str:
    """The whole page, with these findings and reminders."""
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    title, marked = f"Audit of {escape(ledger.name)}", report.marked_new
    count = counted(len(findings), "finding") if findings else "Nothing"
    parts = [
        f"<h1>{title}</h1>",
        f"<p class=quiet>{count} to review, as of {report.today}.",
        f" The audit ran on {report.at:%Y-%m-%d at %H:%M}.",
        *(f"<p class=note>{escape(note)}" for note in report.notes),
        *("".join(_finding(f, f.id in marked, ledger.parent)) for f in findings),
    ]
    if reminders:
        items = "".join(f"<li>{escape(reminder.message)}" for reminder in reminders)
        parts.append(f"<h2>Reminders</h2><ul>{items}</ul>")
    return html_page(title, style, parts)
