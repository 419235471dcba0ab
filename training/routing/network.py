"""The router on torch, to be trained. `router.model` runs its weights."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from torch import Tensor, nn

from router.model import BUCKETS, CHOICES, LEGAL, SAME_ENDS, Observation, RouteModel, in_order
from router.schema import COLLECTIONS
from training.loop import weights_of

HIDDEN = 96
_SIZE = len(COLLECTIONS)
_LEGAL, _SAME_ENDS = torch.tensor(LEGAL), torch.tensor(SAME_ENDS)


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
        vias = via[:, _LEGAL[2]]
        rivals = vias[:, None].masked_fill(~_SAME_ENDS, -torch.inf).logsumexp(2)
        chances: Tensor = (ends + vias - rivals).softmax(1)
        return chances


class RouteNetwork(nn.Module):
    """Predicts a question's route. It takes the features of an observation by name."""

    def __init__(self, facts: Sequence[str], features: Sequence[str]) -> None:
        super().__init__()
        #: The names of the question's features and of a phrase's, in the order of the inputs.
        self.names = tuple(facts), tuple(features)
        self.wording, self.policy = Wording(), Policy(len(facts), len(features))

    def vectors(self, observations: Sequence[Observation]) -> Tensor:
        """What the policy sees."""
        phrases = [in_order(seen.phrase, self.names[1]) for seen in observations]
        facts = [in_order(seen.facts, self.names[0]) for seen in observations]
        parts = [
            torch.from_numpy(np.stack([seen.targets for seen in observations])).log(),
            self.wording([seen.grams for seen in observations]),
            torch.from_numpy(np.stack(facts)),
            torch.from_numpy(np.stack(phrases)),
        ]
        return torch.cat([part.flatten(1) for part in parts], dim=1)

    def model(self) -> RouteModel:
        """What the product runs."""
        return RouteModel(self.names, weights_of(self))

    @classmethod
    def of(cls, model: RouteModel) -> RouteNetwork:
        """A trained router, to be trained further."""
        network = cls(*model.names)
        network.load_state_dict({name: torch.tensor(one) for name, one in model.weights.items()})
        return network.eval().requires_grad_(False)
