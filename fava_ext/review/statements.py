"""The Review page's endpoints for reconciling. The page keeps the file, and sends it each time.

What is slow to import waits for the first statement, so that Fava starts no later.
"""

from __future__ import annotations

import base64
import threading
from dataclasses import fields
from datetime import date
from typing import TYPE_CHECKING

from fava.core import FavaLedger
from flask import request

from beancount_rag.errors import StaleError, UnclearStatementError
from beancount_rag.ledger import writing
from beancount_rag.ledger.source import Change
from beancount_rag.review import diff
from beancount_rag.review.queue import Queue
from beancount_rag.review.steps import Step
from beancount_rag.text.phrasing import counted
from fava_ext.config import settings_from, written_config
from fava_ext.incognito import current_mask
from fava_ext.loader import IMPORTING
from fava_ext.page import Page
from fava_ext.responses import Json, RequestError, endpoint
from fava_ext.review import cards

if TYPE_CHECKING:
    from beancount_rag.propose.proposer import Proposer
    from beancount_rag.reconciling.mending import Mending
    from beancount_rag.reconciling.reconciler import Reconciler


def _body() -> Json:
    """It may be larger than other requests: a statement in Base64, and some drafts."""
    from beancount_rag.reconcile.statement import check_size

    check_size((request.content_length or 0) * 3 // 4 - 1_000_000)
    if not isinstance(body := request.get_json(silent=True), dict):
        raise RequestError("The request's body is not a JSON object.")
    return body


def _texts(body: Json, name: str) -> dict[str, str]:
    given = body.get(name) or {}
    if not isinstance(given, dict) or not all(isinstance(text, str) for text in given.values()):
        raise RequestError(f"The request's {name} must hold texts.")
    return given


class Statements(Page):
    """The part of the Review page that reconciles."""

    def __init__(self, ledger: FavaLedger) -> None:
        super().__init__(ledger)
        self._reconciling = threading.RLock()
        self._kept_reconciler: Reconciler | None = None
        self._kept_proposer: Proposer | None = None

    def _overview(self, done: Step | None = None) -> Json:
        raise NotImplementedError

    @property
    def _reconciler(self) -> Reconciler:
        with IMPORTING:
            from beancount_rag.reconciling.reconciler import Reconciler
        with self._reconciling:
            self._kept_reconciler = self._kept_reconciler or Reconciler(self._path)
            return self._kept_reconciler

    @property
    def _proposer(self) -> Proposer:
        with IMPORTING:
            from beancount_rag.propose.proposer import Proposer
        config = written_config(self.ledger.all_entries_by_type.Custom)
        with self._reconciling:
            books = self._reconciler.loaded.books
            if self._kept_proposer is None or self._kept_proposer.books is not books:
                self._kept_proposer = Proposer(books, settings_from(config, self._path.parent))
            return self._kept_proposer

    def _mending(self) -> Mending:
        """Of the statement in the request, or else of its balance."""
        reconciler, body = self._reconciler, _body()
        with IMPORTING:
            from beancount_rag.reconcile.statement import Layout
            from beancount_rag.reconciling.mending import Mending
        given = {key: value for key, value in _texts(body, "given").items() if value}
        file, loaded = _texts(body, "file"), reconciler.loaded
        account, balance = given.get("account"), given.get("balance")
        try:
            content = base64.b64decode(file.get("content", ""), validate=True)
            day = date.fromisoformat(given["day"]) if "day" in given else date.today()
        except ValueError as error:
            raise RequestError("The request's file or its day cannot be read.") from error
        if file:
            layout = {field.name: given.get(field.name) for field in fields(Layout)}
            name = file.get("name") or "statement"
            found = reconciler.statement(
                name, account, content=content, closing=balance, importer=True, **layout
            )
        elif account and balance:
            found = reconciler.balance(account, balance, day, given.get("currency"))
        else:
            raise RequestError("Give a statement, or an account and its balance.")
        return Mending(found, loaded, Queue(self._path))

    def _chosen(self, mending: Mending) -> tuple[str, list[Change]]:
        """What the request asks for, in words and as changes."""
        if current_mask().is_on:
            raise RequestError("The ledger cannot be changed from here while figures are hidden.")
        body, account = _body(), mending.found.account
        if body.get("assertion") is True:
            return f"Asserted the balance of {account}", mending.assertion_changes()
        texts, ids = _texts(body, "entries"), _texts(body, "fixes")
        findings = [finding for finding in mending.findings if finding.id in ids]
        if len(findings) < len(ids) or texts.keys() - mending.missing.keys():
            raise StaleError("The ledger has changed since it was compared with the bank.")
        if not (texts or findings):
            raise RequestError("Nothing is selected.")
        label = f"Made {counted(len(texts) + len(findings), 'change')} to reconcile {account}"
        return label, mending.changes([*texts.values()], findings)

    @endpoint("GET")
    def unreconciled(self) -> Json:
        """Each account's last assertion, and what came after it."""
        reconciler = self._reconciler
        from fava_ext.review import statement_view

        return statement_view.accounts(reconciler, current_mask())

    @endpoint("POST")
    def statement(self) -> Json:
        """Compares, or asks what the file leaves open. Writes only how it was read."""
        mask = current_mask()
        try:
            mending = self._mending()
        except UnclearStatementError as error:
            choices = [[value, mask(label)] for value, label in error.choices.items()]
            return {
                "question": {"text": mask(str(error)), "topic": error.topic, "choices": choices}
            }
        from fava_ext.review import statement_view

        self._reconciler.remember(mending.found, for_good=False)
        return statement_view.result(mending, mask)

    @endpoint("POST")
    def statement_drafts(self) -> Json:
        """A drafted entry for each missing row."""
        drafts, mask = self._mending().drafts(self._proposer), current_mask()
        return {
            own.id: {
                "entry": mask(own.text),
                "text": mask(own.draft.text),
                "is_sure": own.draft.status == "answered",
            }
            for own in drafts
        }

    @endpoint("POST")
    def statement_preview(self) -> Json:
        """The diff of the chosen entries and fixes. Writes nothing."""
        changes = self._chosen(self._mending())[1]
        writing.checked(self._path, changes)
        return cards.preview(changes, current_mask())

    @endpoint("POST")
    def statement_apply(self) -> Json:
        """Makes the changes whose diff the user has seen."""
        label, changes = self._chosen(mending := self._mending())
        if diff.fingerprint(changes) != _body().get("seen"):
            raise StaleError(
                "The file has changed since the diff was shown, so it was left as it is."
            )
        self._reconciler.remember(mending.found)
        return self._overview(mending.take(label, changes, _texts(_body(), "entries")))

    @endpoint("POST")
    def statement_queue(self) -> Json:
        """Puts the drafts and the fixes in the review queue."""
        mending = self._mending()
        drafts = mending.drafts(self._proposer) if mending.missing else []
        self._reconciler.remember(mending.found)
        label = f"Queued {counted(mending.enqueue(drafts), 'item')}"
        return self._overview(Step("", label))
