"""Routing as a Gymnasium environment: a phrase in, (Source, Target, Via) out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from router.model import CHOICES, route_from
from training.routing.data import Case
from training.routing.rewards import Rewards

Vector = NDArray[np.float32]
#: No feature or log-probability of an observation lies further from zero.
_LIMIT = 100


class RoutingEnv(gymnasium.Env[Vector, NDArray[np.int64]]):
    """An episode is one phrase. No action is masked, so that illegal paths can be punished.

    `vectors` are the cases as the policy sees them: see `RouteNetwork.vectors`. `noise` is the
    standard deviation of what is added to each of their numbers.
    """

    def __init__(
        self, cases: Sequence[Case], vectors: Vector, rewards: Rewards, noise: Vector | float = 0.0
    ) -> None:
        self.cases, self.vectors, self.rewards, self.noise = cases, vectors, rewards, noise
        self.observation_space = spaces.Box(-_LIMIT, _LIMIT, vectors.shape[1:], np.float32)
        self.action_space = spaces.MultiDiscrete([len(values) for values in CHOICES.values()])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed)
        self._asked = int(self.np_random.integers(len(self.cases)))
        question = self.cases[self._asked].question
        jitter = self.np_random.standard_normal(self.vectors.shape[1], np.float32)
        return self.vectors[self._asked] + self.noise * jitter, {"question": question}

    def step(self, action: NDArray[np.int64]) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        case, taken = self.cases[self._asked], route_from(action.tolist())
        outcome = case.outcome(taken)
        terms = self.rewards.of(taken, case.route, outcome)
        log = {f"{name} reward": value for name, value in terms.items()} | {
            "exact route": float(taken == case.route),
            "right rows": float(outcome == "right"),
            "illegal": float(outcome == "failed"),
            "no Via": float(taken.via is None),
        }
        return self.vectors[self._asked].copy(), sum(terms.values()), True, False, {"log": log}
