"""`plugin "beancount_rag.plugin"` marks the entries that have open findings, in memory only.

With the config "errors" each finding is one of Beancount's errors too.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from pathlib import Path
from typing import Any

from beancount.core import data

from beancount_rag.errors import StoreError
from beancount_rag.ledger.marks import FindingError, marked
from beancount_rag.review.finding import Finding
from beancount_rag.review.places import Places
from beancount_rag.review.queue import DECISIONS, FINDINGS, Queue, holding, is_accepted
from beancount_rag.review.twins import standing_findings

__plugins__ = ["mark_findings"]

Version = tuple[object, ...]


def _queue_files(ledger: str) -> list[Path]:
    return [Queue(ledger).store.folder.file(name) for name in (FINDINGS, DECISIONS)]


def _version(ledger: str) -> Version:
    """Of what is open. The day counts, since a snooze runs out."""
    stamps: list[object] = [date.today()]
    for file in _queue_files(ledger):
        try:
            status = file.stat()
            stamps.append((str(file), status.st_ino, status.st_mtime_ns, status.st_size))
        except OSError:
            stamps.append(None)
    return tuple(stamps)


class Includes(list[str]):
    """The ledger's files, which know when the queue has moved on.

    Beancount's load cache is good for as long as the names in options["include"] and their times
    are the same. Out of the cache, this list has one more name if the queue has changed. Simply
    naming the queue's files would offer them to every tool, Fava's editor too, as ledger files.
    """

    def __init__(self, names: Iterable[str], ledger: str, version: Version) -> None:
        super().__init__(names)
        self._ledger, self._version = ledger, version

    def is_outdated(self) -> bool:
        """Whether the queue has changed since the ledger was loaded."""
        return _version(self._ledger) != self._version

    def __reduce__(self) -> tuple[Callable[..., Includes], tuple[Any, ...]]:
        return _out_of_the_cache, (list(self), self._ledger, self._version)


def _out_of_the_cache(names: list[str], ledger: str, version: Version) -> Includes:
    includes = Includes(names, ledger, version)
    if includes.is_outdated():
        includes.append("<the review queue has changed>")
    return includes


def _has_page(entries: Iterable[data.Directive]) -> bool:
    return any(
        isinstance(entry, data.Custom)
        and (entry.type, [part.value for part in entry.values[:1]])
        == ("fava-extension", ["fava_ext"])
        for entry in entries
    )


def mark_findings(
    entries: list[data.Directive], options: dict[str, Any], config: str | None = None
) -> tuple[list[data.Directive], list[FindingError]]:
    """The plugin: returns the entries with their marks, and any errors."""
    ledger, nowhere = options["filename"], data.new_metadata("<beancount_rag.plugin>", 0)
    if (config or "").strip() not in ("", "errors"):
        message = f'The config of beancount_rag.plugin can only be "errors", not "{config}".'
        return entries, [FindingError(nowhere, message, None)]
    if not ledger or ledger.startswith("<"):
        return entries, []
    # The Review page has Fava reload. Without it, Fava follows only the files named here.
    watched = [] if _has_page(entries) else [str(f) for f in _queue_files(ledger) if f.exists()]
    options["include"] = Includes([*options["include"], *watched], ledger, _version(ledger))

    # With no errors to look among, findings about errors count as gone. Beancount reports those.
    places, queue = Places(entries), Queue(ledger)
    try:
        findings, decisions = standing_findings(queue, places), queue.decisions.rows()
    except StoreError as error:
        return entries, [FindingError(nowhere, str(error), None)]
    by_entry: dict[int, list[Finding]] = defaultdict(list)
    for finding in findings:
        if not holding(finding.id, decisions, date.today()) and not is_accepted(finding, decisions):
            by_entry[id(places.entry_at(finding.place))].append(finding)

    shown, errors = [], []
    for entry in entries:
        if own := by_entry.get(id(entry)):
            entry = marked(entry, " ".join(f.message for f in own), " ".join(f.kind for f in own))
            errors += [FindingError(entry.meta, f.message, entry) for f in own if config]
        shown.append(entry)
    return shown, errors
