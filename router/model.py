"""The route model: Source, Target and Via heads, limited to legal paths when it predicts."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from router.arrays import (
    Floats,
    Weights,
    linear,
    log_softmax,
    read_weights,
    silu,
    softmax,
    write_weights,
)
from router.paths import LEGAL_ROUTES, Route
from router.schema import COLLECTIONS

CHOICES: dict[str, list[str | None]] = {
    "source": [*COLLECTIONS],
    "target": [*COLLECTIONS],
    "via": [None, *COLLECTIONS],
}
BUCKETS = 2**16
#: Raise it whenever an observation's numbers come to mean something else.
VERSION = "2"


def choices_of(route: Route) -> list[int]:
    """The class that each head should pick for this route."""
    return [CHOICES[head].index(value) for head, value in route._asdict().items()]


def route_from(choices: Sequence[int]) -> Route:
    """The route that these classes of the heads make, legal or not."""
    source, target, via = choices
    return Route(
        str(CHOICES["source"][source]), str(CHOICES["target"][target]), CHOICES["via"][via]
    )


#: By head and legal route, the class that it picks.
LEGAL = np.array([choices_of(route) for route in LEGAL_ROUTES]).T
#: Which pairs of legal routes differ in their Via alone.
SAME_ENDS = (LEGAL[:2, :, None] == LEGAL[:2, None]).all(0)
#: The names of the question's features and of a phrase's, in the order of the inputs.
Names = tuple[tuple[str, ...], tuple[str, ...]]


class Observation(NamedTuple):
    """What the router is told of one phrase of a question."""

    #: The buckets of the question's n-grams.
    grams: list[int]
    #: Another model's probability for each target.
    targets: Floats
    #: Features of the question, and of the phrase that is to be routed.
    facts: Mapping[str, float]
    phrase: Mapping[str, float]


def in_order(features: Mapping[str, float], names: Sequence[str]) -> Floats:
    """The features as a vector. Raises ValueError if they have other names."""
    if differing := features.keys() ^ names:
        raise ValueError(f"The router's weights and its features differ in {sorted(differing)}.")
    return np.array([features[name] for name in names], np.float32)


@dataclass(frozen=True, eq=False)
class RouteModel:
    """Predicts a question's route, as the network of `training.routing.network` would."""

    names: Names
    weights: Weights

    def _layer(self, name: str, *inputs: Floats) -> Floats:
        return linear(self.weights, f"policy.{name}", np.concatenate(inputs))

    def _heads(self, seen: Observation) -> tuple[Floats, Floats, Floats]:
        """The logits of Source, Target and Via."""
        weights, trust = self.weights, self.weights["policy.trust"]
        sums = weights["wording.table"][seen.grams].sum(0) / max(len(seen.grams), 1) ** 0.5
        worded_source, worded_target = log_softmax(sums.reshape(2, -1))
        target = trust[0] * np.log(seen.targets) + trust[1] * worded_target
        target += weights["policy.target"]
        asked, facts = softmax(target), in_order(seen.facts, self.names[0])
        context = self._layer("context", asked, np.exp(worded_source), facts)
        phrase = self._layer("phrase", in_order(seen.phrase, self.names[1]))
        placed = silu(self._layer("phrase_in_context.1", silu(phrase + context)))
        hidden = silu(self._layer("trunk.1", silu(context), silu(placed)))
        source = self._layer("source", hidden) + trust[2] * worded_source
        pairs = np.outer(softmax(source), asked).ravel()
        return source, target, self._layer("via", len(COLLECTIONS) * pairs)

    def routes(self, observation: Observation) -> dict[Route, float]:
        """The probability of every legal route, for one question."""
        source, target, via = self._heads(observation)
        # Via chooses among the paths between two ends. It must not vote on the ends again.
        vias = log_softmax(np.where(SAME_ENDS, via[LEGAL[2]], -np.inf)).diagonal()
        chances = softmax(source[LEGAL[0]] + target[LEGAL[1]] + vias)
        return dict(zip(LEGAL_ROUTES, chances.tolist(), strict=True))

    def save(self, path: Path) -> None:
        """Writes its weights, with the names of its features."""
        write_weights(self.weights, path, {"version": VERSION, "features": json.dumps(self.names)})

    def _shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: values.shape for name, values in self.weights.items()}

    @classmethod
    def load(cls, path: Path, like: RouteModel | None = None) -> RouteModel:
        """Reads a router. One that was fine-tuned from `like` must have the same features."""
        weights, metadata = read_weights(path)
        if metadata.get("version") != VERSION:
            raise ValueError(f"it is not a version {VERSION} router")
        names = json.loads(metadata.get("features", "null"))
        if not names:
            raise ValueError("it does not name its features")
        facts, features = map(tuple, names)
        model = cls((facts, features), weights)
        if like and (model.names, model._shapes()) != (like.names, like._shapes()):
            raise ValueError("it was made for another release")
        return model
