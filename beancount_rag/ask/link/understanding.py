"""All that the models make of a question, before any one reading is chosen."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from beancount_rag.ask.link.chooser import PhraseContext
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.phrases import alternatives
from beancount_rag.ask.link.route_features import observe, phrase_texts
from beancount_rag.ask.parse.question import prepare
from beancount_rag.ask.parse.roles import mended
from beancount_rag.models.encoder import States
from beancount_rag.models.labels import LINKED_ROLES
from beancount_rag.models.reader import Reading
from router.paths import Route


@dataclass(frozen=True)
class Understanding:
    """The reader's labels, the router's routes and the linker's links."""

    reading: Reading
    routes: dict[Route, float]
    #: For each role, its readings, best first.
    links: dict[str, list[Link]]


def sources_of(routes: dict[Route, float]) -> dict[str, float]:
    """The probability of each collection as the route's source."""
    sources: dict[str, float] = defaultdict(float)
    for route, probability in routes.items():
        sources[route.source] += probability
    return dict(sources)


def read(text: str, today: date, linker: Linker) -> tuple[Reading, dict[Route, float]]:
    """Runs the reader and the router on a normalised question."""
    snapshot = linker.snapshot
    models = snapshot.models
    question = prepare(text, today, snapshot.books, snapshot.names, models.encoder)
    lower = States.of(models.encoder.frozen([question.masked], lower_only=True))
    reading = models.open_questions.reread(*models.reader.read(question, lower))
    return reading, models.router.routes(observe(reading, linker))


def understand(reading: Reading, routes: dict[Route, float], linker: Linker) -> Understanding:
    """Links the words of each role."""
    reading = mended(reading, linker.snapshot.books)
    groups = {role: alternatives(reading, role, linker.snapshot.names) for role in LINKED_ROLES}
    linker.embed(phrase_texts(reading, linker.snapshot.names))
    # The route starts at the topic, or at the paying account where there is no topic.
    main = "topic" if groups["topic"] else "from"
    links = {
        role: linker.link(
            groups[role],
            PhraseContext(role, reading.labels, sources_of(routes) if role == main else {}),
        )
        for role in LINKED_ROLES
    }
    return Understanding(reading, routes, links)
