"""The mirror, the entries and beanquery select the same postings for the mirror's own queries."""

import random
from collections import Counter
from dataclasses import replace
from decimal import localcontext

import beanquery
import pytest
from ledgers import answer, context_of, having, usd
from random_ledgers import random_ledger, random_query

from beancount_rag.query.mirror.bql import journal, where_clause
from beancount_rag.query.mirror.duck import Mirror
from beancount_rag.query.mirror.recompute import cells_of, matching_legs
from beancount_rag.query.run import run
from beancount_rag.query.text_parser import from_text
from beancount_rag.text.money import EXACT
from router.paths import LEGAL_ROUTES, IllegalRouteError, Route, route_between
from router.query import Condition, Pooling, Query, pooled
from router.schema import JOINS
from router.sql import to_sql


@pytest.mark.parametrize("seed", range(8))
def test_the_mirror_and_the_recomputation_agree(seed, books_from):
    rng = random.Random(seed)
    books = books_from(random_ledger(rng))
    mirror, matched = Mirror(books), 0
    for _ in range(100):
        query = random_query(rng, books)
        daily = cells_of(query, books)
        query = replace(query, pooling=rng.choice([None, Pooling("USD"), Pooling("EUR", True)]))
        with localcontext(EXACT):
            assert sorted(cells_of(query, books)) == sorted(pooled(daily, query.pooling))
        legs = matching_legs(query, books)
        assert sorted(mirror.cells(query)) == sorted(cells_of(query, books)), query
        assert [leg.id for leg in legs] == sorted({leg.id for leg in legs})
        matched += bool(legs)
    assert matched > 30


@pytest.mark.parametrize("seed", range(3))
def test_bql_selects_the_same_postings(seed, books_from):
    rng = random.Random(seed)
    books = books_from(random_ledger(rng))
    connection = beanquery.connect(
        "beancount:", entries=books.entries, errors=[], options=books.options
    )
    matched = 0
    for _ in range(40):
        query = random_query(rng, books)
        if (where := where_clause(query, books)) is None:
            continue
        with localcontext(EXACT):
            rows = connection.execute(journal(where)).fetchall()
            legs = matching_legs(query, books)
        theirs = Counter((day, account, held.units) for day, _, _, account, held in rows)
        assert theirs == Counter((leg.date, leg.account, leg.posting.units) for leg in legs), where
        matched += bool(rows)
    assert matched > 8


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE postings SET number = number + 0.01 WHERE id = 0",
        "UPDATE postings SET date = DATE '2024-03-01' WHERE id = 0",
        "DELETE FROM postings WHERE id = 0",
        "UPDATE postings SET account_id = 1",
    ],
)
@pytest.mark.parametrize("measure", ["sum", "sum by transaction", "sum by day", "median"])
def test_a_corrupted_mirror_is_noticed(books, damage, measure):
    """
    2024-01-05 * "Lunch"
      Expenses:Food  12.00 USD
      Assets:Bank
    """
    mirror = Mirror(books)
    mirror._connection.execute(damage)
    assert not run(from_text(f"spending | {measure}"), context_of(books, mirror=mirror)).log.agreed


def test_bql_declines_what_it_cannot_say(books):
    """
    2024-01-05 * "Two alike"
      Expenses:Food  5.00 USD
      Expenses:Food  5.00 USD
      Assets:Bank
    """
    for source, key in ("postings", 0), ("payees", "both ' and \""):
        assert where_clause(Query((having(source, key),)), books) is None


def test_a_price_too_large_for_the_mirror_stops_nothing(books):
    """
    2024-01-01 price GLD 100000000000000000000000 ZWL
    2024-01-05 * "Lunch"
      Expenses:Food  12.00 USD
      Assets:Bank
    """
    assert answer(books, "spending | sum").amounts == usd(12)


def test_routes_follow_the_schemas_joins():
    for source, target, via in LEGAL_ROUTES:
        hops = [(source, via), (via, target)] if via else [(source, target)]
        assert source == target or all(hop in JOINS for hop in hops)
    assert route_between("payees", "accounts") == Route("payees", "accounts", "postings")
    assert route_between("events", "postings") is None
    with pytest.raises(IllegalRouteError, match="postings to events"):
        to_sql(Query((Condition("events", frozenset(["location"])),)))
