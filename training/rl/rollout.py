"""Playing a policy in several environments at once, and what each step turned out to be worth."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn

from training.rl.config import PPOConfig

Env = gymnasium.Env[Any, Any]


class Decision(NamedTuple):
    """What an agent makes of a batch of observations."""

    #: One tensor for a `Discrete` action, and one for each part of a `MultiDiscrete`.
    logits: Sequence[Tensor]
    values: Tensor

    def log_chances(self, actions: Tensor) -> Tensor:
        """The log-probability of these actions, by observation and part."""
        parts = zip(self.logits, actions.split(1, dim=1), strict=True)
        return torch.cat([own.log_softmax(1).gather(1, taken) for own, taken in parts], dim=1)

    def entropy(self) -> Tensor:
        """The mean entropy, summed over the parts."""
        logs = [own.log_softmax(1) for own in self.logits]
        return -torch.stack([(own.exp() * own).sum(1).mean() for own in logs]).sum()

    def sampled(self, generator: torch.Generator) -> Tensor:
        """An action for each observation, drawn from the policy."""
        chances = (own.softmax(1) for own in self.logits)
        return torch.cat([own.multinomial(1, generator=generator) for own in chances], dim=1)

    def likeliest(self) -> Tensor:
        """The likeliest action for each observation."""
        return torch.stack([own.argmax(1) for own in self.logits], dim=1)


class Agent(nn.Module):
    """A policy and a value function. `forward` turns observations into a `Decision`."""

    if TYPE_CHECKING:

        def __call__(self, observations: Tensor) -> Decision: ...


class Rollout(NamedTuple):
    """The steps that were played, a row for each."""

    observations: Tensor
    actions: Tensor
    log_chances: Tensor
    values: Tensor
    advantages: Tensor

    def take(self, rows: Tensor) -> Rollout:
        """These rows of it."""
        return Rollout(*(column[rows] for column in self))


def advantages(rewards: Tensor, values: Tensor, ended: Tensor, config: PPOConfig) -> Tensor:
    """Generalised advantage estimates. `values` has one more step than the others."""
    estimates, later = torch.zeros_like(rewards), torch.zeros_like(rewards[0])
    for step in reversed(range(len(rewards))):
        onward = config.discount * ~ended[step]
        surprise = rewards[step] + onward * values[step + 1] - values[step]
        estimates[step] = later = surprise + onward * config.gae_lambda * later
    return estimates


def _batch(observations: Sequence[Any]) -> Tensor:
    return torch.from_numpy(np.stack(observations)).float()


@dataclass
class Player:
    """Plays an agent in several environments, and goes on where it left off."""

    envs: Sequence[Env]
    config: PPOConfig

    def restart(self, seed: int) -> None:
        """Begins a new episode in each environment."""
        seeds = np.random.SeedSequence(seed).generate_state(len(self.envs)).tolist()
        self._seen = [env.reset(seed=own)[0] for env, own in zip(self.envs, seeds, strict=True)]
        self._returns = [0.0] * len(self.envs)

    def _step(self, index: int, action: Any, agent: Agent) -> tuple[float, bool]:
        env = self.envs[index]
        seen, reward, terminated, truncated, info = env.step(action.reshape(env.action_space.shape))
        self._returns[index] += float(reward)
        worth = float(reward) * self.config.reward_scale
        if truncated and not terminated:  # the clock ran out, but the state had a future
            worth += self.config.discount * float(agent(_batch([seen])).values)
        if terminated or truncated:
            for name, figure in ({"return": self._returns[index]} | info.get("log", {})).items():
                self._logged[name].append(figure)
            seen, self._returns[index] = env.reset()[0], 0.0
        self._seen[index] = seen
        return worth, terminated or truncated

    @torch.no_grad()
    def play(self, agent: Agent, generator: torch.Generator) -> tuple[Rollout, dict[str, float]]:
        """A rollout, and the means of its finished episodes' returns and last `info["log"]`."""
        self._logged: dict[str, list[float]] = defaultdict(list)
        steps = []
        for _ in range(self.config.steps):
            seen = _batch(self._seen)
            decision = agent(seen)
            taken = decision.sampled(generator)
            results = [self._step(i, action, agent) for i, action in enumerate(taken.numpy())]
            outcome = map(torch.tensor, zip(*results, strict=True))
            steps.append((seen, taken, decision.log_chances(taken), decision.values, *outcome))
        seen, taken, logs, values, rewards, ended = map(torch.stack, zip(*steps, strict=True))
        every_value = torch.cat([values, agent(_batch(self._seen)).values[None]])
        gains = advantages(rewards, every_value, ended, self.config)
        rollout = Rollout(*(column.flatten(0, 1) for column in (seen, taken, logs, values, gains)))
        return rollout, {name: fmean(figures) for name, figures in self._logged.items()}
