"""The empty page's lines about the books, the question box's completion, and both sides charted."""

import pytest
from browsing import ask, region, sentence
from page_ledger import MARKUP
from playwright.sync_api import expect

from fava_ext.completion import completions
from fava_ext.incognito import Mask


def test_the_lines_open_to_their_queries_and_names_are_completed(page, home):
    page.goto(home.url())
    books = region(page, "These books")
    expect(books).to_contain_text("December 2024, the last month booked")
    expect(books.get_by_role("link", name="Nothing is in the queue")).to_be_visible()

    box, options = page.get_by_role("combobox", name="Question"), page.get_by_role("listbox")
    box.press_sequentially("spent at onerr")
    expect(options).to_contain_text(MARKUP)
    box.press("Escape")
    expect(box).to_have_attribute("aria-expanded", "false")
    box.fill("spent at greenleaf m")
    expect(options).to_contain_text("Greenleaf Market")
    box.press("ArrowDown")
    expect(box).to_have_attribute("aria-activedescendant", "ask-name-0")
    box.press("Enter")
    box.press_sequentially("on #li")
    options.get_by_text("#lisbon").click()
    expect(box).to_have_value("spent at Greenleaf Market on #lisbon ")
    expect(box).to_be_focused()

    books.get_by_role("link", name="1,042.40 USD spent").click()
    expect(sentence(page)).to_contain_text("December 2024 by account: 1,042.40 USD")

    ask(page, "how was November 2024?")
    expect(region(page, "Answer")).to_contain_text("November 2024 in review")
    expect(region(page, "Recent")).to_contain_text("how was November 2024?")
    ask(page, "and March 2023?")
    expect(region(page, "Answer")).to_contain_text("March 2023 in review")


def test_incognito_masks_the_lines(guarded):
    lines = guarded.get("glance")["data"]["lines"]
    assert [part["text"] for part in lines[0]["parts"]] == [
        "X,XXX.XX USD earned",
        "X,XXX.XX USD spent",
    ]


def test_net_income_is_charted_with_both_sides(home, guarded):
    trend = "profit in 2024-Q4 | sum by month"
    (chart,) = home.ask("", query=trend)["table"]["charts"]
    sides = {"Income": {"USD": 3210}, "Expenses": {"USD": -1042.4}}
    assert chart["data"][-1]["account_balances"] == sides
    masked = guarded.ask("", query=trend)["table"]
    sides = {"Income": {"USD": 100}, "Expenses": {"USD": -32}}
    assert masked["charts"][0]["data"][-1]["account_balances"] == sides
    assert masked["rows"][-1]["sides"] == ["X,XXX.XX", "X,XXX.XX"]
    charts = home.ask("", query="profit in 2024 | sum by account")["table"]["charts"]
    assert [chart["title"] for chart in charts] == ["Income", "Expenses"]


@pytest.fixture(scope="module")
def books(books_from):
    entry = '2025-01-01 * "{}" "" #trip-rome ^inv-7\n  Expenses:{}  1 USD\n  Assets:Bank\n'
    names = [("The Café", "Food:EatingOut"), ("Card 4417", "Food:Market"), ("全聯超市", "Food")]
    return books_from("".join(entry.format(*pair) for pair in names))


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("spent at cafe", [("The Café", "cafe")]),
        ("spent at the caf", [("The Café", "the caf")]),
        ("eating o", [("Expenses:Food:EatingOut", "eating o")]),
        ("Expenses:Food:m", [("Expenses:Food:Market", "Expenses:Food:m")]),
        ("in rom", [("#trip-rome", "rom")]),
        ("is ^", [("^inv-7", "^")]),
        ("上个月在全聯", [("全聯超市", "全聯")]),
        ("what was the", []),
        ("at The Café", []),
        ("", []),
    ],
)
def test_the_last_words_are_completed(books, typed, offered):
    found = completions(typed, books, Mask(False))
    assert [(one["name"], one["replaces"]) for one in found] == offered


def test_incognito_offers_no_name_with_hidden_digits(books):
    assert completions("card 44", books, Mask(False))
    assert not completions("card 44", books, Mask(True))
