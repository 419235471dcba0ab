"""Keeps findings new until an audit has printed them, so that a failed one silences nothing."""

from __future__ import annotations

from contextlib import suppress

from beancount_rag.review.queue import Queue

#: The ids that were known when the first unfinished audit began. Git ignores a name like this.
_KNOWN = ".known.tmp"


def begin(queue: Queue) -> frozenset[str]:
    """Notes that an audit begins, and returns the ids that are no news."""
    report, folder = queue.report(), queue.store.folder
    known = "".join(f"{one}\n" for one in ("known", *(report.ids if report else ())))
    folder.update(_KNOWN, lambda text: None if text else known)
    return frozenset(folder.read(_KNOWN, str.split))


def end(queue: Queue) -> None:
    """Notes that all is printed. Should that fail, the next audit only repeats itself."""
    with suppress(OSError):
        (queue.store.path / _KNOWN).unlink()
