"""A scorer's weights name their features."""

import pytest

from beancount_rag.errors import ModelError
from beancount_rag.models import tower
from beancount_rag.models.loading import SCORERS, WEIGHTS
from beancount_rag.models.scorer import Scorer


@pytest.fixture
def scorer(tmp_path):
    Scorer(["size", "age"], 2).save(tmp_path / "scorer")
    return Scorer.load(tmp_path / "scorer")


def test_features_are_taken_by_name(scorer):
    chance = scorer.yes({"size": 1, "age": 5})
    assert chance == scorer.yes({"age": 5, "size": 1})
    assert chance != scorer.yes({"age": 1, "size": 5})


def test_other_features_are_refused(scorer):
    with pytest.raises(ModelError, match=r"missing: \['age'\], not trained on: \['days'\]"):
        scorer.yes({"size": 1, "days": 5})


def test_weights_without_names_are_refused(scorer, tmp_path):
    tower.save(scorer, tmp_path / "nameless")
    with pytest.raises(ModelError, match="names 0 of its 2 features"):
        Scorer.load(tmp_path / "nameless")


@pytest.mark.parametrize("name", [*SCORERS, "category"])
def test_the_shipped_weights_name_each_feature_once(name):
    shipped = Scorer.load(WEIGHTS / f"{name}.safetensors")
    assert len(set(shipped.names)) == len(shipped.mean)
