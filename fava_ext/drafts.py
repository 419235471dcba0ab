"""The Ask page's endpoints for drafting an entry from a sentence, and for adding it.

What is slow to import waits for the first sentence, so that Fava starts no later.
"""

from __future__ import annotations

import threading
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from fava.core import FavaLedger
from flask import request

from beancount_rag.review import queued
from beancount_rag.review.queue import Queue
from beancount_rag.review.session import ReviewSession
from beancount_rag.review.steps import Step
from fava_ext.evidence import cited
from fava_ext.incognito import Mask, current_mask
from fava_ext.page import Page
from fava_ext.responses import Json, RequestError, endpoint, posted, posted_text

if TYPE_CHECKING:
    from beancount_rag.propose.draft import Draft
    from beancount_rag.propose.proposer import Proposer
    from fava_ext.engine import Engine


def _shown(draft: Draft, mask: Mask) -> Json:
    needs = [
        {
            "question": mask(need.question),
            "choices": [choice for choice in need.choices if mask(choice) == choice],
            "wording": need.wording,
            "is_account": need.what not in ("amount", "date") and "for" not in need.wording,
        }
        for need in draft.needs
    ]
    questions = " ".join(need.question for need in draft.needs)
    return {
        "status": draft.status,
        "text": mask(draft.text.removesuffix(questions).strip()),
        "entry": draft.entry and mask(queued.confirmed(draft.entry)),
        "is_masked": mask.is_on,
        "reflection": vars(draft.reflection),
        "guesses": [{"account": account, "chance": chance} for account, chance in draft.guesses],
        "needs": needs,
        "precedents": [cited(c, mask) | {"is_rel": c.is_rel} for c in draft.entries],
    }


class Drafts(Page):
    def __init__(self, ledger: FavaLedger) -> None:
        super().__init__(ledger)
        self._proposing = threading.Lock()
        self._proposer: Proposer | None = None

    def engine(self) -> Engine:
        raise NotImplementedError

    def _draft(self) -> tuple[Draft, str, date]:
        """The draft of the URL's sentence, its id in the queue, and the day it was said on."""
        engine, sentence = self.engine(), request.args.get("q", "")
        from beancount_rag.propose.proposer import Proposer

        with self._proposing:
            if self._proposer is None or self._proposer.books is not engine.books:
                snapshot, settings = engine.pipeline.snapshot, engine.pipeline.settings
                self._proposer = Proposer(
                    engine.books, settings, models=snapshot.models, index=snapshot.index
                )
            proposer = self._proposer
        key, today = request.args.get("draft"), date.today()
        # "Yesterday" in a sentence that has waited in the queue counts from when it was said.
        waiting = queued.table(Queue(self._path).store).rows().get(key) if key else None
        day = waiting.today if waiting else today
        key = waiting.id if waiting else queued.draft_id(sentence, today)
        return proposer.propose(sentence, day), key, day

    def _done(self, step: Step) -> Json:
        # Fava's watcher is a moment behind the files, and the next draft must see this entry.
        for change in step.changes:
            self.ledger.watcher.notify(Path(change.file))
        self.ledger.changed()
        files = [Path(change.file).name for change in step.changes]
        return {"step": step.id, "files": files}

    @endpoint("GET")
    def draft(self) -> Json:
        sentence, mask = request.args.get("q", ""), current_mask()
        currencies = self.engine().books.commodities
        from beancount_rag.propose.sentences.telling import is_statement, may_be_statement

        if request.args.get("as") != "entry" and not is_statement(
            sentence, date.today(), currencies
        ):
            return {"draft": None, "may_be": may_be_statement(sentence)}
        draft, key, _ = self._draft()
        return {"draft": _shown(draft, mask) | {"id": key, "sentence": mask(sentence)}}

    @endpoint("POST")
    def queue_draft(self) -> Json:
        """Keeps a doubtful draft for review, and brings one that is kept already up to date."""
        draft, key, day = self._draft()
        table = queued.table(Queue(self._path).store)
        if draft.entry and (draft.status == "flagged" or key in table.rows()):
            table.put({key: draft.queued(key, request.args.get("q", ""), day)})
        return {}

    @endpoint("POST")
    def unqueue_draft(self) -> Json:
        queued.table(Queue(self._path).store).put({posted_text("id"): None})
        return {}

    @endpoint("POST")
    def add_entry(self) -> Json:
        from beancount_rag.propose import adding

        if current_mask().is_on:
            raise RequestError("An entry cannot be added while its figures are hidden.")
        desk, settles = ReviewSession(Queue(self._path)), [str(posted().get("id", ""))]
        again = posted().get("again") is True
        try:
            step = adding.add_once(desk, posted_text("entry"), again=again, settles=settles)
        except adding.AlreadyThereError as error:
            return {"step": None, "refusal": str(error)}
        return self._done(step)

    @endpoint("POST")
    def undo_entry(self) -> Json:
        return self._done(ReviewSession(Queue(self._path)).undo(posted_text("step")))
