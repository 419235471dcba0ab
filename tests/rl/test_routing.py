from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from training.data.questions import split_patterns
from training.routing.questions import patterns_of

from beancount_rag.models.loading import WEIGHTS, load_encoder
from router.model import choices_of, route_from
from router.paths import LEGAL_ROUTES, Route
from router.query import Condition
from training.job import Job
from training.rl.rollout import Player
from training.routing import compare
from training.routing.environment import RoutingEnv
from training.routing.measures import measure, routes_of
from training.routing.reinforcement import CONFIG, RoutingAgent, reinforce
from training.routing.rewards import UNGUARDED, Rewards
from training.routing.stage import cases_of
from training.routing.supervised import cold_start, untrained, vectors_of

TWO_HOP = Route("payees", "accounts", "postings")


@pytest.fixture(scope="module")
def job():
    return Job(load_encoder(), WEIGHTS, 1, 0.02)


@pytest.fixture(scope="module")
def cases(job):
    return cases_of(replace(job, scale=0.2), "tune")


@pytest.fixture
def env(job, cases):
    return RoutingEnv(cases, vectors_of(cases, job.models.router).numpy(), Rewards(), 0.01)


def test_the_environment_passes_gymnasiums_checks(env):
    check_env(env, skip_render_check=True)


def test_the_environment_pays_for_the_true_route_and_punishes_an_illegal_one(env, cases):
    by_text = {case.trial.sample.text: case for case in cases}
    true = by_text[env.reset(seed=1)[1]["question"]].route
    _, reward, ended, _, info = env.step(np.array(choices_of(true)))
    assert (reward, ended) == (pytest.approx(2 + (10 if true.via else 1) + 0.2 + 10 + 3), True)
    env.reset(seed=1)
    _, reward, _, _, info = env.step(np.array(choices_of(Route("events", "balances", "tags"))))
    assert reward < -3
    assert (info["log"]["illegal"], info["log"]["path reward"]) == (1, -2)


@pytest.mark.parametrize(
    ("taken", "outcome", "expected"),
    [
        (TWO_HOP, "right", [1, 1, 10, 0.2, 10, 3]),
        (Route("payees", "accounts"), "failed", [1, 1, -5, -2, 0, -1]),
        (Route("tags", "accounts", "postings"), "wrong", [-0.5, 1, 0, 0.2, 0, 0]),
        (Route("accounts", "accounts"), "empty", [-0.5, 1, -5, 0.2, 0, -1]),
    ],
)
def test_the_rewards(taken, outcome, expected):
    assert list(Rewards().of(taken, TWO_HOP, outcome).values()) == expected


def test_only_without_the_guards_does_never_naming_a_via_pay():
    truths = [TWO_HOP, *2 * [Route("payees", "postings")]]

    def earned(rewards):
        return sum(rewards.of(Route("payees", "payees"), true, "wrong")["via"] for true in truths)

    assert earned(Rewards()) < 0 < earned(UNGUARDED)
    assert UNGUARDED.of(Route("tags", "accounts", "postings"), TWO_HOP, "wrong")["via"] == 1


def test_every_legal_route_is_an_action():
    assert [route_from(choices_of(route)) for route in LEGAL_ROUTES] == list(LEGAL_ROUTES)


def test_no_two_parts_share_a_pattern_and_the_towers_saw_none():
    parts = [split_patterns(held_out=False), *map(patterns_of, ("train", "tune", "test"))]
    texts = [{pattern.text for pattern in part} for part in parts]
    assert min(map(len, texts)) > 100
    assert sum(map(len, texts)) == len(set().union(*texts))


def test_the_mix_of_questions(cases):
    assert sum(case.ambiguous for case in cases) == 0.4 * len(cases)
    assert sum(bool(case.route.via) for case in cases) > 0.2 * len(cases)


def test_a_route_is_judged_by_the_rows_that_it_returns(cases):
    trial = cases[0].trial
    entries = trial.sample.world.books.transactions
    payee = next(e.payee for e in entries if e.payee and e.payee.isascii() and " " in e.payee)
    piece = next(p for case in cases for p in case.trial.sample.pieces)
    total = next(p for p in patterns_of("tune") if p.labels["kind"] == "total")

    def outcome(truth, route):
        pieces = [replace(piece, role="topic", truth=truth)]
        sample = replace(trial.sample, pattern=total, pieces=pieces)
        return type(trial)(sample, trial.index, trial.execute).outcome(route)

    paid = Condition("payees", frozenset([payee]), words=payee)
    assert outcome(paid, Route("payees", "postings")) == "right"
    assert outcome(paid, Route("payees", "transactions")) == "wrong"
    assert outcome(paid, Route("commodities", "postings")) == "empty"
    assert outcome(paid, Route("payees", "postings", "tags")) == "failed"
    absent = Condition("transactions", frozenset(), words="zzyzx")
    assert outcome(absent, Route("accounts", "postings")) == "right"


def test_the_shipped_router_beats_having_none(job, cases):
    shipped = measure(routes_of(job.models.router, cases), cases)
    direct = measure([case.baselines["No router"] for case in cases], cases)
    assert shipped["end to end"] > 80 > direct["end to end"]


def test_a_model_that_knows_nothing_still_predicts_only_legal_routes(cases):
    routes = untrained(cases).routes(cases[0].observation)
    assert list(routes) == list(LEGAL_ROUTES)
    assert sum(routes.values()) == pytest.approx(1)


def test_the_cold_start_is_seeded_and_learns(cases):
    one, again = (cold_start(cases, Random(1), 0.06) for _ in range(2))
    assert all(map(torch.equal, one.parameters(), again.parameters()))
    assert measure(routes_of(one, cases), cases)["exact route"] > 75


def test_the_value_head_starts_from_what_the_supervised_policy_earns(job, cases, env):
    agent = RoutingAgent(untrained(cases).policy)
    agent.policy.load_state_dict(job.models.router.policy.state_dict())
    player = Player([env], replace(CONFIG, steps=400))
    agent.start_value(player)
    rollout, _ = player.play(agent, torch.Generator())
    assert abs(rollout.advantages.mean()) < 0.1 < 0.5 < rollout.values.mean()


def test_ppo_raises_the_reward_and_leaves_its_start_alone(cases):
    torch.manual_seed(0)
    start = untrained(cases)
    before = routes_of(start, cases, masked=False)
    _, curve = reinforce(start, cases, Rewards(), replace(compare.FROM_NOTHING, updates=6, steps=8))
    assert curve[-1]["return"] > curve[0]["return"] + 0.5
    assert routes_of(start, cases, masked=False) == before


def test_mongodb_returns_the_rows_that_training_rewards(cases, mongo_uri):
    routes = [[case.route for case in cases], [case.baselines["No router"] for case in cases]]
    served = compare.on_mongo(cases, routes, mongo_uri)
    for listed in routes:
        rows = [case.trial.rows(route) for case, route in zip(served, listed, strict=True)]
        assert rows == [case.trial.rows(route) for case, route in zip(cases, listed, strict=True)]
        assert any(rows)


def test_the_comparison_reports_every_router(job, cases, mongo_uri, tmp_path, monkeypatch):
    monkeypatch.setattr(compare, "cases_of", lambda *_: cases[:20])
    report = compare.compare(job, 1, mongo_uri, tmp_path)
    names = [line.split("|")[1].strip() for line in report.split("\n\n")[1].splitlines()[2:]]
    assert names[:4] == ["No router", "Rule", "SFT", "SFT + PPO"]
    assert "PPO alone, no guards" in names
    assert (tmp_path / "curves.png").exists()
