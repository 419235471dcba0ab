"""Items of the review queue as lines for people."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from beancount_rag.cli.terminal import printable
from beancount_rag.review.copies import has_two_copies, kept_copy
from beancount_rag.review.diff import Hunk, excerpt
from beancount_rag.review.finding import Finding, Place
from beancount_rag.review.items import Item, Listing

PLACES_SHOWN = 8
_COLOURS = {"-": "red", "+": "green", " ": None}


def _dim(text: str) -> str:
    return click.style(printable(text), dim=True)


def _file(filename: str) -> str:
    return filename.removeprefix(f"{Path.cwd()}{os.sep}")


def _where(place: Place) -> str:
    return f"{_file(place.filename)}:{place.lineno}"


def brief(item: Item, found: Listing) -> Iterator[str]:
    """An item in two or three lines."""
    decision = found.decisions.get(item.id) if found.is_aside(item) else None
    state = decision and (f"snoozed until {decision.until}" if decision.until else "dismissed")
    about = [click.style(printable(item.kind), fg="yellow"), item.date, printable(item.title)]
    yield "  ".join(map(str, filter(None, [click.style(printable(item.id), bold=True), *about])))
    yield f"    {printable(item.message)}"
    finding = item.subject if isinstance(item.subject, Finding) else None
    more = [finding and _where(finding.place), finding and finding.fix and finding.fix.label, state]
    if any(more):
        yield "    " + _dim(" · ".join(part for part in more if isinstance(part, str)))


def overview(found: Listing) -> str:
    """How much is open, and when the audit last ran."""
    report = found.report
    audited = f"The audit last ran on {report.at:%Y-%m-%d at %H:%M}." if report else ""
    parts = [f"{len(found.open):,} to review." if found.open else "Nothing to review."]
    parts += [f"{len(found.aside):,} set aside."] if found.aside else []
    return " ".join([*parts, audited or "No audit has run yet: see `beancount-rag audit --help`."])


def hunk_lines(hunks: Sequence[Hunk]) -> Iterator[str]:
    """A diff, in colour."""
    for hunk in hunks:
        first = next((line.lineno for line in hunk.lines if line.lineno), 1)
        yield _dim(f"@@ {_file(hunk.filename)}:{first}")
        for line in hunk.lines:
            text = printable(f"{line.sign} {line.text.expandtabs()}").rstrip()
            yield click.style(text, fg=_COLOURS[line.sign])


def kept_lines(item: Item) -> Iterator[str]:
    """The copy that a duplicate's fix leaves. Another item has none."""
    finding = item.subject
    if not isinstance(finding, Finding) or not has_two_copies(finding):
        return
    if hunk := excerpt(kept_copy(finding)):
        yield from (_dim("Kept:"), *hunk_lines([hunk]))


def evidence(finding: Finding) -> Iterator[str]:
    """A finding's related entries and precedents."""
    groups = {
        "Related": [(place, "") for place in finding.related],
        "Precedents": [(p.place, f"  IsRel {p.is_rel:.2f}") for p in finding.precedents],
    }
    for title, places in groups.items():
        yield from [_dim(f"{title}:")] if places else []
        for place, score in places[:PLACES_SHOWN]:
            yield f"  {place.date or ''}  {printable(place.summary)}  {_dim(_where(place) + score)}"
        yield from (
            [_dim(f"  and {len(places) - PLACES_SHOWN} more")] if places[PLACES_SHOWN:] else []
        )
