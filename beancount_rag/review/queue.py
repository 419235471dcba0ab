"""One ledger's review queue: what audits found, less what was fixed, dismissed or snoozed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path

from beancount_rag.review import kinds
from beancount_rag.review import report as reports
from beancount_rag.review.finding import Finding, Reminder
from beancount_rag.review.report import Report
from beancount_rag.store import Store
from beancount_rag.store.table import Table

FINDINGS, DECISIONS = "findings.jsonl", "decisions.jsonl"
#: The id of the one decision that is about a date and no item.
ACCEPTED = "accepted"


@dataclass(frozen=True)
class Decision:
    """Puts an item aside: for good, or if it is snoozed until the day it comes back."""

    id: str
    #: The item in a few words, for whoever reads the file or its history.
    about: str = ""
    until: date | None = None
    #: For ACCEPTED: findings on entries before this day are put aside.
    before: date | None = None


def holding(item_id: str, decisions: Mapping[str, Decision], today: date) -> Decision | None:
    """The decision that keeps an item aside today, if there is one."""
    decision = decisions.get(item_id)
    return decision if decision and (not decision.until or today < decision.until) else None


def is_accepted(finding: Finding, decisions: Mapping[str, Decision]) -> bool:
    """Whether the finding is on an entry before the day up to which all is accepted."""
    before = decisions[ACCEPTED].before if ACCEPTED in decisions else None
    # These stand on an old date because of something that was done since.
    is_news = finding.kind in (kinds.HISTORY, kinds.YEAR, kinds.SUGGESTED, *kinds.OF_STATEMENTS)
    return bool(before and finding.date and finding.date < before and not is_news)


def worst_first(finding: Finding) -> tuple[int, float, int, str, int]:
    """The key to sort findings by. Of two as likely the newer, easier to recall, is first."""
    age = -(finding.date or date.max).toordinal()
    return finding.is_use, -finding.odds, age, finding.filename, finding.lineno


class Queue:
    """A ledger's queue, safe across processes. Reading creates nothing. Raises StoreError."""

    def __init__(self, ledger: str | Path) -> None:
        self.ledger = Path(os.path.normpath(Path(ledger).expanduser().absolute()))
        self.store = Store(self.ledger)
        self.decisions = Table(self.store.folder, DECISIONS, Decision)

    def report(self) -> Report | None:
        """The latest audit's, or None before the first."""
        return self.store.folder.read(FINDINGS, lambda t: reports.parse(t, self.ledger.parent))

    def record(
        self,
        findings: Iterable[Finding],
        reminders: Iterable[Reminder],
        today: date,
        notes: Iterable[str] = (),
    ) -> Report:
        """Stores an audit in place of the last. Give it every finding, dismissed or not."""
        home, now = self.ledger.parent, datetime.now().astimezone().replace(microsecond=0)
        report = Report(
            now,
            today,
            tuple(notes),
            findings=tuple({finding.id: finding for finding in findings}.values()),
            reminders=tuple({reminder.id: reminder for reminder in reminders}.values()),
        )

        def edit(text: str) -> str:
            nonlocal report
            previous = reports.parse(text, home)
            known = set(previous.ids if previous else ())
            report = replace(report, new=tuple(i for i in report.ids if i not in known))
            return reports.render(report, home)

        self._update_report(edit)
        return report

    def _update_report(self, edit: Callable[[str], str]) -> None:
        self.store.folder.update(FINDINGS, edit)


class TrialQueue(Queue):
    """The ledger's queue as an audit would leave it. The audit's report stays in memory."""

    _text: str | None = None

    def report(self) -> Report | None:
        """The trial's report, or before the trial the stored one."""
        if self._text is None:
            return super().report()
        return reports.parse(self._text, self.ledger.parent)

    def _update_report(self, edit: Callable[[str], str]) -> None:
        self._text = edit("")
