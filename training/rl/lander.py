"""Train the router's PPO learner on LunarLander, with the original reward and a shaped one."""

from __future__ import annotations

import logging
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import click
import gymnasium
import torch
from torch import Tensor, nn

from training.rl.checkpoints import CheckpointError
from training.rl.config import PPOConfig
from training.rl.curves import Figures, plot, table
from training.rl.ppo import HaltError, Learner
from training.rl.rollout import Agent, Decision, Env
from training.rl.shaping import ShapedReward, Shaping

CONFIG = PPOConfig(
    updates=90,
    steps=256,
    epochs=6,
    batch=512,
    learning_rate=2e-3,
    discount=0.995,
    gae_lambda=0.98,
    reward_scale=0.02,
    value_clip=1.0,
    entropy_weight=0.001,
    checkpoint_every=30,
)
#: More for coming in slow and level, and for standing on both legs.
GENTLE = Shaping(speed=150, angle=150, leg_contact=20)


def _network(inputs: int, outputs: int, last_gain: float) -> nn.Module:
    layers = [nn.Linear(inputs, 64), nn.Linear(64, 64), nn.Linear(64, outputs)]
    for layer, gain in zip(layers, (2**0.5, 2**0.5, last_gain), strict=True):
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(layers[0], nn.Tanh(), layers[1], nn.Tanh(), layers[2])


class Pilot(Agent):
    """The lander's policy and value function, as two small networks."""

    def __init__(self, inputs: int = 8, actions: int = 4) -> None:
        super().__init__()
        self.policy, self.value = _network(inputs, actions, 0.01), _network(inputs, 1, 1)

    def forward(self, observations: Tensor) -> Decision:
        return Decision([self.policy(observations)], self.value(observations)[:, 0])


def lander(shaping: Shaping | None = None) -> Env:
    """The environment. Without `shaping` the reward is its own, and its parts are only recorded."""
    env = gymnasium.make("LunarLander-v3")
    return ShapedReward(env, shaping or Shaping(), replace=shaping is not None)


@torch.no_grad()
def fly(pilot: Agent, episodes: int) -> Figures:
    """The likeliest actions on fixed terrains, always scored by the original reward."""
    env, logs = lander(), []
    for episode in range(episodes):
        observation, info = env.reset(seed=episode)
        while "log" not in info:
            action = int(pilot(torch.from_numpy(observation)[None]).likeliest())
            observation, *_, info = env.step(action)
        logs.append(info["log"])
    return {
        "mean return": fmean(log["original return"] for log in logs),
        "landed, %": 100 * fmean(log["outcome"] > 0 for log in logs),
        "frames": fmean(log["frames"] for log in logs),
        "main engine frames": fmean(log["main_engine"] for log in logs) / -Shaping.main_engine,
    }


@click.command(help=__doc__)
@click.option("--seeds", default=3, show_default=True, type=click.IntRange(1))
@click.option("--updates", default=CONFIG.updates, show_default=True, type=click.IntRange(1))
@click.option("--episodes", default=100, show_default=True, type=click.IntRange(1))
@click.option(
    "--out",
    default="runs/lander",
    show_default=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="For curves, the plot and checkpoints. A stopped run resumes from them.",
)
def main(seeds: int, updates: int, episodes: int, out: Path) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("training").setLevel(logging.DEBUG)
    torch.set_num_threads(1)
    curves: dict[str, list[list[Figures]]] = {"original": [], "shaped": []}
    scores: dict[str, list[Figures]] = {name: [] for name in curves}
    for seed in range(1, seeds + 1):
        for name, shaping in zip(curves, (None, GENTLE), strict=True):
            torch.manual_seed(seed)
            pilot, config = Pilot(), replace(CONFIG, seed=seed, updates=updates)
            try:
                learner = Learner(pilot, partial(lander, shaping), config, out / f"{name}-{seed}")
                curves[name].append(learner.learn())
            except (HaltError, CheckpointError) as error:
                raise click.ClickException(str(error)) from error
            scores[name].append(fly(pilot, episodes))
            click.echo(f"{name}, seed {seed}: {scores[name][-1]['mean return']:.1f}", err=True)
    plot(curves, ["original return", "frames", "approx_kl"], out / "curves.png")
    click.echo(table("Reward", scores))


if __name__ == "__main__":
    main()
