"""Routes without a route model. Both are given the target that the reader's labels imply."""

from __future__ import annotations

from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.phrases import alternatives
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.history.taught import Taught
from beancount_rag.models.reader import Reading
from beancount_rag.settings import Settings
from beancount_rag.text.spellings import TYPO
from router.model import CHOICES, Observation
from router.paths import Route, route_between


def without_router(observation: Observation) -> Route:
    """Query the target collection directly."""
    target = str(CHOICES["target"][int(observation.targets.argmax())])
    return Route(target, target)


def _linked_source(text: str, linker: Linker) -> str:
    """The name that fits best by its words, or else by meaning, or else the entries' text."""
    links = [link for link in linker.options(text, retrieve=False) if not link.is_nothing]
    spelt = [link for link in links if link.cover >= TYPO]
    if spelt:
        return max(spelt, key=lambda link: (link.cover, link.name_cover)).source
    meant = [link for link in links if link.likeness >= (0.5 if link.way == "meaning" else 0.7)]
    return max(meant, key=lambda link: link.likeness).source if meant else "transactions"


def by_rule(observation: Observation, reading: Reading, snapshot: Snapshot) -> Route:
    """The shortest legal path from the linked names."""
    names, linker = snapshot.names, Linker(snapshot, Taught(), Settings())
    groups = alternatives(reading, "topic", names) or alternatives(reading, "from", names)
    sources = [_linked_source(part, linker) for group in groups for part in group.parts]
    direct = without_router(observation)
    particular_first = sorted([*sources, "accounts"], key=lambda source: source == "accounts")
    return next(filter(None, (route_between(s, direct.target) for s in particular_first)), direct)
