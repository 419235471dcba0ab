"""The route model: Source, Target and Via heads, limited to legal paths when it predicts."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from router.paths import LEGAL_ROUTES, Route
from router.schema import COLLECTIONS

CHOICES: dict[str, list[str | None]] = {
    "source": [*COLLECTIONS],
    "target": [*COLLECTIONS],
    "via": [None, *COLLECTIONS],
}
BUCKETS = 2**16
HIDDEN = 96
#: Raise it whenever an observation's numbers come to mean something else.
VERSION = "2"
_SIZE = len(COLLECTIONS)


def choices_of(route: Route) -> list[int]:
    """The class that each head should pick for this route."""
    return [CHOICES[head].index(value) for head, value in route._asdict().items()]


def route_from(choices: Sequence[int]) -> Route:
    """Legal or not."""
    source, target, via = choices
    return Route(
        str(CHOICES["source"][source]), str(CHOICES["target"][target]), CHOICES["via"][via]
    )


_LEGAL = torch.tensor([choices_of(route) for route in LEGAL_ROUTES]).T


class Observation(NamedTuple):
    #: The buckets of the question's n-grams.
    grams: list[int]
    #: Another model's probability for each target.
    targets: NDArray[np.float32]
    #: Features of the question, and of the phrase that is to be routed.
    facts: Mapping[str, float]
    phrase: Mapping[str, float]


def _in_order(features: Mapping[str, float], names: Sequence[str]) -> list[float]:
    if differing := features.keys() ^ names:
        raise ValueError(f"The router's weights and its features differ in {sorted(differing)}.")
    return [features[name] for name in names]


class Wording(nn.Module):
    """What the words alone say of the source and the target: a linear model over n-grams."""

    def __init__(self) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(BUCKETS, 2 * _SIZE))

    def forward(self, grams: Sequence[list[int]]) -> Tensor:
        """Log-probabilities by question, head and collection."""
        sizes = [len(own) for own in grams]
        flat = torch.tensor([gram for own in grams for gram in own], dtype=torch.long)
        starts = torch.tensor([0, *accumulate(sizes)][:-1])
        sums = nn.functional.embedding_bag(flat, self.table, starts, mode="sum", sparse=True)
        scaled = sums / torch.tensor(sizes).clamp(min=1).sqrt()[:, None]
        chances: Tensor = scaled.unflatten(1, (2, _SIZE)).log_softmax(2)
        return chances


class Policy(nn.Module):
    """The three heads, over an observation as one vector."""

    def __init__(self, facts: int, features: int) -> None:
        super().__init__()
        self.sizes = [_SIZE, _SIZE, _SIZE, facts, features]
        self.context = nn.Linear(2 * _SIZE + facts, HIDDEN)
        self.phrase = nn.Linear(features, HIDDEN)
        self.phrase_in_context = nn.Sequential(nn.SiLU(), nn.Linear(HIDDEN, HIDDEN), nn.SiLU())
        self.trunk = nn.Sequential(nn.SiLU(), nn.Linear(2 * HIDDEN, HIDDEN), nn.SiLU())
        self.source = nn.Linear(HIDDEN, _SIZE)
        # The target head weighs two opinions and no more: given the trunk, it learns the
        # training patterns by heart.
        self.trust = nn.Parameter(torch.full((3,), 0.5))
        self.target = nn.Parameter(torch.zeros(_SIZE))
        self.via = nn.Linear(_SIZE * _SIZE, len(CHOICES["via"]))

    def features(self) -> Tensor:
        """1 where a vector holds a feature, 0 where a log-probability."""
        marks = torch.ones(sum(self.sizes))
        marks[: 3 * _SIZE] = 0
        return marks

    def forward(self, vectors: Tensor) -> tuple[list[Tensor], Tensor]:
        """Unmasked logits, so that training sees what illegal routes cost, and the trunk."""
        read, worded_source, worded_target, facts, phrase = vectors.split(self.sizes, dim=1)
        target = self.trust[0] * read + self.trust[1] * worded_target + self.target
        asked = target.softmax(1).detach()
        context = self.context(torch.cat([asked, worded_source.exp(), facts], dim=1))
        placed = self.phrase_in_context(self.phrase(phrase) + context)
        hidden = self.trunk(torch.cat([context, placed], dim=1))
        source = self.source(hidden) + self.trust[2] * worded_source
        pairs = source.softmax(1).detach()[:, :, None] * asked[:, None]
        return [source, target, self.via(_SIZE * pairs.flatten(1))], hidden

    def legal(self, vectors: Tensor) -> Tensor:
        """The probability of each of `LEGAL_ROUTES`, for each vector."""
        source, target, via = self(vectors)[0]
        ends: Tensor = source[:, _LEGAL[0]] + target[:, _LEGAL[1]]
        # Via chooses among the paths between two ends. It must not vote on the ends again.
        same_ends = (_LEGAL[:2, :, None] == _LEGAL[:2, None]).all(0)
        vias = via[:, _LEGAL[2]]
        rivals = vias[:, None].masked_fill(~same_ends, -torch.inf).logsumexp(2)
        chances: Tensor = (ends + vias - rivals).softmax(1)
        return chances


class RouteModel(nn.Module):
    """Predicts a question's route. It takes the features of an observation by name."""

    def __init__(self, facts: Sequence[str], features: Sequence[str]) -> None:
        super().__init__()
        #: The names of the question's features and of a phrase's, in the order of the inputs.
        self.names = tuple(facts), tuple(features)
        self.wording, self.policy = Wording(), Policy(len(facts), len(features))

    def vectors(self, observations: Sequence[Observation]) -> Tensor:
        """What the policy sees."""
        phrases = [_in_order(seen.phrase, self.names[1]) for seen in observations]
        facts = [_in_order(seen.facts, self.names[0]) for seen in observations]
        parts = [
            torch.from_numpy(np.stack([seen.targets for seen in observations])).log(),
            self.wording([seen.grams for seen in observations]),
            torch.from_numpy(np.array(facts, "f")),
            torch.from_numpy(np.array(phrases, "f")),
        ]
        return torch.cat([part.flatten(1) for part in parts], dim=1)

    @torch.no_grad()
    def routes(self, observation: Observation) -> dict[Route, float]:
        """The probability of every legal route, for one question."""
        chances = self.policy.legal(self.vectors([observation]))[0]
        return dict(zip(LEGAL_ROUTES, chances.tolist(), strict=True))

    def save(self, path: Path) -> None:
        weights = {name: value.half().contiguous() for name, value in self.state_dict().items()}
        draft = path.with_suffix(".draft")
        save_file(weights, draft, {"version": VERSION, "features": json.dumps(self.names)})
        draft.replace(path)

    @classmethod
    def load(cls, path: Path, like: RouteModel | None = None) -> RouteModel:
        """`like` is the router that it was fine-tuned from, whose features it must have."""
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
        if metadata.get("version") != VERSION:
            raise ValueError(f"it is not a version {VERSION} router")
        names = json.loads(metadata.get("features", "null"))
        if not names:
            raise ValueError("it does not name its features")
        model = cls(*names)
        if like and model.names != like.names:
            raise ValueError("it was made for another release")
        model.load_state_dict({name: value.float() for name, value in load_file(path).items()})
        return model.eval().requires_grad_(False)
