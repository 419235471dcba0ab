"""One audit of a ledger, for the command line and the page alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from beancount import loader

from beancount_rag.audit import reconciled, tuning
from beancount_rag.audit.case import LEAST_HISTORY, Case
from beancount_rag.audit.checks import changed_history
from beancount_rag.audit.examine import queued, suspicions_of
from beancount_rag.audit.findings import finding_of, findings_of
from beancount_rag.audit.language import Language
from beancount_rag.audit.reconciled_changes import History
from beancount_rag.audit.reminders import reminders_of
from beancount_rag.collector import collector_paused
from beancount_rag.ledger.books import Books
from beancount_rag.progress import Progress, silent
from beancount_rag.review import own_edits
from beancount_rag.review.finding import Finding
from beancount_rag.review.places import Places
from beancount_rag.review.queue import Queue, TrialQueue, is_accepted
from beancount_rag.review.report import Report
from beancount_rag.review.twins import standing_findings
from beancount_rag.settings import Settings
from beancount_rag.text.phrasing import counted

_LITTLE_HISTORY = 50


def _notes(case: Case, quieted: int) -> Iterator[str]:
    size = counted(len(case.bookings), "transaction")
    if not case.has_history:
        yield (
            f"Too little history: with {size}, fewer than {LEAST_HISTORY}, nothing was judged by"
            " precedent. Errors, flags, placeholders and duplicates were still checked."
        )
    elif len(case.bookings) < _LITTLE_HISTORY:
        yield f"Little history: with {size}, few entries have precedents to be judged by."
    if quieted:
        yield f"Left out: {counted(quieted, 'finding')} like those that you dismissed."
    for account in sorted(case.tuning.accounts.keys() - case.books.accounts_and_parents):
        yield f"{tuning.FILE} tunes {account}, which is not an account of this ledger."


# An audit makes many objects but little garbage, and each collection walks the ledger.
@collector_paused()
def audit_ledger(
    ledger: str | Path,
    books: Books,
    today: date,
    settings: Settings,
    progress: Progress = silent,
    *,
    trial: TrialQueue | None = None,
    notes: Sequence[str] = (),
) -> Report:
    """Audits `books` and records the result in the ledger's queue, which tells what is open.

    With `trial`, the result goes to that queue and nothing is written.
    Importing this module is slow. Failures are BeancountRagErrors.
    """
    queue = trial or Queue(ledger)
    folder, decisions = queue.store.folder, queue.decisions.rows()
    tuned = folder.read(tuning.FILE, lambda text: tuning.parse(text, settings.min_use))
    places = Places(books.entries, books.errors)

    def is_dismissed(finding: Finding) -> bool:
        return finding.id in decisions and not decisions[finding.id].until

    def is_settled(finding: Finding) -> bool:
        return is_dismissed(finding) or is_accepted(finding, decisions)

    roles, language = queue.store.taught().roles, Language(books, settings, progress)
    case = Case(books, today, tuned, roles, language, lambda s: is_settled(finding_of(s, places)))
    case.is_dismissed = lambda s: bool(decisions) and is_dismissed(finding_of(s, places))
    standing, edits = standing_findings(queue, places), own_edits.table(queue.store).rows()
    last = queue.report()
    reopened = {f.id for f in (last.findings if last else ()) if not is_settled(f)}
    before = folder.read(reconciled.FILE, reconciled.parse).reopened(reopened)
    history = History(case, before, edits.values())
    changes = dict(changed_history.check(case, history))

    suspicions, quieted = queued(case, suspicions_of(case, list(changes), progress))
    known = {*decisions, *(finding.id for finding in standing)}
    findings = findings_of(suspicions, places, known)
    said = [*notes, *_notes(case, quieted)]
    report = queue.record(findings, reminders_of(case, places), today, said)

    pending = [
        change
        for suspicion, group in changes.items()
        if case.queues(suspicion) and not is_dismissed(finding_of(suspicion, places))
        for change in group
    ]
    doubts = {
        (place.filename, place.lineno): finding.id if is_settled(finding) else reconciled.DOUBTED
        for finding in sorted(findings, key=is_settled, reverse=True)
        for part in (finding, *finding.parts)
        for place in (part.place, *part.related)
    }
    remembered = history.to_remember(pending, doubts)
    if remembered.until and not trial:
        text = reconciled.render(remembered)
        folder.update(reconciled.FILE, lambda old: None if old == text else text)
        # Books that were read before the latest edits have yet to meet them.
        if "input_hash" not in books.options or not loader.needs_refresh(books.options):
            own_edits.table(queue.store).put(dict.fromkeys(edits))
    return report
