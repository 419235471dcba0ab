"""The work of `beancount-rag propose`. Importing this is slow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

import click
from beancount.core import data

from beancount_rag.cli.bars import Bars
from beancount_rag.cli.terminal import CannotRunError, Output, printable, warn
from beancount_rag.errors import StaleError, WriteError
from beancount_rag.ledger import files
from beancount_rag.propose import adding
from beancount_rag.propose.directives import passed_on
from beancount_rag.propose.draft import Draft, no_draft
from beancount_rag.propose.incomplete_entries import Block, InputEntry, parse_blocks
from beancount_rag.propose.proposer import Proposer
from beancount_rag.reflection import Json
from beancount_rag.review import queued
from beancount_rag.review.queue import Queue
from beancount_rag.review.session import ReviewSession
from beancount_rag.settings import Settings

_VERDICTS = {"answered": "Sure", "flagged": "DOUBTFUL", "declined": "No draft"}
#: The entries that are still added when another kind would break the ledger.
_ESSENTIAL = ("transaction", "open")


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


def _commented(block: Block) -> str:
    lines = (line for line in block.text.split("\n") if line.strip())
    return "".join(f"{'' if line[0] == ';' else '; '}{printable(line)}\n" for line in lines)


def _type_of(given: InputEntry) -> str | None:
    return type(given.entry).__name__.lower() if given.entry else None


class ProposeRun:
    """One run of the command."""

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
        self._loaded, self._session = files.load(path), ReviewSession(Queue(path))
        self._proposer = Proposer(self._loaded.books, settings, progress=bars)
        self._warnings = list(filter(None, [files.error_warning(self._loaded.books)]))
        self._has_written = False

    def sentence(self, sentence: str, today: date) -> None:
        """Draft one entry, add or queue it if asked to, and print it."""
        draft, said = self._proposer.propose(sentence, today, self._session.queue.store), []
        self._warnings += draft.warnings
        key = queued.draft_id(sentence, today)
        is_added = self._write and draft.status == "answered" and not draft.duplicate
        if is_added and draft.entry:
            said = self._add([draft.entry], settles=[key])
        elif self._write and draft.entry:
            queued.table(self._session.queue.store).put({key: draft.queued(key, sentence, today)})
            said = ["Not added, since it is doubtful. It is queued for review."]
        elif self._write:
            said = ["Nothing was added."]
        self._show([self._printed(draft, None, is_added)], said)

    def entries(self, blocks: Sequence[Block], name: str) -> None:
        """Print something for every block of a file, and add the entries if asked to."""
        self._bars("Drafting", 0, None)
        every = parse_blocks(blocks, self._loaded.books, name)
        drafts = dict(self._drafts(every))
        counts = Counter("duplicate" if d.duplicate else d.status for d in drafts.values())
        said = [
            f"{counts['answered']:,} sure, {counts['flagged']:,} doubtful,"
            f" {counts['duplicate']:,} in the ledger already, {counts['declined']:,} declined."
        ]
        new = {
            at: d.entry for at, d in drafts.items() if self._write and d.entry and not d.duplicate
        }
        try:
            said += self._add_entries(new, every)
        except WriteError as error:
            # A statement's closing balance fails wherever the books have an older gap.
            rest = {at: text for at, text in new.items() if _type_of(every[at]) in _ESSENTIAL}
            if isinstance(error, StaleError) or len(rest) in (0, len(new)):
                raise
            said += self._add_entries(rest, every)
            refused = str(error).replace(", so nothing was changed", "")
            self._warnings.append(f"Only transactions and open entries were added. {refused}")
            for at in new.keys() - rest.keys():
                text, doubted = f"Not added. {refused}", replace(drafts[at].reflection, is_use=3)
                drafts[at] = replace(drafts[at], status="flagged", text=text, reflection=doubted)
            new = rest
        shown = [
            self._printed(drafts[at], given, at in new) if at in drafts else _commented(given.block)
            for at, given in enumerate(every)
            if at in drafts or not self._as_json
        ]
        self._show(shown, said)

    def _drafts(self, every: Sequence[InputEntry]) -> Iterator[tuple[int, Draft]]:
        """Each with its place in `every`. Comments, pushes and pops have none."""
        read = {at: given for at, given in enumerate(every) if given.entry}
        own = {at: g.entry for at, g in read.items() if isinstance(g.entry, data.Transaction)}
        others = {at: given for at, given in read.items() if at not in own}
        yield from zip(own, self._proposer.complete([*own.values()]), strict=True)
        yield from zip(others, passed_on([*others.values()], self._loaded.books), strict=True)
        yield from ((at, no_draft(given.fault)) for at, given in enumerate(every) if given.fault)

    def _add_entries(self, texts: dict[int, str], every: Sequence[InputEntry]) -> list[str]:
        own = {at: text for at, text in texts.items() if _type_of(every[at]) == "transaction"}
        others = [text for at, text in texts.items() if at not in own]
        return self._add([*own.values()], directives=others) if texts else []

    def _add(
        self, texts: Sequence[str], settles: Sequence[str] = (), directives: Sequence[str] = ()
    ) -> list[str]:
        self._bars("Checking the ledger with the new entries", 0, None)
        try:
            step = adding.add(self._session, self._loaded, texts, settles, directives)
        except adding.AddedError as error:
            done = str(error)
        else:
            done = f"{step.label} to {', '.join(change.file for change in step.changes)}."
        self._has_written = True
        return [done, "To take that back: beancount-rag review LEDGER undo"]

    def _printed(self, draft: Draft, given: InputEntry | None, is_added: bool) -> str | Json:
        if not self._as_json:
            return _readable(draft, given.block.text if given else None)
        fields = replace(draft, warnings=self._warnings).to_json() | {"written": is_added}
        if given:
            block = given.block
            fields["input"] = {"type": _type_of(given), "lineno": block.lineno, "text": block.text}
        return fields

    def _show(self, shown: Sequence[str | Json], said: Sequence[str]) -> None:
        """Once the ledger is changed, no failure to print may say that the command did not run."""
        lines = [*said]
        try:
            self._bars.clear()
            for place, one in enumerate(shown):
                if isinstance(one, str):
                    self._output.write("\n" * bool(place) + one)
                else:
                    self._output.write_json(one)
        except (CannotRunError, SystemExit) as error:
            if not self._has_written:
                raise
            lines += [error.message] if isinstance(error, CannotRunError) else []
        with suppress(OSError):
            for warning in self._warnings:
                warn(warning)
            for line in lines:
                click.echo(printable(line), err=True)
