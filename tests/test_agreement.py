"""The mirror, the recomputation and beanquery give the same sums for any query on any ledger."""

import random
from collections import defaultdict
from dataclasses import replace
from datetime import date
from decimal import Decimal, localcontext

import beanquery
import pytest
from beancount_rag.execution.execute import execute
from beancount_rag.planning.plan import (
    HELD,
    TIME_GROUPS,
    Aggregate,
    Bind,
    Compare,
    Pick,
    Rank,
    Report,
    Select,
)

from beancount_rag.ledger.books import KEYS
from beancount_rag.query.context import Run
from beancount_rag.query.mirror.bql import GROUPS, to_bql
from beancount_rag.query.mirror.duck import Mirror
from beancount_rag.query.mirror.recompute import cells_of, matching_legs
from beancount_rag.text.money import EXACT
from beancount_rag.text.periods import Period, label, period_of
from router.paths import LEGAL_ROUTES, IllegalRouteError, Route, route_between
from router.query import Bounds, Condition, Pooling, Query, pooled
from router.schema import JOINS
from router.sql import to_sql

TODAY = date(2025, 6, 15)
DAYS = [date(2023, 12, 31), date(2024, 1, 1), date(2024, 2, 29), date(2025, 6, 2), date.max]
ACCOUNTS = [
    "Assets:Bank",
    "Assets:Bank:Savings",
    "Expenses:Food",
    "Expenses:FOOD",
    "Expenses:Food-Truck",
    "Expenses:Food:Café",
    "Expenses:Foods:Tea",
    "Income:Job",
    "Liabilities:Card",
]
PAYEES = [
    "",
    "Joe's",
    "joe's",
    'The \\"Inn\\"',
    "A.* (B) [c]",
    "50% \\\\ $1; --",
    "全家",
    '\\"d\'or\\"',
]
NUMBERS = ["10", "10.00", "-10", "2.50", "-7.25", "0", "1000", "0.000000000000000001"]
NUMBERS += ["123456789.123456789012345678"]
LIMITS = ["0", "10", "2.5", "20", "1E+3", "1E-18", "1E-25", "1E+40", NUMBERS[-1]]
METADATA = ['project: "a: b"', 'project: "it\'s"', 'project: ""', "seats: 2", "paid: TRUE"]
METADATA += ["due: 2024-05-01", "fee: 1.50 USD"]
SPLITS = [None, "account", "payee", "entry", "tag", "commodity", *TIME_GROUPS]
SUBJECTS = "price unpaid field notes documents events recurring repriced due budget budget-check"


def random_transaction(rng):
    marks = rng.sample(["#trip", "#trip-2", "#Trip", "^inv.1", "^inv-1"], rng.randint(0, 2))
    payee = rng.choice([*(f'"{name}"' for name in PAYEES), ""])
    lines = [f'{rng.choice(DAYS)} * {payee} "note" {" ".join(marks)}']
    lines += [f"  {line}" for line in rng.sample(METADATA, rng.randint(0, 1))]
    for _ in range(rng.randint(1, 3)):
        amount = f"{rng.choice(NUMBERS)} {rng.choice(['USD', 'USD', 'EUR'])}"
        posting = f"  {rng.choice(ACCOUNTS)}  {rng.choice([amount] * 5 + ['2 GLD {5.00 USD}'])}"
        for _ in range(rng.choice([1, 1, 1, 2])):
            lines += [posting, *(f"    {m}" for m in rng.sample(METADATA, rng.randint(0, 1)))]
    return "\n".join([*lines, "  Equity:Rest\n"])


def random_ledger(rng):
    transactions = [random_transaction(rng) for _ in range(25)]
    twins = rng.sample(transactions, 4)
    preamble = """
option "operating_currency" "USD"
2020-01-01 custom "fava-option" "fiscal-year-end" "03-31"
2024-01-01 custom "budget" Expenses:Food "monthly" 100 USD
2024-01-01 price USD 0.9 EUR
2024-02-01 price GLD 7 EUR
2023-01-01 pad Assets:Padded Equity:Rest
2023-01-02 balance Assets:Padded 5 USD
"""
    return "\n".join([preamble, *transactions, *twins])


def random_condition(rng, books):
    source = rng.choice(list(KEYS))
    known = sorted({key for leg in books.legs for key in KEYS[source](leg)})
    keys = rng.sample(known, min(len(known), rng.choice([0, 1, 2, 2, 4, 12])))
    return Condition(source, frozenset(keys), rng.random() < 0.3, rng.random() < 0.3, "words")


def random_bounds(rng):
    low, high = sorted(Decimal(rng.choice(LIMITS)) for _ in range(2))
    opens = rng.random() < 0.5, rng.random() < 0.5
    choices = [Bounds(low, None, *opens), Bounds(None, high, *opens), Bounds(low, high, *opens)]
    return rng.choice([*choices, Bounds(low, low), Bounds()])


def random_select(rng, books):
    some = rng.sample(books.accounts, rng.randint(1, 8))
    first, last = sorted(rng.choices(DAYS, k=2))
    return Select(
        rng.choice([frozenset(some), books.with_children(some), frozenset(books.accounts)]),
        tuple(random_condition(rng, books) for _ in range(rng.choice([0, 1, 1, 2]))),
        Period(rng.choice([None, None, first]), rng.choice([None, None, last])),
        random_bounds(rng) if rng.random() < 0.4 else None,
        rng.choice([0, 0, 1, -1]),
        rng.choice([1, -1]),
    )


def summed(parts):
    sums = defaultdict(Decimal)
    for key, currency, number in parts:
        sums[key, currency] += number
    return {key: number for key, number in sums.items() if number}


BQL_KEYS = {
    "account": lambda leg: (leg.account,),
    "payee": lambda leg: (leg.transaction.payee,),
    "commodity": lambda leg: (leg.currency,),
    "entry": lambda leg: (leg.date, leg.transaction.payee, leg.transaction.narration),
    "day": lambda leg: (leg.date,),
    "week": lambda leg: (period_of(leg.date, "week").first,),
    "month": lambda leg: (leg.date.year, leg.date.month),
    "quarter": lambda leg: (label(leg.date, "quarter"),),
    "year": lambda leg: (leg.date.year,),
}


@pytest.mark.parametrize("seed", range(8))
def test_the_mirror_and_the_recomputation_agree(seed, books_from):
    rng = random.Random(seed)
    books = books_from(random_ledger(rng))
    mirror, matched = Mirror(books), 0
    for _ in range(100):
        query = random_select(rng, books).query(rng.choice([None, *KEYS]))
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
def test_the_displayed_bql_gives_the_same_sums(seed, books_from):
    rng = random.Random(seed)
    books = books_from(random_ledger(rng))
    connection = beanquery.connect(
        "beancount:", entries=books.entries, errors=[], options=books.options
    )
    matched = 0
    for _ in range(40):
        query, group = random_select(rng, books).query(), rng.choice(list(GROUPS))
        bql = to_bql(query, group, books)
        if bql is None:
            continue
        with localcontext(EXACT):
            rows = connection.execute(bql).fetchall()
            theirs = summed(
                (tuple(row[:-1][:3]), position.units.currency, position.units.number)
                for row in rows
                for position in row[-1]
            )
            legs = matching_legs(query, books)
            ours = summed((BQL_KEYS[group](leg), leg.currency, leg.number) for leg in legs)
        assert theirs == ours, bql
        matched += bool(ours)
    assert matched > 8


def random_plan(rng, books):
    select, other = random_select(rng, books), random_select(rng, books)
    measure = rng.choice(["sum", "count", *HELD])
    ranked = Rank(Aggregate(select, measure, rng.choice(SPLITS[1:])), rng.random() < 0.5)
    plain = Aggregate(select, measure, rng.choice(SPLITS))
    picked = Pick(other, rng.choice(["first", "last", "largest", "exists", "find"]))
    how = rng.choice(["difference", "more", "less", "share", "why"])
    report = Report(select, rng.choice(SUBJECTS.split()))
    if report.subject.startswith("budget"):
        report = Report(Select(select.accounts, select.conditions), report.subject)
    return rng.choice(
        [
            plain,
            ranked,
            picked,
            report,
            Aggregate(select, "average", rng.choice([None, "day", "week", "year", "payee"])),
            Compare(Aggregate(select, measure), Aggregate(other, measure), how),
            Bind(picked, rng.choice(["tag", "payee", "month", "after", "before"]), plain),
        ]
    )


@pytest.mark.parametrize("seed", range(4))
def test_every_plan_gets_a_sentence_and_checked_figures(seed, books_from):
    rng = random.Random(seed)
    books = books_from(random_ledger(rng))
    mirror = Mirror(books)
    for _ in range(150):
        plan = random_plan(rng, books)
        run = Run(books, mirror, TODAY, rng.choice([None, None, "units", "at_cost", "EUR"]))
        result = execute(plan, run)[1]
        assert run.agreed, plan
        assert result.text.endswith("."), plan
        assert not any(flaw in result.text for flaw in ("  ", " .", "None")), result.text


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE postings SET number = number + 0.01 WHERE id = 0",
        "UPDATE postings SET date = DATE '2024-03-01' WHERE id = 0",
        "DELETE FROM postings WHERE id = 0",
        "UPDATE postings SET account_id = 1",
    ],
)
@pytest.mark.parametrize("group", [None, "entry", "day"])
def test_a_corrupted_mirror_is_noticed(books, damage, group):
    """
    2024-01-05 * "Lunch"
      Expenses:Food  12.00 USD
      Assets:Bank
    """
    mirror = Mirror(books)
    mirror._database.execute(damage)
    run = Run(books, mirror, TODAY)
    execute(Aggregate(Select(books.under("expenses")), "sum", group), run)
    assert not run.agreed


def test_bql_declines_what_it_cannot_say(books):
    """
    2024-01-05 * "Two alike"
      Expenses:Food  5.00 USD
      Expenses:Food  5.00 USD
      Assets:Bank
    """
    for source, key in ("postings", 0), ("payees", "both ' and \""):
        assert to_bql(Query((Condition(source, frozenset([key])),)), None, books) is None


def test_a_price_too_large_for_the_mirror_stops_nothing(books):
    """
    2024-01-01 price GLD 100000000000000000000000 ZWL
    2024-01-05 * "Lunch"
      Expenses:Food  12.00 USD
      Assets:Bank
    """
    assert Mirror(books).cells(Select(books.under("expenses")).query())[0].number == 12


def test_routes_follow_the_schemas_joins():
    for source, target, via in LEGAL_ROUTES:
        hops = [(source, via), (via, target)] if via else [(source, target)]
        assert source == target or all(hop in JOINS for hop in hops)
    assert route_between("payees", "accounts") == Route("payees", "accounts", "postings")
    assert route_between("events", "postings") is None
    with pytest.raises(IllegalRouteError, match="postings to events"):
        to_sql(Query((Condition("events", frozenset(["location"])),)))
