"""Purchases, sales and lots, and the prices at which flows and holdings are valued."""

from datetime import date

import pytest
from ledgers import USD, answer, paid, usd


@pytest.fixture(scope="module")
def portfolio(books_from):
    return books_from("""
        option "operating_currency" "USD"
        option "booking_method" "FIFO"
        2020-01-01 price OAK 1 USD
        2023-03-01 * "Buy"
          Assets:Broker  10 OAK {100 USD}
          Assets:Bank
        2024-02-15 * "Buy"
          Assets:Broker  10 OAK {160 USD}
          Assets:Bank
        2024-03-02 * "Sell"
          Assets:Broker  -14 OAK {} @ 150 USD
          Assets:Bank  2100 USD
          Income:Gains
        2024-04-01 * "Buy"
          Assets:Broker  5 ELM {40 USD}
          Assets:Bank
        2024-08-01 * "Two for one"
          Assets:Broker  -5 ELM {40 USD}
          Assets:Broker  10 ELM {20 USD, 2024-04-01}
        2025-04-01 * "Sell without a price"
          Assets:Broker  -4 ELM {}
          Assets:Bank  100 USD
          Income:Gains
    """)


@pytest.mark.parametrize(
    ("query", "amounts"),
    [
        ("buys | where commodity = OAK | sum", usd(2600)),
        ("buys | where commodity = OAK | sum units", {"OAK": 20}),
        ("sales in 2024 | sum", usd(2100)),
        ("sales in 2024 | sum cost", usd(1640)),
        ("sales in 2024 | sum gain", usd(460)),
        ("sales | where long_term | sum gain", usd(500)),
        ("sales in 2024 | where not long_term | sum gain", usd(-40)),
        ("sales in 2025 | sum", usd(100)),
        ("sales in 2025 | sum gain", usd(20)),
        ("lots | where commodity = OAK | sum cost", usd(960)),
        ("lots | where commodity = OAK | sum gain", usd(-60)),
        ("lots on 2024-03-01 | sum units", {"OAK": 20}),
    ],
)
def test_lots_have_proceeds_cost_and_gain(portfolio, query, amounts):
    assert answer(portfolio, query).amounts == amounts


def test_a_lot_is_long_term_after_more_than_a_year(portfolio):
    assert [row.count for row in answer(portfolio, "sales | get days_held").rows] == [367, 16, 365]
    assert answer(portfolio, "sales in 2025 | any long_term").yes is False
    assert answer(portfolio, "lots | min acquired").date == date(2024, 2, 15)


def test_a_lots_own_purchase_is_no_repurchase(portfolio):
    days = answer(portfolio, "sales in 2024 | get days_from_purchase")
    assert [row.count for row in days.rows] == [16, 367]
    assert answer(portfolio, "sales in 2025 | any days_from_purchase <= 400").yes is False


def test_prices_for_one_unit_have_no_total(portfolio):
    result = answer(portfolio, "buys | where commodity = OAK | get price")
    assert ([row.amounts for row in result.rows], result.amounts) == ([usd(100), usd(160)], None)


def test_a_split_is_no_trade(portfolio):
    elm = "where commodity = ELM"
    assert answer(portfolio, f"buys | {elm} | sum").amounts == usd(200)
    assert answer(portfolio, f"buys | {elm} | last").date == date(2024, 4, 1)
    assert answer(portfolio, f"sales in 2024 | {elm} | any").yes is False
    assert answer(portfolio, f"inflows | {elm} | sum").amounts == usd(200)
    assert answer(portfolio, f"balances on 2024-12-31 | {elm} | sum").amounts == usd(200)


def test_a_holding_is_valued_at_its_latest_trade_and_an_old_price_has_its_age(portfolio):
    result = answer(portfolio, "balances | where commodity = OAK | sum")
    assert result.amounts == usd(900)
    age = "The price of OAK is an old one, of 2024-03-02, 465 days before 2025-06-10."
    assert age in result.log.notes
    fresh = answer(portfolio, "balances on 2024-03-10 | where commodity = OAK | sum")
    assert not any("old" in note for note in fresh.log.notes)


@pytest.mark.parametrize("amount", ["100 EUR @@ 110 USD", "100 EUR @ 1.1 USD", "100 EUR {1.1 USD}"])
def test_a_flow_is_valued_at_its_own_cost_or_price(books_from, amount):
    books = books_from(
        f"{USD}2020-01-01 price EUR 2 USD\n"
        + paid("2025-01-10", "Expenses:Travel", amount)
        + paid("2025-01-11", "Expenses:Food", 140)
    )
    assert answer(books, "spending | sum").amounts == usd(250)
    assert answer(books, "spending | sum by account | top").name == "Expenses:Food"
    assert answer(books, "share(spending | where Expenses:Travel, spending)").percent == 44


@pytest.mark.parametrize(("fresh", "stale"), [("AUD", "EUR"), ("EUR", "AUD")])
def test_the_freshest_way_through_a_third_currency_wins(books_from, fresh, stale):
    books = books_from(
        f"{USD}2019-01-01 price CHF 5 {stale}\n2025-06-09 price {stale} 3 USD\n"
        f"2025-06-01 price CHF 2 {fresh}\n2025-06-01 price {fresh} 0.75 USD\n"
        + paid("2025-01-01", "Assets:Swiss", "100 CHF", source="Equity:Opening")
    )
    assert answer(books, "balances | sum | in USD").amounts == usd(150)
