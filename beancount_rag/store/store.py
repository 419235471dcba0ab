"""One ledger's store."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from beancount_rag.errors import StoreError
from beancount_rag.history.taught import Alias, Taught
from beancount_rag.store import flagged, questions, taught
from beancount_rag.store.conversation import MAX_HISTORY, MAX_QUESTION, conversation_id
from beancount_rag.store.folder import ContentError, Folder
from beancount_rag.store.location import locate
from beancount_rag.store.readings import Reading
from beancount_rag.store.table import Table

TAUGHT, SAVED, HISTORY, FLAGGED = "taught.toml", "saved.toml", "history.jsonl", "flagged.jsonl"
READINGS = "readings.jsonl"


def _tidy(text: str) -> str:
    """On one line and fit for UTF-8, or empty if it is too long to keep."""
    if len(text) > MAX_QUESTION:
        return ""
    spaced = "".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in text)
    return " ".join(spaced.encode(errors="replace").decode().split())


def _check_length(text: str, what: str) -> None:
    if len(text) > MAX_QUESTION:
        raise StoreError(f"{what} has at most {MAX_QUESTION} characters.")


def _required(text: str, what: str) -> str:
    if tidied := _tidy(text):
        return tidied
    raise StoreError(f"{what} must have from 1 to {MAX_QUESTION} characters.")


class Store:
    """Safe across threads and processes. Reading creates nothing. Failures are StoreErrors."""

    def __init__(self, ledger: str | Path) -> None:
        self.ledger = Path(ledger)
        self.folder = Folder(locate(self.ledger))
        self.path = self.folder.path
        self.doubts = Table(self.folder, FLAGGED, flagged.Flagged, flagged.MAX_FLAGGED)
        self.readings: Table[Reading] = Table(self.folder, READINGS, Reading)

    def taught(self) -> Taught:
        """The owner's aliases and roles."""
        return self.folder.read(TAUGHT, taught.parse)

    def taught_or_warning(self) -> tuple[Taught, list[str]]:
        """The same, or where their file is damaged none of them and a warning."""
        try:
            return self.taught(), []
        except StoreError as error:
            return Taught(), [f"{error} Its aliases and roles do not apply."]

    def teach(self, phrase: str, alias: Alias) -> None:
        """Takes the place of whatever the phrase meant, in any of its spellings."""
        phrase = _required(phrase, "An alias")
        try:
            alias = taught.checked_alias(phrase, {alias.source: list(alias.names)})
        except ContentError as error:
            raise StoreError(f"Cannot teach that: {error}.") from error
        self.folder.update(TAUGHT, lambda text: taught.with_alias(text, phrase, alias))

    def forget(self, phrase: str) -> bool:
        """Tells whether there was such an alias."""
        _check_length(phrase, "An alias")
        return self.folder.update(TAUGHT, lambda text: taught.with_alias(text, phrase, None))

    def history(self) -> list[str]:
        """The questions asked, newest first and each once."""
        return self.folder.read(HISTORY, questions.history)

    def remember(self, question: str) -> None:
        """Adds to the history, unless the question is empty or too long to be answered."""
        if question := _tidy(question):
            self.folder.update(HISTORY, lambda text: questions.with_asked(text, question))

    def clear_history(self) -> None:
        """Forgets the questions asked."""
        self.folder.update(HISTORY, questions.without_history)

    def saved_questions(self) -> list[questions.Saved]:
        """The saved questions with their corrections, in the order they were saved."""
        return list(dict.fromkeys(self.folder.read(SAVED, questions.saved)))

    def saved(self) -> list[str]:
        """Their words alone."""
        return [saved.question for saved in self.saved_questions()]

    def save(self, question: str, query: str | None = None, as_of: date | None = None) -> None:
        """`query` is how it was corrected on the day `as_of`. It replaces an earlier correction."""
        question = _required(question, "A saved question")
        saved = questions.Saved(question, query, as_of if query else None)
        self.folder.update(SAVED, lambda text: questions.with_saved(text, saved))

    def unsave(self, question: str) -> None:
        """Takes a question off the saved ones."""
        _check_length(question, "A saved question")
        self.folder.update(SAVED, lambda text: questions.without_saved(text, question))

    def flagged(self) -> list[flagged.Flagged]:
        """The doubtful answers that await review, oldest first."""
        return list(self.doubts.rows().values())

    def flag(
        self,
        question: str,
        today: date,
        history: Sequence[str],
        *,
        text: str,
        reading: str,
        is_use: int,
        llm_query: str | None = None,
        follows: bool = True,
    ) -> str:
        """Queues an answer for review, in place of an earlier one to the same conversation.

        One that `follows` no earlier question is the same in any conversation. Returns its id.
        """
        question = _required(question, "A flagged question")
        earlier = tuple(filter(None, map(_tidy, history[-MAX_HISTORY:])))
        own = conversation_id(earlier, question)
        if not follows and own not in self.doubts.rows():
            own = conversation_id((), question)
        item = flagged.Flagged(own, question, today, earlier, text, reading, is_use, llm_query)
        self.doubts.put({own: item})
        return own
