"""A reconciliation as the page shows it: plain text and, under incognito, masked."""

from __future__ import annotations

from collections.abc import Iterator

from beancount_rag.history.unreconciled import Unreconciled
from beancount_rag.ledger.books import BALANCE_ROOTS
from beancount_rag.ledger.legs import Leg
from beancount_rag.reconcile import telling
from beancount_rag.reconcile.closing import Closing
from beancount_rag.reconcile.postings import Posted
from beancount_rag.reconcile.statement import MAX_MEGABYTES, Row
from beancount_rag.reconciling.mending import MOST, Mending
from beancount_rag.reconciling.reconciler import Reconciler
from beancount_rag.review.finding import Finding
from fava_ext.evidence import account_link, source_link
from fava_ext.incognito import Mask
from fava_ext.responses import Json

_SAMPLE = 3


def _source(leg: Leg) -> Json | None:
    meta = leg.transaction.meta
    return source_link(meta.get("filename", ""), meta.get("lineno", 0))


def _line(own: Row | Posted, mask: Mask) -> Json:
    return {
        "date": own.date.isoformat(),
        "text": mask(own.words[:200]),
        "amount": mask(f"{own.number:,f} {own.currency}".strip()),
        "source": _source(own.legs[0]) if isinstance(own, Posted) else None,
    }


def _fix(finding: Finding, mask: Mask) -> Json:
    return {
        "id": finding.id,
        "kind": finding.kind,
        "date": finding.date and finding.date.isoformat(),
        "text": mask(finding.place.summary),
        "message": mask(finding.message),
        "fix": finding.fix and mask(finding.fix.label),
        "source": source_link(finding.filename, finding.lineno),
    }


def _closing(closing: Closing, mask: Mask) -> Json:
    legs = (leg for own in closing.rivals for leg in own.legs)
    return {
        "text": mask(telling.balances(closing)),
        "parts": [[mask(number), cause] for number, cause in telling.parts(closing)],
        "search": mask(telling.search(closing)),
        "sources": [*filter(None, map(_source, legs))],
    }


def _warnings(mending: Mending) -> Iterator[str]:
    found = mending.found
    yield from found.warnings
    if len(found.missing) > MOST or len(found.extra) + len(found.differing) > MOST:
        yield f"Only the first {MOST} missing rows and the first {MOST} fixes are shown at a time."


def result(mending: Mending, mask: Mask) -> Json:
    """All that the page shows of a result."""
    found = mending.found
    rows = [row for own in found.comparisons for row in own.statement.rows[:_SAMPLE]]
    return {
        "account": found.account,
        "verdict": mask(telling.verdict(found)),
        "is_reconciled": found.is_reconciled,
        "is_trusted": found.is_trusted,
        "is_masked": mask.is_on,
        "warnings": [*map(mask, _warnings(mending))],
        "facts": [[term, mask(text)] for term, text in found.facts],
        "sample": [_line(row, mask) for row in rows],
        "missing": [_line(row, mask) | {"id": key} for key, row in mending.missing.items()],
        "fixes": [_fix(finding, mask) for finding in mending.findings],
        "outstanding": [_line(own, mask) for own in found.outstanding[:MOST]],
        "unusual": [
            [_line(row, mask) for row in match.rows] + [_line(own, mask) for own in match.postings]
            for match in found.unusual[:MOST]
        ],
        "closings": [_closing(closing, mask) for closing in found.closings],
        "assertions": [
            {"line": mask(own.line), "is_proved": own.is_proved, "is_in_ledger": own.is_in_ledger}
            for own in found.assertions
        ],
    }


def _unreconciled(own: Unreconciled, mask: Mask) -> Json:
    return {
        "account": account_link(own.account),
        "currency": own.currency,
        "asserted": own.assertion and own.assertion.date.isoformat(),
        "failing": own.failing and own.failing.date.isoformat(),
        "count": len(own.legs),
        "balance": mask(f"{own.balance:,f} {own.currency}"),
    }


def accounts(reconciler: Reconciler, mask: Mask) -> Json:
    """What the page shows before it has a statement: the accounts, and what is unreconciled."""
    return {
        "unreconciled": [_unreconciled(own, mask) for own in reconciler.unreconciled()],
        "accounts": sorted(reconciler.loaded.books.under(*BALANCE_ROOTS)),
        "megabytes": MAX_MEGABYTES,
    }
