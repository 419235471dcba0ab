import csv
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch
from click.testing import CliRunner

from training.rl import lander
from training.rl.checkpoints import FILE, CheckpointError
from training.rl.config import PPOConfig
from training.rl.ppo import HaltError, Learner, approx_kl, policy_loss, value_loss
from training.rl.rollout import Player, advantages
from training.rl.shaping import ShapedReward, Shaping

QUICK = PPOConfig(
    updates=4, environments=4, steps=32, batch=64, learning_rate=1e-3, checkpoint_every=2
)


def cartpole(**options):
    return gymnasium.make("CartPole-v1", **options)


def learner(config=QUICK, folder=None):
    torch.manual_seed(0)
    return Learner(lander.Pilot(4, 2), cartpole, config, folder)


def same_weights(one, other):
    return all(map(torch.equal, one.agent.parameters(), other.agent.parameters()))


def test_it_learns_to_balance_a_pole():
    config = replace(QUICK, updates=20, environments=8, steps=64, checkpoint_every=20)
    curve = learner(replace(config, reward_scale=0.05, learning_rate=2e-3)).learn()
    assert curve[0]["return"] < 30
    assert max(row.get("return", 0) for row in curve[-5:]) > 100


def test_advantages_stop_at_the_end_of_an_episode():
    config = PPOConfig(discount=0.5, gae_lambda=0.5)
    rewards, values = torch.tensor([1.0, 2, 3]), torch.tensor([1.0, 1, 1, 10])
    ended = torch.tensor([False, True, False])
    assert advantages(rewards, values, ended, config).tolist() == [0.5 + 0.25 * 1, 1, 7]


def test_an_episode_that_runs_out_of_time_keeps_its_future():
    pilot = lander.Pilot(4, 2).requires_grad_(False)
    pilot.value[-1].weight.zero_()
    pilot.value[-1].bias.fill_(10)
    player = Player([cartpole(max_episode_steps=1)], PPOConfig(steps=2, discount=0.5))
    player.restart(0)
    rollout, figures = player.play(pilot, torch.Generator())
    assert rollout.advantages.tolist() == [1 + 0.5 * 10 - 10] * 2
    assert figures == {"return": 1}


@pytest.mark.parametrize(
    ("ratio", "advantage", "pushed"),
    [(1.1, 1, True), (1.3, 1, False), (1.3, -1, True), (0.7, -1, False), (0.7, 1, True)],
)
def test_the_policy_is_pushed_no_further_than_the_clip(ratio, advantage, pushed):
    ratios = torch.tensor([ratio], requires_grad=True)
    policy_loss(ratios, torch.tensor([advantage]), 0.2).backward()
    assert ratios.grad.item() == (-advantage if pushed else 0)


@pytest.mark.parametrize(("value", "pushed"), [(0.1, True), (0.5, False), (-0.5, True)])
def test_the_value_is_pushed_no_further_than_the_clip(value, pushed):
    values = torch.tensor([value], requires_grad=True)
    value_loss(values, torch.zeros(1), torch.ones(1), 0.2).backward()
    assert values.grad.item() == pytest.approx(value - 1 if pushed else 0)


def test_approx_kl_is_the_true_one_on_the_old_policys_own_sample():
    old, new = torch.tensor([0.75, 0.25]), torch.tensor([0.5, 0.5])
    estimate = approx_kl((new / old).log()[[0, 0, 0, 1]])
    assert estimate == pytest.approx((old * (old / new).log()).sum())


def test_the_kl_bound_ends_an_update_early():
    free, bound = (learner(replace(QUICK, kl_bound=kl)).update() for kl in (1, 1e-7))
    assert (free["gradient steps"], bound["gradient steps"]) == (8, 1)
    assert bound["approx_kl"] < free["approx_kl"]


def test_a_wild_update_is_undone_and_explained():
    wild = learner(replace(QUICK, learning_rate=1.0))
    with pytest.raises(
        HaltError, match=r"update 1: approx_kl is .*past 0.1.*learning rate"
    ) as halt:
        wild.learn()
    assert halt.value.curve[-1]["approx_kl"] > 0.1
    assert same_weights(wild, learner())


def test_a_reward_that_is_no_number_halts_it_too():
    def broken():
        return gymnasium.wrappers.TransformReward(cartpole(), lambda _: float("nan"))

    pilot = lander.Pilot(4, 2)
    with pytest.raises(HaltError, match="not finite"):
        Learner(pilot, broken, QUICK).learn()
    assert all(weights.isfinite().all() for weights in pilot.parameters())


def test_a_resumed_run_is_the_run_that_never_stopped(tmp_path, monkeypatch):
    whole, stopped = learner(), learner(folder=tmp_path)
    whole.learn()
    update = stopped.update

    def until_the_fourth():
        if len(stopped.curve) == 3:
            raise KeyboardInterrupt
        return update()

    monkeypatch.setattr(stopped, "update", until_the_fourth)
    with pytest.raises(KeyboardInterrupt):
        stopped.learn()
    resumed = learner(folder=tmp_path)
    assert len(resumed.curve) == 2
    assert resumed.learn() == whole.curve != learner(replace(QUICK, seed=2)).learn()
    assert same_weights(resumed, whole)
    logged = csv.DictReader((tmp_path / "curve.csv").read_text().splitlines())
    assert [float(row["approx_kl"]) for row in logged] == [row["approx_kl"] for row in whole.curve]


def test_another_runs_checkpoint_is_refused(tmp_path):
    learner(folder=tmp_path).learn()
    with pytest.raises(CheckpointError, match="another seed"):
        learner(replace(QUICK, seed=2), tmp_path)
    with pytest.raises(CheckpointError, match="another model"):
        Learner(lander.Pilot(), cartpole, QUICK, tmp_path)
    (tmp_path / FILE).write_bytes(b"half a file")
    with pytest.raises(CheckpointError, match="damaged"):
        learner(folder=tmp_path)


def flight(env):
    env.reset(seed=3)
    random, steps = np.random.default_rng(0), []
    while not steps or "log" not in steps[-1][2]:
        action = int(random.integers(4))
        _, reward, _, _, info = env.step(action)
        steps.append((action, reward, info))
    return steps


def test_the_default_weights_give_the_original_reward():
    original, rebuilt = flight(lander.lander()), flight(lander.lander(Shaping()))
    assert [step[1] for step in rebuilt] == pytest.approx([step[1] for step in original], abs=1e-3)
    assert original[-1][2]["log"]["original return"] == pytest.approx(sum(s[1] for s in original))


@pytest.mark.parametrize("part", list(vars(Shaping())))
def test_each_weight_scales_its_own_part_and_only_replacing_changes_the_reward(part):
    doubled = Shaping(**{part: 2 * getattr(Shaping, part)})
    usual = flight(lander.lander())
    recorded, replaced = (
        flight(ShapedReward(gymnasium.make("LunarLander-v3"), doubled, replace=replacing))
        for replacing in (False, True)
    )
    assert any(info["components"][part] for *_, info in usual)
    for (_, reward, info), (_, kept, logged), (_, shaped, _) in zip(
        usual, recorded, replaced, strict=True
    ):
        parts = info["components"]
        assert logged["components"] == pytest.approx(parts | {part: 2 * parts[part]})
        assert (kept, shaped) == (reward, pytest.approx(reward + parts[part], abs=1e-3))


def test_the_lander_command_trains_scores_and_plots(tmp_path, monkeypatch):
    monkeypatch.setattr(lander, "CONFIG", QUICK)
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)
    options = ["--seeds", "1", "--updates", "2", "--episodes", "1", "--out", str(tmp_path)]
    result = CliRunner().invoke(lander.main, options)
    assert result.exit_code == 0, result.output
    assert [line.split()[1] for line in result.stdout.splitlines()[2:]] == ["original", "shaped"]
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
