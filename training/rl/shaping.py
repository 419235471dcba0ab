"""LunarLander's reward, taken apart so that each part can be logged and weighed."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, SupportsFloat

import gymnasium

from training.rl.rollout import Env

_ENGINES = {1: "left_engine", 2: "main_engine", 3: "right_engine"}


@dataclass(frozen=True, kw_only=True)
class Shaping:
    """The defaults give the environment's own reward."""

    #: For getting nearer, slower and more level, and for each leg that touches down.
    distance: float = 100.0
    speed: float = 100.0
    angle: float = 100.0
    leg_contact: float = 10.0
    #: The cost of a frame's burn.
    main_engine: float = 0.3
    left_engine: float = 0.03
    right_engine: float = 0.03


class ShapedReward(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Puts each step's parts in `info["components"]`, and an episode's sums in `info["log"]`.

    The reward becomes their sum with `replace`. Without it, they are only recorded.
    """

    def __init__(self, env: Env, shaping: Shaping, *, replace: bool) -> None:
        super().__init__(env)
        self.shaping, self.replace = shaping, replace

    def _potentials(self, observation: Any) -> dict[str, float]:
        x, y, speed_x, speed_y, angle, _, left, right = observation.tolist()
        return {
            "distance": -self.shaping.distance * math.hypot(x, y),
            "speed": -self.shaping.speed * math.hypot(speed_x, speed_y),
            "angle": -self.shaping.angle * abs(angle),
            "leg_contact": self.shaping.leg_contact * (left + right),
        }

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._before = self._potentials(observation)
        self._sums = Counter[str]()
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        observation, original, terminated, truncated, info = self.env.step(action)
        now, engine = self._potentials(observation), _ENGINES.get(int(action))
        parts = dict.fromkeys([*now, *_ENGINES.values(), "outcome"], 0.0)
        if terminated:  # the 100 for landing or crashing stands alone, as in the original
            parts["outcome"] = float(original)
        else:
            parts |= {name: now[name] - self._before[name] for name in now}
            parts |= {engine: -getattr(self.shaping, engine)} if engine else {}
        self._before = now
        self._sums.update(parts | {"original return": float(original), "frames": 1})
        info = info | {"components": parts}
        if terminated or truncated:
            info["log"] = dict(self._sums)
        reward = sum(parts.values()) if self.replace else original
        return observation, reward, terminated, truncated, info
