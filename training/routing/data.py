"""Questions as the router meets them in the product: read by the reader, against a ledger."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.route_features import observe, phrase_texts
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.models.encoder import States
from beancount_rag.models.loading import Models
from beancount_rag.text.words import readable
from router.model import Observation
from router.paths import Route
from training.data.ledgers import World
from training.data.vocabulary import Vocabulary
from training.question_towers import examples
from training.routing.baselines import by_rule, without_router
from training.routing.queries import Trial, on_entries
from training.routing.questions import is_ambiguous, mixed, patterns_of

#: The ledgers of each part, and the questions about each. No two parts share a pattern or ledger.
SIZES = {"train": (16, 280), "tune": (5, 200), "test": (10, 240)}


@dataclass(frozen=True)
class Case:
    observation: Observation
    route: Route
    ambiguous: bool
    trial: Trial
    #: The routes taken by the ways of doing without a model, by name.
    baselines: dict[str, Route]


def cases(
    part: str, worlds: Sequence[World], each: int, models: Models, random: Random
) -> list[Case]:
    """`models` should remember what it has embedded."""
    patterns, vocabulary, made = patterns_of(part), Vocabulary(random, novel=True), []
    for world in worlds:
        snapshot = Snapshot.build(world.books, models, models.embed)
        asked = examples(mixed(patterns, world, each, vocabulary), models.encoder)
        readings = [models.reader.read(e.question, States.of([e.frozen]))[0] for e in asked]
        models.embed([readable(text) for r in readings for text in phrase_texts(r, world.names)])
        for example, reading in zip(asked, readings, strict=True):
            sample, seen = example.sample, observe(reading, Linker(snapshot))
            trial = Trial(sample, snapshot.index, on_entries(world.books))
            baselines = {
                "No router": without_router(seen),
                "Rule": by_rule(seen, reading, snapshot),
            }
            made.append(Case(seen, sample.route, is_ambiguous(sample), trial, baselines))
    return made
