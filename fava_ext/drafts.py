"""The Ask page's endpoints for drafting an entry from a sentence, and for adding it.

What is slow to import waits for the first sentence, so that Fava starts no later.
"""

from __future__ import annotations

import threading
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from fava.core import FavaLedger
from fava.core.misc import align
from flask import request

from beancount_rag.ledger.source import Change
from beancount_rag.review import queued
from beancount_rag.review.queue import Queue
from beancount_rag.review.session import ReviewSession
from beancount_rag.review.steps import Step
from fava_ext.edit_merging import merged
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
            "wording": mask(need.wording),
            "is_account": need.what not in ("amount", "date") and need.wording != ", for {}",
        }
        for need in draft.needs
    ]
    questions = " ".join(need.question for need in draft.needs)
    return {
        "status": draft.status,
        "text": mask(" ".join([draft.text.removesuffix(questions), *draft.warnings]).strip()),
        "entry": draft.entry and mask(queued.confirmed(draft.entry)),
        "is_masked": mask.is_on,
        "reflection": vars(draft.reflection),
        "guesses": [{"account": account, "chance": chance} for account, chance in draft.guesses],
        "needs": needs,
        "precedents": [cited(c, mask) | {"is_rel": c.is_rel} for c in draft.entries],
    }


def _step_json(step: Step) -> Json:
    return {"step": step.id, "files": [Path(change.file).name for change in step.changes]}


def _is_still_there(change: Change) -> bool:
    file = Path(change.file)
    content = file.read_bytes() if file.is_file() else b""
    return all(splice.new.strip().encode("latin-1") in content for splice in change.splices)


class Drafts(Page):
    """The part of the Ask page that drafts and adds entries."""

    def __init__(self, ledger: FavaLedger) -> None:
        super().__init__(ledger)
        self._proposing = threading.Lock()
        self._proposer: Proposer | None = None

    def engine(self) -> Engine:
        """The engine, which the Ask page provides."""
        raise NotImplementedError

    def _added(self, mask: Mask) -> Json | None:
        """The step in the URL, if the entry that it added is still in the ledger."""
        wanted = request.args.get("added")
        step = ReviewSession(Queue(self._path)).step(wanted) if wanted else None
        if step is None or not step.changes or not all(map(_is_still_there, step.changes)):
            return None
        return _step_json(step) | {"label": mask(step.label)}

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
        store = Queue(self._path).store
        waiting = queued.table(store).rows().get(key) if key else None
        day = waiting.today if waiting else today
        key = waiting.id if waiting else queued.draft_id(sentence, today)
        return proposer.propose(sentence, day, store), key, day

    def _done(self, step: Step) -> Json:
        # Fava's watcher is a moment behind the files, and the next draft must see this entry.
        for change in step.changes:
            self.ledger.watcher.notify(Path(change.file))
        self.ledger.changed()
        return _step_json(step)

    @endpoint("GET")
    def draft(self) -> Json:
        """The draft of the URL's sentence, unless that is a question."""
        sentence, mask = request.args.get("q", ""), current_mask()
        snapshot = self.engine().pipeline.snapshot
        from beancount_rag.propose.sentences import telling

        if request.args.get("as") != "entry":
            chance = telling.statement_chance(sentence, date.today(), snapshot)
            if chance < telling.STATEMENT:
                return {"draft": None, "may_be": chance >= telling.MAY_BE_STATEMENT}
        draft, key, _ = self._draft()
        shown = _shown(draft, mask) | {"id": key, "sentence": mask(sentence)}
        return {"draft": shown, "added": self._added(mask)}

    @endpoint("POST")
    def merged_entry(self) -> Json:
        """The draft that follows a reply, with what was typed into the one before."""
        from beancount_rag.propose.checking import MAX_ENTRY

        texts = [posted_text(name) for name in ("first", "edited", "second")]
        if max(map(len, texts)) > MAX_ENTRY:
            raise RequestError(f"An entry has at most {MAX_ENTRY:,} characters.")
        return {"entry": self._aligned(merged(*texts))}

    def _aligned(self, entry: str) -> str:
        return align(entry, self.ledger.fava_options.currency_column).rstrip()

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
        """Takes a draft out of the review queue."""
        queued.table(Queue(self._path).store).put({posted_text("id"): None})
        return {}

    @endpoint("POST")
    def add_entry(self) -> Json:
        """Adds an entry to the ledger, or says why it seems to be there already."""
        from beancount_rag.propose import adding

        if current_mask().is_on:
            raise RequestError("An entry cannot be added while its figures are hidden.")
        session, settles = ReviewSession(Queue(self._path)), [str(posted().get("id", ""))]
        again = posted().get("again") is True
        entry, warned = posted_text("entry"), str(posted().get("warned", ""))
        # A phone shows the entry without the spaces that align its amounts.
        entry = self._aligned(entry) if posted().get("is_narrow") is True else entry
        try:
            step = adding.add_once(session, entry, again=again, settles=settles, warned=warned)
        except adding.AlreadyThereError as error:
            return {"step": None, "refusal": str(error)}
        return self._done(step)

    @endpoint("POST")
    def undo_entry(self) -> Json:
        """Takes an added entry out again."""
        return self._done(ReviewSession(Queue(self._path)).undo(posted_text("step")))
