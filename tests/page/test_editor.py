"""The editor of how a question was read, at a browser."""

import pytest
from browsing import ask, choose, press, region, sentence
from page_ledger import GROCERIES, GROCERIES_2023, GROCERIES_2024, RENT_2024
from playwright.sync_api import expect

FOOD = "spending in 2024 | where Expenses:Food | sum"
ACCOUNT = "Account: Expenses:Food:Groceries"


@pytest.mark.parametrize(
    ("part", "typed", "choice", "said"),
    [
        ("Source: spending", "pro", "profit", "-1,107.30 USD"),
        ("Measure: total", "med", "median", "86.40 USD"),
        ("Account: Expenses:Food", "rent", "Expenses:Home:Rent", RENT_2024),
        ("Add account", "taxi", "Expenses:Transport:Taxi", "1,131.05 USD"),
        ("Add payee", "lume", "Trattoria Lume", "64.50 USD"),
        ("Add condition", "lis", "#lisbon", "64.50 USD"),
        ("Add grouping", "quar", "quarter", "by quarter"),
        ("Period: 2024", "2023", "2023", GROCERIES_2023),
        ("Add currency", "eu", "EUR", "885.84 EUR"),
    ],
)
def test_a_part_is_changed_or_added_with_completion(page, home, part, typed, choice, said):
    page.goto(home.url(query=FOOD))
    choose(page, part, typed, choice)
    expect(sentence(page)).to_contain_text(said)


def test_each_part_can_be_removed(page, home):
    chosen = 'Expenses:Food and payee = "Greenleaf Market" and amount > 91'
    page.goto(home.url(query=f"spending in 2024 | where {chosen} | count by year"))
    parts = region(page, "How it was read").locator(".ask-chip")
    for label in ("year", "an amount over 91", "Greenleaf Market", "2024", "Expenses:Food"):
        expect(parts.filter(has_text=label)).to_have_count(1)
        parts.filter(has_text=label).get_by_role("button", name="Remove").click()
        expect(parts.filter(has_text=label)).to_have_count(0)
    expect(sentence(page)).to_contain_text(": 50.")


def test_a_condition_is_made_and_changed_by_keyboard(page, home):
    page.goto(home.url(query=FOOD))
    for part, typed, figure in (
        ("Add condition", "amount is over 91", "183.80 USD"),
        ("Condition: with an amount over 91", "92", "92.40 USD"),
    ):
        press(page, part)
        page.keyboard.type(typed)
        page.keyboard.press("Enter")
        expect(sentence(page)).to_contain_text(figure)


def test_a_change_can_hold_for_every_side(page, home):
    page.goto(home.url(query=f"({FOOD}) - ({FOOD.replace('2024', '2023')})"))
    first = page.get_by_role("group", name="First")
    choose(first, "Account: Expenses:Food", "groc", "Expenses:Food:Groceries")
    expect(sentence(page)).to_contain_text("120.00 USD")
    expect(page.get_by_role("button", name=ACCOUNT)).to_have_count(2)


def test_a_mistake_in_the_text_is_marked(page, home):
    page.goto(home.url(query=FOOD))
    press(page, "Edit as text")
    for text in ("spending | sum by acount", "spending | count"):
        page.get_by_label("Query as text").fill(text)
        page.keyboard.press("Enter")
        if "acount" in text:
            expect(page.locator(".ask-mistake mark")).to_have_text("acount")
    expect(sentence(page)).to_contain_text(": 50.")


def test_the_link_keeps_a_change(page, home):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(home.url(q=GROCERIES))
    choose(page, "Period: 2024", "2023", "2023")
    expect(sentence(page)).to_contain_text(GROCERIES_2023)
    press(page, "Copy link")
    expect(page.get_by_role("button", name="Link copied")).to_be_visible()
    link = page.evaluate("navigator.clipboard.readText()")
    page.goto(home.url())
    page.goto(link)
    expect(sentence(page)).to_contain_text(GROCERIES_2023)
    assert not home.stored()


def test_a_changed_account_is_remembered_and_can_be_undone(page, home):
    page.goto(home.url(q=GROCERIES))
    choose(page, ACCOUNT, "rent", "Expenses:Home:Rent")
    expect(sentence(page)).to_contain_text(RENT_2024)
    expect(region(page, "Answer")).to_contain_text("“groceries” means Expenses:Home:Rent")
    assert home.ask(GROCERIES)["figure"] == RENT_2024
    press(page, "Undo")
    expect(sentence(page)).to_contain_text(GROCERIES_2024)


def test_a_change_need_not_be_remembered(page, home):
    page.goto(home.url(q=GROCERIES))
    press(page, "Add account")
    page.get_by_label("Remember this").uncheck()
    page.get_by_role("option", name="Expenses:Home:Rent").click()
    expect(sentence(page)).to_contain_text("12,442.80 USD")
    assert not home.stored()


def test_a_saved_question_keeps_its_correction(page, home):
    page.goto(home.url(q=GROCERIES))
    choose(page, "Measure: total", "high", "highest")
    expect(sentence(page)).to_contain_text("92.40 USD")
    press(page, "Save question")
    expect(region(page, "Saved")).to_contain_text(GROCERIES)
    page.goto(home.url())
    region(page, "Saved").get_by_role("link").click()
    expect(sentence(page)).to_contain_text("92.40 USD")


def test_a_follow_up_starts_from_the_corrected_question(page, home):
    page.goto(home.url(q="How much did I spend on groceries in 2023?"))
    choose(page, "Measure: total", "high", "highest")
    expect(sentence(page)).to_contain_text("82.40 USD")
    ask(page, "and in 2024?")
    expect(sentence(page)).to_contain_text("92.40 USD")
    page.get_by_role("list", name="Earlier questions").get_by_role("link").click()
    expect(region(page, "Answer")).to_contain_text("Read as you corrected it")


def test_the_same_follow_up_twice_applies_twice(page, home):
    page.goto(home.url(q="How much did I spend on groceries in March 2024?"))
    for figure in ("82.40 USD", "81.40 USD"):
        ask(page, "and the month before?")
        expect(sentence(page)).to_contain_text(figure)


def test_the_page_says_how_the_query_page_differs(page, home):
    link = page.get_by_role("link", name="Open in Query")
    page.goto(home.url(query=FOOD))
    expect(link).to_have_accessible_description("")
    page.goto(home.url(query=FOOD, conversion="EUR"))
    expect(link).to_have_accessible_description(
        "The Query page differs. It shows units as booked, not their value."
    )


def test_evidence_shows_the_postings_that_were_counted(page, home):
    page.goto(home.url(query="income in 2024-01 | sum"))
    expect(region(page, "Evidence")).to_contain_text("Income:Salary")
    expect(region(page, "Evidence")).not_to_contain_text("Assets:Bank:Checking")
