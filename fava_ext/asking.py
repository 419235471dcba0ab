"""The question in a request's URL: its answer, its query to edit, and what a correction teaches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from fava.core import FavaLedger
from werkzeug.datastructures import MultiDict

from beancount_rag.ask.answer import Answer
from beancount_rag.ask.flagging import confirm
from beancount_rag.ask.lessons import settled_lesson
from beancount_rag.errors import QueryError, StaleError
from beancount_rag.history.taught import Alias
from beancount_rag.query.text_form import to_text
from beancount_rag.query.text_parser import read_query
from beancount_rag.store import Store
from fava_ext.address import Asked, Corrected
from fava_ext.display import displayed
from fava_ext.editor import teaching
from fava_ext.editor.choice import digest
from fava_ext.editor.edits import CHANGED, Edited
from fava_ext.editor.text import mistake, unmasked
from fava_ext.editor.vocabulary import Vocabulary
from fava_ext.engine import Engine
from fava_ext.incognito import Mask
from fava_ext.responses import InvalidQueryError, Json


@dataclass(frozen=True)
class Asking:
    """One request's question, with all that answers it."""

    args: MultiDict[str, str]
    engine: Engine
    ledger: FavaLedger
    store: Store
    mask: Mask
    currencies: Sequence[str]

    @cached_property
    def asked(self) -> Asked:
        """The question in the URL."""
        return Asked.from_args(self.args)

    @property
    def _given_query(self) -> str:
        return (self.asked.corrected and self.asked.corrected.query) or ""

    @contextmanager
    def _pointing_into(self, text: str) -> Iterator[None]:
        try:
            yield
        except QueryError as error:
            message, place = mistake(error, text)
            raise InvalidQueryError(message, self.mask(text), place) from error

    def _reply(self, corrected: Corrected | None) -> Answer:
        asked = replace(self.asked, corrected=corrected)
        return self.engine.reply(asked, self.args, self.ledger, self.store)

    def answer(self) -> Answer:
        """Its answer. Raises InvalidQueryError for a query in the URL that is not valid."""
        with self._pointing_into(self._given_query):
            return self._reply(self.asked.corrected)

    def _edited(self, text: str) -> Edited:
        return Edited(text, Vocabulary(self.engine.books, date.today(), self.currencies))

    def shown(self, answer: Answer) -> Json:
        """The answer for the page, with its query's outline."""
        read = answer.reading
        if self._given_query and answer.reading:
            # A query that is given whole knows neither its question's words nor their context.
            plain = self._reply(None)
            read = plain.reading
            reading = replace(answer.reading, phrase=read.phrase if read else None)
            answer = replace(answer, reading=reading, follows=plain.follows)
        text = answer.reading.query if answer.reading else None
        if text:
            self.engine.queries.get(digest(text), lambda: text)
        editor = self._edited(text).shown(self.mask, read) if text else None
        shown = displayed(self.asked, answer, self.mask)
        return shown | {"editor": editor, "version": self.engine.version, "llm": self._llm(answer)}

    def _llm(self, answer: Answer) -> Json | None:
        """The LLM that the page is still to ask."""
        llm, is_over = self.engine.llm, "llm" in self.args or self.asked.corrected
        if llm is None or is_over or not llm.is_wanted(self.asked.question, answer):
            return None
        return {"model": llm.endpoint.model, "seconds": llm.endpoint.timeout}

    def confirm(self, seen: str) -> None:
        """Remembers the reading, if it is still the one whose digest the page has."""
        asked, answer = self.asked, self.answer()
        if not answer.reading or digest(answer.reading.query) != seen:
            raise StaleError(CHANGED)
        history = asked.history if answer.follows else ()
        confirm(self.store, asked.question, date.today(), history, answer.reading)

    def _seen_query(self) -> str:
        """The query that the page shows. Another worker may have shown it, or none."""
        if not (seen := self.args.get("seen")):
            return self._given_query

        def worked_out() -> str:
            reading = self.answer().reading
            if not reading or digest(reading.query) != seen:
                raise StaleError(CHANGED)
            return reading.query

        return self.engine.queries.get(seen, worked_out)

    def menu(self) -> Json:
        """What the part in the request can be changed to."""
        part, typed = self.args.get("part", ""), self.args.get("typed", "")
        return self._edited(self._seen_query()).menu(part, typed, self.mask)

    def edited_query(self) -> str:
        """The text of the query after the request's edit, once that is known to run."""
        args, seen = self.args, self._seen_query()
        if "text" in args:
            text = unmasked(args["text"], seen, self.mask)
        else:
            part, typed, key = (args.get(name, "") for name in ("part", "typed", "key"))
            with self._pointing_into(seen):
                text = self._edited(seen).changed(part, typed, key, on_every_side="sides" in args)
        with self._pointing_into(text):
            tidy = to_text(read_query(text))
            answer = self._reply(Corrected(query=tidy))
            if answer.reading is None:
                raise QueryError(answer.text)
        return tidy

    def lesson(self) -> tuple[str, Alias] | None:
        """What the correction in the URL says of a phrase, if anything."""
        given, answer = self.asked.corrected, self.answer()
        if given and given.query and answer.reading:
            plain = self._reply(None).reading
            return teaching.lesson(plain, answer.reading.query) if plain else None
        is_said = given and (given.accounts or given.reading in answer.reading_keys)
        return settled_lesson(answer, given.accounts) if given and is_said else None
