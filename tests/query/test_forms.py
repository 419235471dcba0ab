"""A tree comes back unchanged from its text and from its JSON."""

import json
import random
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from random_trees import random_tree

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.json_form import from_json, to_json
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.text_form import to_text
from beancount_rag.query.text_parser import from_text, read_query

WHENS = ["2025", "2025-Q1", "2025-03-14", "FY2025", "today", "last 30 days", "2024..2025-03"]
WHENS += ["2025-02..", "..2024", "all time", "this month", "2025-W10"]
COLUMNS = sorted({name for source in SOURCES.values() for name in source.fields} | {"value"})


def one_of(literal):
    return st.sampled_from(get_args(literal))


def several(of, least=0):
    return st.lists(of, min_size=least, max_size=3).map(tuple)


texts = st.text(max_size=8) | st.sampled_from(["Expenses:Food", "GLD", "FY2025", "trip-1", "a b"])
numbers = st.decimals(-(10**6), 10**6, places=2) | st.decimals(0, 3000, places=0)
leaves = st.one_of(
    st.builds(tree.Column, st.sampled_from(COLUMNS)),
    st.builds(tree.Text, texts),
    st.builds(tree.Number, numbers, st.sampled_from([None, "%", "USD", "A.B"])),
    st.builds(tree.When, st.sampled_from(WHENS)),
    st.builds(tree.named, st.sampled_from(["account", "tag", "link"]), several(texts, 1)),
    st.builds(tree.Mentions, texts, one_of(tree.Strictness)),
    st.builds(tree.About, texts, st.booleans()),
    st.builds(tree.Cannot, texts),
)


def steps_of(inner):
    maybe, count = st.none() | inner, st.none() | st.integers(1, 5000)
    per = st.none() | one_of(tree.Interval)
    return st.one_of(
        st.builds(tree.Where, inner),
        st.builds(tree.Aggregate, one_of(tree.Measure), maybe, several(inner), per),
        st.builds(tree.Top, count, st.booleans(), st.integers(0, 9), maybe, maybe),
        st.builds(tree.Sort, maybe, st.booleans()),
        st.sampled_from([tree.Running(), tree.Change(), tree.Convert("EUR"), tree.Convert("cost")]),
        st.builds(tree.Get, inner),
        st.builds(tree.Check, st.sampled_from(["any", "all"]), maybe),
        st.builds(tree.FavaFilter, texts, texts),
    )


def branches(inner):
    sources, steps = st.sampled_from([*SOURCES]), steps_of(inner)
    return st.one_of(
        st.builds(tree.Query, sources, st.none() | inner, several(steps)),
        st.builds(tree.Query, inner, st.none(), several(steps, 1)),
        st.builds(tree.Comparison, one_of(tree.Operator), inner, inner),
        st.builds(tree.Arithmetic, st.sampled_from("+-*/"), inner, inner),
        st.builds(tree.Call, st.sampled_from(["share", "month", "meta"]), several(inner)),
        st.builds(tree.OneOf, several(inner)),
        *(st.builds(kind, several(inner, 2)) for kind in (tree.And, tree.Or, tree.Sides)),
        *(st.builds(kind, inner) for kind in (tree.Not, tree.Has, tree.With)),
    )


def assert_round_trips(query):
    assert from_text(to_text(query)) == query, to_text(query)
    assert from_json(to_json(query)) == query
    assert read_query(json.dumps(to_json(query))) == query


@settings(max_examples=600)
@given(st.recursive(leaves, branches, max_leaves=10))
def test_any_tree_round_trips(query):
    assert_round_trips(query)


@pytest.mark.parametrize("seed", range(3))
def test_a_lifelike_tree_round_trips(seed):
    rng = random.Random(seed)
    for _ in range(200):
        assert_round_trips(random_tree(rng))


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_text_is_a_tree_or_an_error_that_points(seed):
    rng = random.Random(seed)
    for _ in range(300):
        words = to_text(random_tree(rng)).split()
        words.insert(rng.randrange(len(words)), words.pop(rng.randrange(len(words))))
        try:
            outcome = from_text(" ".join(words))
        except QueryError as error:
            outcome = str(error)
        if isinstance(outcome, str):
            assert outcome.startswith("At ")
        else:
            assert_round_trips(outcome)
