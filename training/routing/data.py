"""Phrases as the router meets them, and what comes of linking each in every collection."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from beancount_rag.ask.link.link import nothing
from beancount_rag.ask.link.route_features import observe
from router.model import Observation, choices_of
from router.paths import LEGAL_ROUTES, Route
from training.bench import Bench, Meant

Outcome = Literal["right", "wrong", "empty", "failed"]


@dataclass(frozen=True)
class Case:
    """One phrase of one question."""

    question: str
    observation: Observation
    route: Route
    #: For each collection that has something like it: whether a link there selects the true rows.
    found: dict[str, bool]

    def outcome(self, route: Route) -> Outcome:
        """What the query along a route returns."""
        if route not in LEGAL_ROUTES:
            return "failed"
        if route.source not in self.found:
            return "empty"
        return (
            "right" if self.found[route.source] and route.target == self.route.target else "wrong"
        )


def _case(meant: Meant, bench: Bench) -> Case:
    linker, found = bench.linker(meant), dict[str, bool]()
    for link in (
        *linker.unrouted(meant.text, retrieve=True),
        *[nothing(meant.text)] * (meant.legs is None),
    ):
        found[link.source] = found.get(link.source) or bench.is_right(link, meant)
    seen = observe(linker.phrase(meant.text), meant.place, meant.wording, bench.snapshot)
    return Case(meant.wording.text, seen, meant.route, found)


def cases(bench: Bench) -> list[Case]:
    """A case for each phrase of a bench."""
    return [_case(meant, bench) for meant in bench.phrases]


def wordings(bench: Bench) -> list[tuple[list[int], list[int]]]:
    """The n-grams of each phrase, with its source and target."""
    return [(one.wording.grams(one.text), choices_of(one.route)[:2]) for one in bench.phrases]
