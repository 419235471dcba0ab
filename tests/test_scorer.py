"""A scorer's weights name their features."""

import numpy as np
import pytest
import torch

from beancount_rag.errors import ModelError
from beancount_rag.models.loading import SCORERS, WEIGHTS
from beancount_rag.models.scorer import Scorer
from router.arrays import write_weights
from training.scorer_network import ScorerNetwork


@pytest.fixture
def scorer(tmp_path):
    ScorerNetwork(["size", "age"], 2).scorer().save(tmp_path / "scorer")
    return Scorer.load(tmp_path / "scorer")


def test_features_are_taken_by_name(scorer):
    chance = scorer.yes({"size": 1, "age": 5})
    assert chance == scorer.yes({"age": 5, "size": 1})
    assert chance != scorer.yes({"age": 1, "size": 5})


def test_other_features_are_refused(scorer):
    with pytest.raises(ModelError, match=r"missing: \['age'\], not trained on: \['days'\]"):
        scorer.yes({"size": 1, "days": 5})


def test_weights_without_names_are_refused(scorer, tmp_path):
    write_weights(scorer.weights, tmp_path / "nameless")
    with pytest.raises(ModelError, match="names 0 of its 2 features"):
        Scorer.load(tmp_path / "nameless")


@pytest.mark.parametrize("name", [*SCORERS, "category"])
def test_the_shipped_weights_name_each_feature_once(name):
    shipped = Scorer.load(WEIGHTS / f"{name}.safetensors")
    assert len(set(shipped.names)) == len(shipped.weights["mean"])


@pytest.mark.parametrize("name", [*SCORERS, "category"])
def test_a_scorer_gives_the_logits_of_the_network_that_was_trained(name):
    shipped = Scorer.load(WEIGHTS / f"{name}.safetensors")
    network = ScorerNetwork(shipped.names, shipped.weights["bias"].shape[1]).requires_grad_(False)
    network.load_state_dict({key: torch.tensor(one) for key, one in shipped.weights.items()})
    rows = np.random.default_rng(0).normal(0, 3, (50, len(shipped.names))).astype(np.float32)
    expected = network(torch.from_numpy(rows)).mean(1) / network.temperature
    np.testing.assert_allclose(shipped.logits(rows), expected.numpy(), atol=1e-4)
    assert shipped.probabilities(rows[:0]).shape == (0, expected.shape[1])
