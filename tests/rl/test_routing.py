from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env

from beancount_rag.ask.link import routes
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.place import Place
from beancount_rag.models.loading import WEIGHTS, load_encoder
from router.model import RouteModel, choices_of, route_from
from router.paths import LEGAL_ROUTES, Route
from training.bench import Bench
from training.corpus.case_files import CASES
from training.job import Job
from training.rl.rollout import Player
from training.routing import data
from training.routing.environment import RoutingEnv
from training.routing.measures import measure, routes_of
from training.routing.network import RouteNetwork
from training.routing.reinforcement import CONFIG, RoutingAgent, reinforce
from training.routing.rewards import UNGUARDED, Rewards
from training.routing.stage import train_router
from training.routing.supervised import cold_start, untrained, vectors_of

TWO_HOP = Route("payees", "accounts", "postings")
#: In folds that the router is not trained on.
LEDGERS = ("grad_student_flatshare", "nomad_four_currencies")

SHOPPING = """currency EUR

## entries
6 | Expenses:Groceries | Assets:Bank | 20 | Aldi; Lidl | Weekly shop
2024-06-08 | Expenses:Home | Assets:Bank | 429 | Lidl | Washing machine | @washer

## questions
e What did I spend at Lidl?
  spending | where {Lidl=payee = "Lidl"} | sum
e What did I spend on golf?
  spending | where {golf=-} | sum
"""


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return Job(load_encoder(), WEIGHTS, tmp_path_factory.mktemp("scratch"), 1, 0.02)


@pytest.fixture(scope="module")
def models(job):
    return job.models()


@pytest.fixture(scope="module")
def benches(models):
    return [Bench.of(CASES / f"{name}.txt", 0, models) for name in LEDGERS]


@pytest.fixture(scope="module")
def cases(benches):
    return [case for bench in benches for case in data.cases(bench)]


@pytest.fixture(scope="module")
def shopping(job, models):
    (path := job.scratch / "shopping.txt").write_text(SHOPPING)
    return Bench.of(path, 0, models)


@pytest.fixture(scope="module")
def shipped(models):
    return RouteNetwork.of(models.router)


def environment(cases, model):
    return RoutingEnv(cases, vectors_of(cases, model).numpy(), Rewards(), 0.01)


def test_the_environment_passes_gymnasiums_checks(cases):
    check_env(environment(cases, untrained(cases)), skip_render_check=True)


def test_the_environment_pays_for_the_true_route_and_punishes_an_illegal_one(shopping):
    at_lidl = data.cases(shopping)[:1]
    env = environment(at_lidl, untrained(at_lidl))
    assert env.reset(seed=1)[1]["question"] == "What did I spend at Lidl?"
    _, reward, ended, _, _ = env.step(np.array(choices_of(Route("payees", "postings"))))
    assert (reward, ended) == (pytest.approx(3 + 0.2 + 10 + 3), True)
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


def test_the_corpus_has_legal_routes_from_many_sources_and_some_need_a_via(cases):
    assert {case.route for case in cases} <= {*LEGAL_ROUTES}
    assert {case.route.source for case in cases} >= {"accounts", "payees", "tags", "transactions"}
    assert sum(bool(case.route.via) for case in cases) > 0.1 * len(cases)


def test_a_route_is_judged_by_the_rows_that_it_returns(shopping):
    at_lidl, absent = data.cases(shopping)
    assert at_lidl.outcome(Route("payees", "postings")) == "right"
    assert at_lidl.outcome(Route("payees", "transactions")) == "wrong"
    assert at_lidl.outcome(Route("commodities", "postings")) == "empty"
    assert at_lidl.outcome(Route("payees", "postings", "tags")) == "failed"
    assert absent.outcome(absent.route) == "right"


def test_a_phrase_is_linked_only_in_the_collections_that_it_is_routed_to(shopping):
    def sources(linker):
        links = linker.options("Lidl", Place("spending", "total"), retrieve=True)
        return {link.source for link in links if not link.is_nothing}

    assert sources(Linker(shopping.snapshot, is_unguided=True)) >= {"payees", "transactions"}
    for source in ("payees", "transactions"):
        assert sources(Linker(shopping.snapshot, source=source)) == {source}


def test_the_shipped_router_beats_always_starting_from_the_accounts(shipped, cases):
    routed = measure(routes_of(shipped, cases), cases)
    fixed = measure([routes.route_from("accounts", case.route.target) for case in cases], cases)
    assert routed["right rows"] > 75 > fixed["right rows"]


def test_a_model_that_knows_nothing_still_predicts_only_legal_routes(cases):
    chances = untrained(cases).model().routes(cases[0].observation)
    assert list(chances) == list(LEGAL_ROUTES)
    assert sum(chances.values()) == pytest.approx(1)


def test_the_cold_start_is_seeded_and_learns(benches, cases):
    worded = data.wordings(benches[0])
    one, again = (cold_start(worded, cases, Random(1), 80) for _ in range(2))
    assert all(map(torch.equal, one.parameters(), again.parameters()))
    assert measure(routes_of(one, cases), cases)["exact route"] > 75


def test_the_value_head_starts_from_what_the_supervised_policy_earns(models, cases):
    model = RouteNetwork.of(models.router)
    agent = RoutingAgent(model.policy)
    player = Player([environment(cases, model)], replace(CONFIG, steps=400))
    agent.start_value(player)
    rollout, _ = player.play(agent, torch.Generator())
    assert abs(rollout.advantages.mean()) < 0.1 < 0.5 < rollout.values.mean()


def test_ppo_raises_the_reward_and_leaves_its_start_alone(cases):
    torch.manual_seed(0)
    start = untrained(cases)
    before = routes_of(start, cases, masked=False)
    bold = replace(CONFIG, learning_rate=2e-3, kl_bound=0.03, updates=10, steps=8)
    _, curve = reinforce(start, cases, Rewards(), bold)
    assert curve[-1]["return"] > curve[0]["return"] + 0.5
    assert routes_of(start, cases, masked=False) == before


def test_the_stage_keeps_the_supervised_router_beside_the_one_after_ppo(job, benches, tmp_path):
    own = replace(job, out=tmp_path, scratch=tmp_path)
    own.on_benches = lambda work, _: [*map(work, benches)]
    assert {"right rows, SFT", "right rows, PPO"} <= train_router(own).keys()
    reinforced = RouteModel.load(tmp_path / "router.safetensors")
    supervised = RouteModel.load(tmp_path / "supervised/router.safetensors", like=reinforced)
    changed = {k for k, one in reinforced.weights.items() if (one != supervised.weights[k]).any()}
    assert {name.partition(".")[0] for name in changed} == {"policy"}
