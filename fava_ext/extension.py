"""The extension that Fava loads: its hooks and its endpoints."""

from __future__ import annotations

from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from babel.numbers import is_currency
from fava.core import FavaLedger
from flask import request

from beancount_rag.history.taught import Alias
from beancount_rag.review.queue import Queue
from beancount_rag.store import Store
from fava_ext.address import Corrected
from fava_ext.config import written_config
from fava_ext.drafts import Drafts
from fava_ext.incognito import current_mask
from fava_ext.library import described, library, posted_alias
from fava_ext.loader import Failed, Loader, Loading, unready
from fava_ext.prose import GeneratorLoader
from fava_ext.responses import (
    Json,
    NotReadyError,
    RequestError,
    endpoint,
    is_read_only,
    posted_text,
)
from fava_ext.source import Source

if TYPE_CHECKING:
    from fava_ext.asking import Asking
    from fava_ext.engine import Engine


class Ask(Drafts):
    """Ask the ledger questions in your own words."""

    report_title = "Ask"

    def __init__(self, ledger: FavaLedger, config: str | None = None) -> None:
        super().__init__(ledger)
        self._loader, self._generator = Loader(self._source()), GeneratorLoader()

    @staticmethod
    def of(ledger: FavaLedger) -> Ask:
        """The ledger's Ask page, whose engine the other pages share."""
        ask = ledger.extensions.get_extension(Ask.__name__)
        assert isinstance(ask, Ask), "Fava makes all the pages from one line"
        return ask

    def _source(self) -> Source:
        ledger = self.ledger
        config = written_config(ledger.all_entries_by_type.Custom)
        # Beancount calls every encrypted ledger "<string>".
        options = {**ledger.options, "filename": str(self._path)}
        return Source(self._path, ledger.all_entries, ledger.load_errors, options, config)

    def after_load_file(self) -> None:
        """Fava's hook: the ledger was read again."""
        self._loader.follow(self._source())

    @property
    def _store(self) -> Store:
        return Store(self._path)

    @property
    def currencies(self) -> list[str]:
        """What the page offers to convert to."""
        ledger = self.ledger
        prices = ledger.all_entries_by_type.Price
        priced = {name for price in prices for name in (price.currency, price.amount.currency)}
        usual = [*ledger.options["operating_currency"], *sorted(filter(is_currency, priced))]
        return list(dict.fromkeys(ledger.fava_options.conversion_currencies or usual))

    def engine(self) -> Engine:
        """The engine for the ledger as it now is. Raises NotReadyError while there is none."""
        engine = self._loader.state(self.ledger.all_entries)
        if isinstance(engine, Loading | Failed):
            raise NotReadyError("The ledger is being read again. Try once more in a moment.")
        return engine

    def _asking(self) -> Asking:
        engine = self.engine()
        from fava_ext.asking import Asking  # Fava's start need not wait for it

        return Asking(
            request.args, engine, self.ledger, self._store, current_mask(), self.currencies
        )

    def _library(self) -> Json:
        year_end = self.ledger.fava_options.fiscal_year_end
        return {"library": library(self._store, current_mask(), (year_end.month, year_end.day))}

    def state(self) -> Loading | Failed | Engine:
        """The engine, or how far it has loaded, or why it could not."""
        # Trying again writes nothing of the user's, and must work under --read-only.
        return self._loader.state(self.ledger.all_entries, retry="retry" in request.args)

    @endpoint("GET")
    def status(self) -> Json:
        """What the page opens with, or how far the engine has loaded."""
        state, mask = self.state(), current_mask()
        if isinstance(state, Loading | Failed):
            return unready(state, mask)
        fallback = state.mongo.warning if state.mongo else None
        indexing = self._loader.indexing
        starters = state.starters(work_out=request.args.get("starters") != "no")
        warnings = [state.pipeline.snapshot.warning, fallback, self.encoding_notice]
        warning = " ".join(filter(None, warnings))
        return {
            "state": "ready",
            "read_only": is_read_only(),
            "limits": state.LIMITS,
            "warning": mask(warning) if warning else None,
            "mongo": state.mongo.hosts if state.mongo else None,
            "starters": [{"question": text, "label": mask(text)} for text in starters],
            "indexing": indexing and unready(indexing, mask),
            "accounts": state.books.accounts,
            **self._library(),
        }

    @endpoint("GET")
    def ask(self) -> Json:
        """The answer to the question in the URL."""
        asking = self._asking()
        engine, answer = asking.engine, asking.answer()
        # The generator takes a second, so the page shows the entries first and then calls `prose`.
        return asking.shown(answer if engine.generates else engine.written(answer))

    @endpoint("GET")
    def glance(self) -> Json:
        """The lines that the empty page opens with."""
        engine = self.engine()
        from fava_ext.glance import lines

        run = partial(engine.run, args=request.args, ledger=self.ledger, store=self._store)
        ask = partial(engine.ask, self._store, today=date.today())
        return {"lines": lines(run, ask, engine.books, date.today(), current_mask())}

    @endpoint("GET")
    def names(self) -> Json:
        """The ledger's names that would complete the end of a question."""
        books = self.engine().books
        from fava_ext.completion import completions

        return {"names": completions(request.args.get("typed", ""), books, current_mask())}

    @endpoint("GET")
    def menu(self) -> Json:
        """What one part of the query can be changed to."""
        return self._asking().menu()

    @endpoint("GET")
    def edit(self) -> Json:
        """The query after an edit. It writes nothing: the page goes to that query's URL."""
        return {"query": self._asking().edited_query()}

    @endpoint("GET")
    def prose(self) -> Json:
        """The same reply with its sentences, or how far their model has loaded."""
        engine, mask = self.engine(), current_mask()
        state = self._generator.state(engine.pipeline.settings) if engine.generates else None
        if isinstance(state, Loading):
            return unready(state, mask)
        if isinstance(state, Failed):
            raise RequestError(f"Only the entries are shown. {state.message}")
        asking = self._asking()
        return asking.shown(asking.engine.written(asking.answer()))

    @endpoint("GET")
    def csv(self) -> Json:
        """The answer as CSV."""
        answer = self._asking().answer()
        from beancount_rag.ask.tell.export import to_csv

        return {"text": current_mask().table(to_csv(answer))}

    @endpoint("POST")
    def remember(self) -> Json:
        """Adds a question to the recent ones."""
        self._store.remember(posted_text("question"))
        return self._library()

    @endpoint("POST")
    def clear_history(self) -> Json:
        """Forgets the recent questions."""
        self._store.clear_history()
        return self._library()

    @endpoint("POST")
    def save(self) -> Json:
        """Saves a question, with the correction in the URL if there is one."""
        question = posted_text("question")
        reading = self._asking().answer().reading if Corrected.from_args(request.args) else None
        self._store.save(question, reading.query if reading else None, date.today())
        return self._library()

    @endpoint("POST")
    def unsave(self) -> Json:
        """Removes a saved question."""
        self._store.unsave(posted_text("question"))
        return self._library()

    @endpoint("POST")
    def flag(self) -> Json:
        """Puts the answer in the review queue."""
        asking = self._asking()
        from beancount_rag.ask.flagging import flag

        asked, answer = asking.asked, asking.engine.written(asking.answer())
        own = flag(self._store, asked.question, date.today(), asked.history, answer)
        if answer.status != "flagged":  # the user's word, which outweighs an earlier dismissal
            Queue(self._path).decisions.put({own: None})
        return {}

    @endpoint("POST")
    def confirm(self) -> Json:
        """Keeps the reading that the page shows, which is an LLM's."""
        self._asking().confirm(posted_text("seen"))
        return self._library()

    @endpoint("POST")
    def teach(self) -> Json:
        """Remembers what the correction in the URL says of a phrase, if anything."""
        if (learnt := self._asking().lesson()) is None:
            return {"learnt": None}
        phrase, alias = learnt
        before: Alias | None = self._store.taught().alias(phrase)
        self._store.teach(phrase, alias)
        undo = {"phrase": phrase, "restore": vars(before) if before else None}
        return {"learnt": {"text": described(phrase, alias, current_mask()), "undo": undo}}

    @endpoint("POST")
    def forget(self) -> Json:
        """Drops what a phrase means, or with `restore` puts back what it meant before."""
        phrase, before = posted_text("phrase"), posted_alias("restore")
        if before:
            self._store.teach(phrase, before)
        else:
            self._store.forget(phrase)
        return self._library()

    @endpoint("POST")
    def forget_reading(self) -> Json:
        """Removes a confirmed reading."""
        self._store.readings.put({posted_text("id"): None})
        return self._library()
