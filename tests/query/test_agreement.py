"""Random trees give the same figures on DuckDB, on MongoDB, from the entries and in beanquery."""

import random
from collections import defaultdict
from decimal import Decimal, localcontext

import beanquery
import pytest
from ledgers import answer
from random_ledgers import TODAY, random_ledger
from random_trees import KEYS, PERIODS, PLAIN, random_condition, random_tree, selection

from beancount_rag.errors import QueryError
from beancount_rag.ledger.closing import closing_transactions
from beancount_rag.query.mirror.mongo import MongoMirror
from beancount_rag.query.sentence import to_sentence
from beancount_rag.query.shown_bql import SKIPS_PERIODS, shown_bql
from beancount_rag.query.text_form import to_text
from beancount_rag.query.text_parser import from_text
from beancount_rag.text.money import EXACT


@pytest.fixture(params=range(4))
def rng(request):
    return random.Random(request.param)


@pytest.fixture
def ledger(rng, books_from):
    return books_from(random_ledger(rng))


def in_cents(amounts):
    rounded = {unit: round(number, 2) for unit, number in (amounts or {}).items()}
    return sorted((unit, number) for unit, number in rounded.items() if number)


def figures(result):
    headline = result.amounts, result.count, result.percent, result.date, result.yes, result.name
    return result.text, headline, result.rows


def test_any_tree_gets_the_same_figures_on_both_stores_or_an_error(rng, ledger, mongo_uri):
    mongo, checked = MongoMirror(ledger, mongo_uri), 0
    for _ in range(150):
        query = random_tree(rng)
        assert to_sentence(query)
        try:
            # `answer` asserts that the store's sums are those of the entries.
            result = answer(ledger, query, TODAY)
        except QueryError:
            continue
        assert figures(answer(ledger, query, TODAY, mirror=mongo)) == figures(result)
        assert result.text.endswith("."), to_text(query)
        assert not any(flaw in result.text for flaw in ("  ", " .", "None")), result.text
        checked += bool(result.log.asked)
    assert checked > 40


def by_hand(books, source, period, meets):
    """The units of each account, from a walk over the entries."""
    (roots, sign, is_one_side), (first, last) = PLAIN[source], PERIODS[period]
    closing = closing_transactions(books) if source in ("spending", "income", "profit") else ()
    sums = defaultdict(lambda: defaultdict(Decimal))
    for place, entry in enumerate(books.transactions):
        has_begun = source in ("balances", "debts") or entry.date >= first
        if place in closing or not has_begun or entry.date > min(last, TODAY):
            continue
        for posting in entry.postings:
            number = sign * posting.units.number
            is_chosen = posting.account.startswith(roots) and (number > 0 or not is_one_side)
            if is_chosen and meets(entry, posting):
                sums[posting.account][posting.units.currency] += number
    return {account: in_cents(own) for account, own in sums.items() if in_cents(own)}


def test_a_sum_is_that_of_a_walk_over_the_entries(rng, ledger):
    matched = 0
    for _ in range(150):
        source, period = rng.choice([*PLAIN]), rng.choice([*PERIODS])
        condition, meets = random_condition(rng)
        text = f"{selection(source, period, condition)} | sum units by account"
        rows = answer(ledger, text, TODAY).rows
        with localcontext(EXACT):
            expected = by_hand(ledger, source, period, meets)
        assert {r.label: in_cents(r.amounts) for r in rows if in_cents(r.amounts)} == expected, text
        matched += bool(expected)
    assert matched > 40


def test_beanquery_gives_the_answers_figures_unless_it_is_said_to_differ(rng, ledger):
    connection = beanquery.connect(
        "beancount:", entries=ledger.entries, errors=[], options=ledger.options
    )
    same = 0
    for _ in range(40):
        chosen = selection(
            rng.choice([*PLAIN]), rng.choice([*PERIODS]), random_condition(rng, 1)[0]
        )
        keys = ", ".join(rng.sample(KEYS, rng.choice([0, 1, 1, 2])))
        measure = rng.choice(["sum", "sum units", "sum units"]) + f" by {keys}" * bool(keys)
        query = from_text(f"{chosen} | {measure}{rng.choice(['', '', ' | in units', ' | in EUR'])}")
        result = answer(ledger, query, TODAY)
        bql, differs = shown_bql(query, result)
        if bql is None:
            continue
        with localcontext(EXACT):
            held = [row[-1] for row in connection.execute(bql).fetchall()]
        theirs = [in_cents({p.units.currency: p.units.number for p in own}) for own in held]
        ours = [in_cents(row.amounts) for row in result.rows] or [in_cents(result.amounts)]
        if differs is None:
            assert sorted(filter(None, theirs)) == sorted(filter(None, ours)), to_text(query)
            same += any(ours)
        elif differs == SKIPS_PERIODS:
            assert all(own in ours for own in theirs if own), to_text(query)
    assert same > 3
