"""PPO on the router's policy. The n-grams and all that lies below them stay frozen."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from training.rl.config import PPOConfig
from training.rl.curves import Figures
from training.rl.ppo import HaltError, Learner
from training.rl.rollout import Agent, Decision, Player
from training.routing.data import Case
from training.routing.environment import RoutingEnv
from training.routing.network import Policy, RouteNetwork
from training.routing.rewards import Rewards
from training.routing.supervised import NOISE, vectors_of

log = logging.getLogger(__name__)

CONFIG = PPOConfig(
    updates=30, environments=64, steps=32, epochs=2, learning_rate=3e-5, reward_scale=0.05
)


class RoutingAgent(Agent):
    """The router's policy, with a value head beside it."""

    def __init__(self, policy: Policy) -> None:
        super().__init__()
        self.policy = policy.requires_grad_()
        self.value = torch.nn.Linear(policy.source.in_features + policy.via.out_features, 1)

    def _summary(self, logits: list[Tensor], trunk: Tensor) -> Tensor:
        # Detached, or the value's errors would shake a policy that is already good.
        return torch.cat([trunk, logits[-1].softmax(1)], dim=1).detach()

    def forward(self, observations: Tensor) -> Decision:
        logits, trunk = self.policy(observations)
        return Decision(logits, self.value(self._summary(logits, trunk))[:, 0])

    @torch.no_grad()
    def start_value(self, player: Player) -> None:
        """Fits the value head, on the supervised trunk, to what the supervised policy earns."""
        player.restart(player.config.seed)
        rollout, _ = player.play(self, torch.Generator().manual_seed(player.config.seed))
        inputs = self._summary(*self.policy(rollout.observations))
        inputs = torch.cat([inputs, torch.ones(len(inputs), 1)], dim=1)
        ridge = inputs.T @ inputs + torch.eye(inputs.shape[1])
        fitted = torch.linalg.solve(ridge, inputs.T @ (rollout.values + rollout.advantages))
        self.value.weight.copy_(fitted[:-1])
        self.value.bias.copy_(fitted[-1:])


def reinforce(
    start: RouteNetwork,
    cases: Sequence[Case],
    rewards: Rewards,
    config: PPOConfig,
    folder: Path | None = None,
) -> tuple[RouteNetwork, list[Figures]]:
    """A trained copy of `start`, and the learning curve. After a halt, the last sound policy."""
    model = deepcopy(start)
    vectors, noise = vectors_of(cases, model), NOISE * model.policy.features()
    make_env = partial(RoutingEnv, cases, vectors.numpy(), rewards, noise.numpy())
    torch.manual_seed(config.seed)
    agent = RoutingAgent(model.policy)
    learner = Learner(agent, make_env, config, folder)
    if not learner.curve:
        agent.start_value(learner.player)
    try:
        return model, learner.learn()
    except HaltError as halt:
        log.warning("%s", halt)
        return model, halt.curve
