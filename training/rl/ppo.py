"""Proximal policy optimisation, with a clipped policy, a clipped value and a bound on KL."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from copy import deepcopy
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor, nn

from training.rl import checkpoints
from training.rl.config import PPOConfig
from training.rl.curves import Figures
from training.rl.rollout import Agent, Env, Player, Rollout

log = logging.getLogger(__name__)


class HaltError(RuntimeError):
    """An update moved the policy too far, and was undone. The message is a diagnosis."""

    def __init__(self, diagnosis: str, curve: list[Figures]) -> None:
        super().__init__(diagnosis)
        self.curve = curve


def approx_kl(log_ratios: Tensor) -> Tensor:
    """An estimate of KL(old, new) that is never negative, by the first dimension's mean."""
    return (log_ratios.exp() - 1 - log_ratios).mean(0)


def policy_loss(ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """PPO's clipped surrogate objective, as a loss."""
    return -torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages).mean()


def value_loss(values: Tensor, old: Tensor, returns: Tensor, clip: float) -> Tensor:
    """The larger squared error of the values and of the clipped values."""
    clipped = old + (values - old).clamp(-clip, clip)
    return torch.maximum((values - returns) ** 2, (clipped - returns) ** 2).mean() / 2


def _diagnosis(figures: Figures, by_part: Tensor, config: PPOConfig) -> str:
    causes = [f"the learning rate ({figures['learning rate']:.1e}) is too high"]
    if figures["explained variance"] < 0:
        causes.append("the value head is worse than a constant, so the advantages are noise")
    if figures["entropy"] < 0.05:
        causes.append("the policy is nearly certain, so a rare action's ratio explodes")
    if not figures["gradient"] < 100 * config.max_gradient:
        causes.append("the gradients are huge or not finite: check the rewards and reward_scale")
    return (
        f"Halted at update {figures['update']}: approx_kl is {figures['approx_kl']:.3g}, past"
        f" {config.kl_halt}, after {figures['gradient steps']} gradient steps. Part"
        f" {int(by_part.argmax())} of the action moved most, and {figures['clipped']:.0%} of the"
        f" ratios left the clip. The update was undone. Likely causes: {'; '.join(causes)}."
    )


class Learner:
    """Trains `agent` in place. It keeps checkpoints in `folder`, and resumes from them."""

    def __init__(
        self,
        agent: Agent,
        make_env: Callable[[], Env],
        config: PPOConfig,
        folder: Path | None = None,
    ) -> None:
        self.agent, self.config, self.folder = agent.eval(), config, folder
        self.player = Player([make_env() for _ in range(config.environments)], config)
        self.optimiser = torch.optim.Adam(agent.parameters(), eps=1e-5, fused=True)
        self.generator = torch.Generator()
        #: One row for each update so far.
        self.curve = checkpoints.load(folder, agent, self.optimiser, config) if folder else []

    def _batches(self, rollout: Rollout) -> Iterator[Rollout]:
        for _ in range(self.config.epochs):
            order = torch.randperm(len(rollout.values), generator=self.generator)
            yield from map(rollout.take, order.split(self.config.batch))

    def _improve(self, rollout: Rollout) -> Figures:
        config, gradients = self.config, list[float]()
        mean, spread = rollout.advantages.mean(), rollout.advantages.std() + 1e-8
        for batch in self._batches(rollout):
            decision = self.agent(batch.observations)
            log_ratios = (decision.log_chances(batch.actions) - batch.log_chances).sum(1)
            if gradients and not approx_kl(log_ratios) <= config.kl_bound:
                break
            returns = batch.values + batch.advantages
            loss = (
                policy_loss(
                    log_ratios.exp(), (batch.advantages - mean) / spread, config.policy_clip
                )
                + config.value_weight
                * value_loss(decision.values, batch.values, returns, config.value_clip)
                - config.entropy_weight * decision.entropy()
            )
            self.optimiser.zero_grad()
            loss.backward()
            size = nn.utils.clip_grad_norm_(self.agent.parameters(), config.max_gradient)
            gradients.append(float(size))
            self.optimiser.step()
        return {"gradient steps": len(gradients), "gradient": fmean(gradients)}

    @torch.no_grad()
    def _movement(self, rollout: Rollout) -> tuple[Figures, Tensor]:
        """How far the update took the policy: in all, and for each part of the action."""
        decision = self.agent(rollout.observations)
        by_part = decision.log_chances(rollout.actions) - rollout.log_chances
        clipped = (by_part.sum(1).exp() - 1).abs() > self.config.policy_clip
        unexplained = rollout.advantages.var() / (
            (rollout.values + rollout.advantages).var() + 1e-8
        )
        return {
            "approx_kl": float(approx_kl(by_part.sum(1))),
            "clipped": float(clipped.float().mean()),
            "entropy": float(decision.entropy()),
            "explained variance": float(1 - unexplained),
        }, approx_kl(by_part)

    def update(self) -> Figures:
        """Plays one rollout and learns from it."""
        config, done = self.config, len(self.curve)
        # An environment's state cannot be saved. Every run starts new episodes at a checkpoint,
        # so a resumed run is the same as one that never stopped.
        if done % config.checkpoint_every == 0:
            seed = config.seed * 1_000_003 + done
            self.player.restart(seed)
            self.generator.manual_seed(seed)
        rate = config.learning_rate * (1 - done / config.updates)
        self.optimiser.param_groups[0]["lr"] = rate

        before = deepcopy(self.agent.state_dict())
        rollout, episodes = self.player.play(self.agent, self.generator)
        effort = self._improve(rollout)
        movement, by_part = self._movement(rollout)
        progress = {"update": done + 1, "steps": (done + 1) * len(rollout.values)}
        figures = progress | episodes | movement | effort | {"learning rate": rate}
        if not figures["approx_kl"] <= config.kl_halt:
            self.agent.load_state_dict(before)
            raise HaltError(_diagnosis(figures, by_part, config), [*self.curve, figures])
        self.curve.append(figures)
        return figures

    def learn(self) -> list[Figures]:
        """Runs the updates that are left."""
        config = self.config
        while len(self.curve) < config.updates:
            figures = self.update()
            if len(self.curve) % config.checkpoint_every == 0 or len(self.curve) == config.updates:
                log.debug(", ".join(f"{name} {value:.4g}" for name, value in figures.items()))
                if self.folder:
                    checkpoints.save(self.folder, self.agent, self.optimiser, config, self.curve)
        return self.curve
