"""The router that runs on NumPy is the one that was trained on torch."""

import numpy as np
import pytest

from beancount_rag.models.loading import WEIGHTS
from router.model import BUCKETS, Observation, RouteModel
from router.schema import COLLECTIONS
from training.routing.network import RouteNetwork


@pytest.fixture(scope="module")
def shipped():
    return RouteModel.load(WEIGHTS / "router.safetensors")


@pytest.mark.parametrize("grams", [0, 1, 40])
def test_it_gives_the_networks_probabilities(shipped, grams):
    random = np.random.default_rng(grams)
    seen = Observation(
        random.integers(BUCKETS, size=grams).tolist(),
        random.dirichlet(np.ones(len(COLLECTIONS))).astype(np.float32),
        *({name: random.random() for name in names} for names in shipped.names),
    )
    network = RouteNetwork.of(shipped)
    expected = network.policy.legal(network.vectors([seen]))[0].tolist()
    assert [*shipped.routes(seen).values()] == pytest.approx(expected, rel=1e-3, abs=1e-9)


def test_weights_come_back_from_the_network_and_from_a_file_unchanged(shipped, tmp_path):
    RouteNetwork.of(shipped).model().save(tmp_path / "router.safetensors")
    again = RouteModel.load(tmp_path / "router.safetensors", like=shipped)
    np.testing.assert_equal(again.weights, shipped.weights)
