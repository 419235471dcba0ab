"""All that the models make of a question, before any one reading is chosen."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import date

from beancount_rag.ask.link.chooser import Setting
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.phrases import alternatives
from beancount_rag.ask.link.route_features import observe, phrase_texts
from beancount_rag.ask.parse.cues import cues
from beancount_rag.ask.parse.question import prepare
from beancount_rag.ask.parse.reader import Reading
from beancount_rag.ledger.books import Books
from beancount_rag.models.encoder import States
from beancount_rag.planning.intent import ROLE_FIELDS
from router.paths import Route


@dataclass(frozen=True)
class Understanding:
    reading: Reading
    routes: dict[Route, float]
    #: For each role, its readings, best first.
    links: dict[str, list[Link]]
    linker: Linker


def sources_of(routes: dict[Route, float]) -> dict[str, float]:
    sources: dict[str, float] = defaultdict(float)
    for route, probability in routes.items():
        sources[route.source] += probability
    return dict(sources)


def read(text: str, today: date, linker: Linker) -> tuple[Reading, dict[Route, float]]:
    snapshot = linker.snapshot
    models = snapshot.models
    question = prepare(text, today, snapshot.books, snapshot.names, models.encoder)
    lower = States.of(models.encoder.frozen([question.masked], lower_only=True))
    reading = models.opener.reread(*models.reader.read(question, lower))
    return reading, models.router.routes(observe(reading, linker))


def _with_home_currency(reading: Reading, books: Books) -> Reading:
    """The operating currency's code is never a topic, though accounts may be named after it."""
    pairs = zip(reading.question.words, reading.roles, strict=True)
    roles = [
        ("currency", 1.0)
        if role[0] == "topic"
        and word.text.upper() == books.currency
        and index
        and reading.roles[index - 1][0] == "none"
        else role
        for index, (word, role) in enumerate(pairs)
    ]
    return replace(reading, roles=roles)


def _with_second_side(reading: Reading) -> Reading:
    """A topic after "versus" is the other side, whatever the tagger made of it."""
    roles, after = list(reading.roles), False
    for index, word in enumerate(reading.question.words):
        if after and roles[index][0] == "topic":
            roles[index] = "vs", roles[index][1]
        after |= "versus" in cues(word.text) and any(role == "topic" for role, _ in roles[:index])
    return replace(reading, roles=roles)


def _with_deduction(reading: Reading) -> Reading:
    """A doubtful topic straight after "less" is what is taken off."""
    roles, words = list(reading.roles), reading.question.words
    for index, (role, chance) in enumerate(reading.roles[1:], 1):
        if role == "topic" and chance < 0.6 and "deducted" in cues(words[index - 1].text):
            roles[index] = "not", chance
    return replace(reading, roles=roles)


def _without_idle_anchor(reading: Reading) -> Reading:
    """In a question of one step, what looked like a first step is part of the topic."""
    if reading.labels["bind"]["none"] < 0.8:
        return reading
    return replace(reading, roles=[("topic" if r == "anchor" else r, p) for r, p in reading.roles])


def understand(reading: Reading, routes: dict[Route, float], linker: Linker) -> Understanding:
    reading = _with_home_currency(reading, linker.snapshot.books)
    reading = _with_second_side(_without_idle_anchor(_with_deduction(reading)))
    groups = {role: alternatives(reading, role, linker.snapshot.names) for role in ROLE_FIELDS}
    linker.learn(phrase_texts(reading, linker.snapshot.names))
    # The route starts at the topic, or at the paying account where there is no topic.
    main = "topic" if groups["topic"] else "from"
    links = {
        role: linker.link(
            groups[role], Setting(role, reading.labels, sources_of(routes) if role == main else {})
        )
        for role in ROLE_FIELDS
    }
    return Understanding(reading, routes, links, linker)
