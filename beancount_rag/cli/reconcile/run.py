"""The work of `beancount-rag reconcile`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

import click

from beancount_rag.cli.bars import progress_bars
from beancount_rag.cli.input_files import read_input
from beancount_rag.cli.reconcile import lines
from beancount_rag.cli.terminal import CannotRunError, Output, printable, warn
from beancount_rag.errors import StaleError, UnclearStatementError, WriteError
from beancount_rag.reconcile.account import Account
from beancount_rag.reconcile.reading import content_of
from beancount_rag.reconcile.result import Reconciliation
from beancount_rag.reconcile.statement import MAX_MEGABYTES
from beancount_rag.reconciling.mending import MOST, Mending, RowDraft
from beancount_rag.reconciling.reconciler import Reconciler
from beancount_rag.review.queue import Queue
from beancount_rag.settings import Settings
from beancount_rag.text.phrasing import counted


def statement_bytes(file: str) -> bytes:
    """The content of the statement's file, or with "-" of standard input."""
    if file == "-":
        return read_input(file, "statement's rows", MAX_MEGABYTES)
    return content_of(Path(file).expanduser())


def _asked(error: UnclearStatementError) -> str:
    """Of someone at a terminal."""
    click.echo(printable(str(error)), err=True)
    for number, label in enumerate(error.choices.values(), 1):
        click.echo(f"  {number}. {printable(label)}", err=True)
    number = click.prompt("Which", type=click.IntRange(1, len(error.choices)), err=True)
    return list(error.choices)[number - 1]


class ReconcileRun:
    """One run of the command. `finish` follows `statement` or `balance`."""

    def __init__(
        self, ledger: Path, today: date | None, settings: Settings, output: Output, *, as_json: bool
    ) -> None:
        self._settings, self._output, self._as_json = settings, output, as_json
        with progress_bars() as bars:
            bars("Reading the ledger", 0, None)
            self._reconciler = Reconciler(ledger, today=today)
        self._queue, self._said = Queue(ledger), list[str]()
        self._compare: Callable[[], Reconciliation]

    def _print(self, printed: Iterable[str]) -> None:
        self._output.write_lines(map(printable, printed))

    def unreconciled(self, account: str | None) -> None:
        """Prints what came after each account's last assertion."""
        found = self._reconciler.unreconciled()
        if account:
            names = Account(self._reconciler.loaded.books, account).names
            found = [own for own in found if own.account in names]
        if self._as_json:
            self._output.write_json({"accounts": [own.to_json() for own in found]})
        else:
            self._print(lines.unreconciled(found, with_postings=bool(account)))

    def balance(self, account: str, number: str, day: date | None, currency: str | None) -> None:
        """Compares the account with the bank's balance."""
        day = day or self._reconciler.today
        self._compare = partial(self._reconciler.balance, account, number, day, currency)
        self._found = self._compare()

    def statement(
        self,
        file: str,
        content: bytes,
        account: str | None,
        closing: str | None,
        importer: str | bool,
        layout: dict[str, str | None],
    ) -> None:
        """Compares with a statement. On a terminal, it asks what the file leaves open."""
        answers = layout | {"account": account}
        # An importer is given the file itself where there is one. A pipe can be read only once.
        given = None if Path(file).expanduser().is_file() else content
        compare = partial(self._reconciler.statement, file, content=given, importer=importer)
        self._compare = lambda: compare(closing=closing, **answers)  # type: ignore[arg-type]
        while True:
            try:
                self._found = self._compare()
                answers["account"] = self._found.account
                return
            except UnclearStatementError as error:
                if self._as_json or file == "-" or not (sys.stdin.isatty() and sys.stderr.isatty()):
                    raise self._unanswered(error) from error
                answers[error.topic] = _asked(error)

    def _unanswered(self, error: UnclearStatementError) -> CannotRunError:
        if self._as_json:
            asked = {"text": str(error), "option": f"--{error.topic}", "choices": error.choices}
            self._output.write_json({"question": asked})
        options = (
            f"--{error.topic} {value}" + f" ({label})" * (label != value)
            for value, label in error.choices.items()
        )
        return CannotRunError(f"{error} Answer with {', or '.join(options)}.")

    def _mending(self, found: Reconciliation) -> Mending:
        return Mending(found, self._reconciler.loaded, self._queue)

    def _drafts(self, mending: Mending) -> list[RowDraft]:
        if not mending.missing:
            return []
        if len(self._found.missing) > MOST:
            self._said.append(f"Only the first {MOST} missing rows are drafted at a time.")
        with progress_bars() as bars:
            bars("Drafting", 0, None)
            from beancount_rag.propose.proposer import Proposer

            books = self._reconciler.loaded.books
            return mending.drafts(Proposer(books, self._settings, progress=bars))

    def _add(self, mending: Mending, drafts: Sequence[RowDraft]) -> set[str]:
        """The ids of the sure ones, if they could be added."""
        sure = {own.id: own.text for own in drafts if own.draft.status == "answered"}
        if not sure:
            return set()
        label = f"Added {counted(len(sure), 'entry')} from the statement of {self._found.account}"
        try:
            mending.take(label, mending.changes([*sure.values()]), sure)
        except StaleError:
            raise
        except WriteError as error:
            self._said.append(f"No entry was added. {error}")
            return set()
        self._said.append(f"{label}.")
        return set(sure)

    def _assert(self, mending: Mending) -> bool:
        """Whether the `balance` lines could be added."""
        label = f"Asserted the balance of {self._found.account}"
        try:
            mending.take(label, mending.assertion_changes())
        except StaleError:
            raise
        except WriteError as error:
            self._said.append(f"No balance was asserted. {error}")
            return False
        self._said += [f"Added: {line}" for line in mending.assertion_lines]
        return True

    def _enqueue(self, mending: Mending, drafts: Sequence[RowDraft]) -> None:
        if count := mending.enqueue(drafts):
            self._said.append(f"Queued {counted(count, 'item')} for review.")

    def finish(self, *, drafts: bool, queue: bool, write: bool) -> bool:
        """Does what was asked for, prints the result, and tells whether all agrees now."""
        found = now = self._found
        self._reconciler.remember(found, for_good=write or queue)
        # A statement that may be misread, or of another account, is no ground for new entries.
        if write and not found.is_trusted:
            self._said.append("Nothing was added, since the statement may have been misread.")
            write, queue = False, True
        made, added, is_changed = list[RowDraft](), set[str](), False
        if drafts or queue or write:
            made = self._drafts(mending := self._mending(found))
            if write and (added := self._add(mending, made)):
                mending = self._mending(now := self._compare())
            if queue or write:
                self._enqueue(mending, [own for own in made if own.id in mending.missing])
            if write and mending.assertion_lines and self._assert(mending):
                now, is_changed = self._compare(), True
        if added or is_changed:
            self._said.append("`beancount-rag review LEDGER undo` takes the last change back.")
        found = replace(found, assertions=now.assertions)
        for warning in found.warnings:
            warn(warning)
        if self._as_json:
            told = [d.draft.to_json() | {"line": d.row.line, "added": d.id in added} for d in made]
            done = {"reconciled": now.is_reconciled, "drafts": told, "done": self._said}
            self._output.write_json(found.to_json() | done)
        else:
            shown = [own for own in made if drafts or not own.draft.entry]
            self._print(lines.reconciliation(found, shown, self._said))
        return now.is_reconciled
