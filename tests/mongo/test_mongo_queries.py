"""MongoDB and the embedded store give the same cells, over every legal path."""

import random
from dataclasses import replace
from decimal import Decimal
from itertools import product

import pytest
from bson import json_util
from ledgers import having, paid
from random_ledgers import random_condition, random_ledger, random_query

from beancount_rag.errors import MirrorError
from beancount_rag.ledger.books import KEYS
from beancount_rag.query.mirror.duck import Mirror
from beancount_rag.query.mirror.mongo import MongoMirror
from beancount_rag.query.shown_mql import pipeline_of
from router.mql import Layout, to_mql
from router.paths import IllegalRouteError
from router.query import Bounds, Query
from router.schema import JOINS, Join


def exactly(cells):
    return sorted((*cell[:3], str(cell.number)) for cell in cells)


@pytest.mark.parametrize("seed", range(4))
def test_any_query_gets_the_same_cells(seed, books_from, mongo_uri):
    rng = random.Random(seed)
    books = books_from(random_ledger(rng))
    embedded, mongo, matched = Mirror(books), MongoMirror(books, mongo_uri), 0
    for _ in range(100):
        query = random_query(rng, books)
        cells = exactly(mongo.cells(query))
        assert cells == exactly(embedded.cells(query)), query
        matched += bool(cells)
    assert matched > 25


@pytest.mark.parametrize("source", KEYS)
def test_every_kind_of_condition_meets_every_grouping(source, books_from, mongo_uri):
    rng = random.Random(0)
    books = books_from(random_ledger(rng))
    embedded, mongo = Mirror(books), MongoMirror(books, mongo_uri)
    known, matched = sorted(books.index(source).having), 0
    for group, negated, counterpart in product([None, *KEYS], [False, True], [False, True]):
        keys = rng.sample(known, len(known) // 2)
        conditions = [having(source, *keys, negated=negated, counterpart=counterpart)]
        conditions += [random_condition(rng, books)] * (rng.random() < 0.3)
        query = Query(tuple(conditions), group=group)
        cells = exactly(mongo.cells(query))
        assert cells == exactly(embedded.cells(query)), query
        matched += bool(cells)
    assert matched > 18


def test_the_shown_pipeline_runs_as_it_stands_and_joins_only_what_the_schema_does(
    books_from, mongo_uri
):
    rng = random.Random(9)
    books = books_from(random_ledger(rng))
    mongo, joined = MongoMirror(books, mongo_uri), set()
    for _ in range(80):
        query = random_query(rng, books)
        collection, stages = pipeline_of(query, books, mongo.documents.ids)
        pipeline = json_util.loads(json_util.dumps(stages))
        rows = mongo.place.database[collection].aggregate(pipeline)
        assert exactly(mongo._cell(r, query.group) for r in rows) == exactly(mongo.cells(query))

        here, grouped_by = collection.rpartition(".")[2], {}
        for stage in stages:
            if key := stage.get("$group", {}).get("_id"):
                grouped_by = {"_id": key} if isinstance(key, str) else {"_id.key": key.get("key")}
            if lookup := stage.get("$lookup"):
                there, local = lookup["from"].rpartition(".")[2], lookup["localField"]
                local = grouped_by.get(local, local).removeprefix("$")
                assert JOINS[here, there] == Join(local, lookup["foreignField"])
                joined.add((here, there))
                here = "postings"
    assert len(joined) == 6


def test_filters_and_groups_come_before_a_join():
    query = Query((having("accounts", "Expenses:Food"),), bounds=Bounds(), group="tags")
    names = [next(iter(stage)) for stage in to_mql(query, Layout()).stages]
    assert names[:3] == ["$match", "$group", "$lookup"]


def test_a_join_that_the_schema_lacks_cannot_be_written():
    for query in Query((having("events", "location"),)), Query((), group="notes"):
        with pytest.raises(IllegalRouteError):
            to_mql(query, Layout())


def test_names_are_never_operators_fields_or_patterns(books_from, mongo_uri):
    names = ["$payee_id", "$$ROOT", ".*", "/./", "{$ne: null}", "a.b", "Shop"]
    entries = [paid("2024-01-05", "Expenses:Food", n, name) for n, name in enumerate(names, 1)]
    mongo = MongoMirror(books_from("".join(entries)), mongo_uri)
    for (number, name), counterpart in product(enumerate(names, 1), [False, True]):
        conditions = having("payees", name, counterpart=counterpart)
        cells = mongo.cells(Query((conditions,), direction=1, group="payees"))
        assert [(cell.key, cell.number) for cell in cells] == [(name, number)]
    for source in "accounts", "commodities", "tags", "metadata":
        for counterpart in False, True:
            condition = having(source, "$account_id", "$name", ".*", counterpart=counterpart)
            assert mongo.cells(Query((condition,))) == []


def test_a_limit_longer_than_decimal128_lets_the_same_numbers_through(books_from, mongo_uri):
    mongo = MongoMirror(books_from(paid("2024-01-05", "Expenses:Food", "10")), mongo_uri)
    food, above = Query((having("accounts", "Expenses:Food"),)), Decimal(f"10.{'0' * 40}1")
    assert not mongo.cells(replace(food, bounds=Bounds(above)))
    assert mongo.cells(replace(food, bounds=Bounds(None, above, high_open=True)))


def test_sums_that_mongodb_would_round_are_refused(books_from, mongo_uri):
    large = paid("2024-01-05", "Expenses:Food", "100000000000000000 SHIB")
    small = paid("2024-01-05", "Expenses:Food", "0.000000000000000001 SHIB")
    with pytest.raises(MirrorError, match="SHIB postings of 2024-01-05 need more than the 34"):
        MongoMirror(books_from(large + small), mongo_uri)
    books = books_from(large + small.replace("01-05", "01-06"))
    query = Query((), direction=1)
    assert exactly(MongoMirror(books, mongo_uri).cells(query)) == exactly(
        Mirror(books).cells(query)
    )
