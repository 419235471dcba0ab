"""The text of findings.jsonl: what the latest audit found."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from beancount_rag.review.finding import Finding, Reminder
from beancount_rag.store.folder import ContentError
from beancount_rag.store.formats import parse_lines, render_lines
from beancount_rag.store.records import from_record, to_record


@dataclass(frozen=True)
class Report:
    """All that one audit found, whatever was decided or fixed since."""

    #: When it ran, and the day it took for today.
    at: datetime
    today: date
    #: What it had to say of itself: too little history, say.
    notes: tuple[str, ...] = ()
    #: The ids that the audit before it did not have.
    new: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    reminders: tuple[Reminder, ...] = ()

    @property
    def ids(self) -> list[str]:
        """The ids of its findings and reminders."""
        return [f.id for f in self.findings] + [r.id for r in self.reminders]

    @property
    def marked_new(self) -> frozenset[str]:
        """The ids to show as new. None after a first audit, in which all are."""
        return frozenset(self.new if len(self.new) < len(self.ids) else ())


def _with_paths(value: Any, convert: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [_with_paths(part, convert) for part in value]
    if not isinstance(value, dict):
        return value
    paths = {k: v for k, v in value.items() if k in ("filename", "path") and isinstance(v, str)}
    parts = {key: _with_paths(part, convert) for key, part in value.items()}
    return parts | {key: convert(path) for key, path in paths.items() if path[:1] not in "<"}


def render(report: Report, home: Path) -> str:
    """The text of the file. Paths under `home` are relative, so that the folder can move."""

    def relative(path: str) -> str:
        return Path(path).relative_to(home).as_posix() if Path(path).is_relative_to(home) else path

    head = to_record(replace(report, findings=(), reminders=()))
    records = [{"type": "audit", "id": "audit"} | head]
    records += [to_record(item, Finding | Reminder) for item in report.findings + report.reminders]
    return render_lines(_with_paths(records, relative))


@lru_cache(maxsize=8)
def parse(text: str, home: Path) -> Report | None:
    """The report in the file's text, or None if that is empty. Raises ContentError."""
    records = parse_lines(text, {"type": str, "id": str})
    records = _with_paths(records, lambda path: os.path.normpath(home / path))
    if not records:
        return None
    head, *rest = records
    if head["type"] != "audit" or any(r["type"] not in ("finding", "reminder") for r in rest):
        raise ContentError("it must hold one audit, and then only findings and reminders")
    return replace(
        from_record(Report, head),
        findings=tuple(from_record(Finding, r) for r in rest if r["type"] == "finding"),
        reminders=tuple(from_record(Reminder, r) for r in rest if r["type"] == "reminder"),
    )
