"""Settling how a flagged question is to be read. Importing this is slow."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from beancount_rag.ask.answer import Answer
from beancount_rag.ask.correction import Correction
from beancount_rag.ask.lessons import settled_lesson
from beancount_rag.ask.recall import floating
from beancount_rag.errors import QueryError, ReviewError
from beancount_rag.query.text_form import to_text
from beancount_rag.query.text_parser import from_text
from beancount_rag.review.items import Item
from beancount_rag.review.session import ReviewSession
from beancount_rag.review.steps import Put, Step, Teach
from beancount_rag.store import Flagged
from beancount_rag.store.conversation import conversation_id
from beancount_rag.store.readings import ConfirmedReading
from beancount_rag.store.store import FLAGGED, READINGS
from beancount_rag.text.periods import Period

#: One for each digit key.
MAX_OFFERS = 9
#: The key of the reading that an LLM gave.
BY_LLM = "llm"


class Ask(Protocol):
    """A function that answers a question, as `Assistant.ask` does."""

    def __call__(
        self, question: str, *, today: date, history: Sequence[str], correction: Correction | None
    ) -> Answer: ...


@dataclass(frozen=True)
class Offer:
    """One way to read the question, and the answer that it gives."""

    key: str
    #: In place of the reading's own, where its topic is not in the ledger.
    accounts: tuple[str, ...]
    reading: str
    text: str
    #: Whether this is how the flagged answer read it.
    was_given: bool
    #: The reading in the query language's text form.
    query: str = ""


def _flagged(item: Item) -> Flagged:
    if not isinstance(item.subject, Flagged):
        raise ReviewError(f"Item {item.id} is no flagged answer.")
    return item.subject


def _again(doubt: Flagged, ask: Ask, correction: Correction | None = None) -> Answer:
    answer = ask(doubt.question, today=doubt.today, history=doubt.history, correction=correction)
    if answer.reading is None:
        raise ReviewError(f"The question is no longer answered. {answer.text}")
    return answer


def _offer(key: str, accounts: tuple[str, ...], answer: Answer, doubt: Flagged) -> Offer:
    reading = answer.reading.text if answer.reading else ""
    text = answer.text.removeprefix(f"{reading}: ")
    query = answer.reading.query if answer.reading else ""
    return Offer(key, accounts, reading, text, key == BY_LLM or reading == doubt.reading, query)


def _by_the_parser(doubt: Flagged, ask: Ask) -> Iterator[Offer]:
    first = _again(doubt, ask)
    if not first.reading_keys:
        raise ReviewError("The question is now read as it was confirmed.")
    # Those too that give the same answer today: the one that is picked holds on other days.
    keys = [first.reading_keys[number] for number in (first.choice, *first.readings)]
    keys += first.reading_keys
    choices = [(key, ()) for key in keys] + [(keys[0], (name,)) for name in first.nearest]
    for key, accounts in dict.fromkeys(choices):
        yield _offer(key, accounts, _again(doubt, ask, Correction(key, accounts)), doubt)


def offers(item: Item, ask: Ask) -> list[Offer]:
    """The readings of a flagged question on the day that it was asked. An LLM's comes first."""
    doubt, every = _flagged(item), list[Offer]()
    if doubt.llm_query:
        with suppress(QueryError):  # an account that it names has gone
            answer = _again(doubt, ask, Correction(query=doubt.llm_query))
            every.append(_offer(BY_LLM, (), answer, doubt))
    # An LLM is also asked what the parser declines.
    with suppress(*[ReviewError] * bool(every)):
        every += _by_the_parser(doubt, ask)
    found: dict[tuple[str, str], Offer] = {}
    for offer in every:
        found.setdefault((offer.reading, offer.text), offer)
    return list(found.values())[:MAX_OFFERS]


def settle(
    session: ReviewSession,
    item: Item,
    ask: Ask,
    key: str,
    accounts: Sequence[str],
    period: Period | None,
    query: str | None = None,
) -> Step:
    """Remembers the reading for this question, and what it says of a phrase for all others.

    With a `query`, that is the reading, and `key` is not used.
    """
    doubt = _flagged(item)
    query = query or (doubt.llm_query if key == BY_LLM else None)
    answer = _again(doubt, ask, Correction(0 if query else key, accounts, period, query))
    if answer.reading is None or (query is None and key not in answer.reading_keys):
        raise ReviewError("That reading is no longer on offer. Look at the readings again.")
    # Nothing tells whether a written query took something from the earlier questions.
    history = doubt.history if answer.follows or query else ()
    own, text = conversation_id(history, doubt.question), answer.reading.query
    if not (query or period):
        questions = (*history, doubt.question)
        text = to_text(floating(from_text(text), questions, doubt.today))
    reading = ConfirmedReading(own, doubt.question, answer.reading.text, text, doubt.today, history)
    # One that is stored for the whole conversation would come before the new one.
    whole = conversation_id(doubt.history, doubt.question)
    stored: dict[str, ConfirmedReading | None] = {whole: None, own: reading}
    updates: list[Put | Teach] = [Put(READINGS, one, row) for one, row in stored.items()]
    updates.append(Put(FLAGGED, doubt.id))
    label = f"“{doubt.question}” is now read as: {answer.reading.text}"
    if not query and (lesson := settled_lesson(answer, accounts)):
        updates.append(Teach(*lesson))
        label += f". From now on “{lesson[0]}” means {', '.join(lesson[1].names)}"
    return session.take(label, [item], updates=updates)
