"""The work of `beancount-rag propose`. Importing this imports torch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import click

from beancount_rag.cli.bars import Bars
from beancount_rag.cli.terminal import Output, printable, warn
from beancount_rag.ledger import files
from beancount_rag.propose import adding, queued
from beancount_rag.propose.draft import Draft, no_draft
from beancount_rag.propose.halves import Unreadable, parse_halves
from beancount_rag.propose.proposer import Proposer
from beancount_rag.review.desk import Desk
from beancount_rag.review.queue import Queue
from beancount_rag.settings import Settings

_VERDICTS = {"answered": "Sure", "flagged": "DOUBTFUL", "declined": "No draft"}


def _readable(draft: Draft, source: str | None) -> str:
    """Beancount text, with all else in comments, so that it can be pasted or piped."""
    lines = [f"; {_VERDICTS[draft.status]} (IsUse {draft.reflection.is_use}). {draft.text}"]
    for need in draft.needs:
        replies = [need.wording.format(choice) for choice in need.choices or ["..."]]
        lines += [f";   add to the sentence:  {reply}" for reply in replies[:4]]
    for cited in draft.entries[:3] if source is None else ():
        entry, where = cited.entry, f"{Path(cited.filename).name}:{cited.lineno}"
        words = " ".join(filter(None, [entry.payee, entry.narration]))[:60]
        lines.append(f";   like {entry.date} {words} ({where}, IsRel {cited.is_rel:.2f})")
    body = (draft.entry or source or "").rstrip().split("\n")
    is_left_out = draft.entry is None or (draft.duplicate and source is not None)
    lines += [f"; {line}" if is_left_out else line for line in body if line.strip()]
    return "".join(f"{printable(line)}\n" for line in lines)


class Proposing:
    def __init__(
        self,
        path: Path,
        settings: Settings,
        output: Output,
        bars: Bars,
        *,
        as_json: bool,
        write: bool,
    ) -> None:
        self._output, self._bars, self._as_json, self._write = output, bars, as_json, write
        bars("Reading the ledger", 0, None)
        self._loaded, self._desk = files.load(path), Desk(Queue(path))
        self._proposer = Proposer(self._loaded.books, settings, progress=bars)
        self._warnings = list(filter(None, [files.error_warning(self._loaded.books)]))

    def sentence(self, sentence: str, today: date) -> None:
        draft, said = self._proposer.propose(sentence, today), []
        key = queued.draft_id(sentence, today)
        is_added = self._write and draft.status == "answered" and not draft.duplicate
        if is_added and draft.entry:
            said = self._add([draft.entry], [key])
        elif self._write and draft.entry:
            queued.table(self._desk.queue.store).put({key: draft.queued(key, sentence, today)})
            said = ["Not added, since it is doubtful. It is queued for review."]
        elif self._write:
            said = ["Nothing was added."]
        self._show([draft], [None], [is_added], said)

    def entries(self, blocks: list[tuple[int, str]], name: str) -> None:
        self._bars("Drafting", 0, None)
        halves = parse_halves(blocks, self._loaded.books, name)
        made = iter(self._proposer.complete([h for h in halves if not isinstance(h, Unreadable)]))
        drafts = [no_draft(h.reason) if isinstance(h, Unreadable) else next(made) for h in halves]
        added = [bool(self._write and d.entry and not d.duplicate) for d in drafts]
        counts = Counter("duplicate" if draft.duplicate else draft.status for draft in drafts)
        said = [
            f"{counts['answered']:,} sure, {counts['flagged']:,} doubtful,"
            f" {counts['duplicate']:,} in the ledger already, {counts['declined']:,} declined."
        ]
        if texts := [d.entry for d, is_added in zip(drafts, added, strict=True) if is_added]:
            said += self._add([text for text in texts if text], [])
        self._show(drafts, [block for _, block in blocks], added, said)

    def _add(self, texts: Sequence[str], settles: Sequence[str]) -> list[str]:
        self._bars("Checking the ledger with the new entries", 0, None)
        step = adding.add(self._desk, self._loaded, texts, settles)
        where = ", ".join(change.file for change in step.changes)
        return [f"{step.label} to {where}.", "To take that back: beancount-rag review LEDGER undo"]

    def _show(
        self,
        drafts: Sequence[Draft],
        sources: Sequence[str | None],
        added: Sequence[bool],
        said: Sequence[str],
    ) -> None:
        self._bars.clear()
        for warning in self._warnings:
            warn(warning)
        for place, (draft, source, is_added) in enumerate(zip(drafts, sources, added, strict=True)):
            if self._as_json:
                fields = replace(draft, warnings=self._warnings).to_json()
                self._output.write_json(fields | {"written": is_added})
            else:
                self._output.write("\n" * bool(place) + _readable(draft, source))
        for line in said:
            click.echo(printable(line), err=True)
