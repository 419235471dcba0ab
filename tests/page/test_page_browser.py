"""The page, as someone at a browser uses it."""

import re

import pytest
from browsing import ask, press, region, sentence
from page_ledger import (
    ABSENT,
    AMBIGUOUS,
    BY_CATEGORY,
    BY_MONTH,
    GROCERIES,
    GROCERIES_2023,
    GROCERIES_2024,
    MARKUP,
)
from playwright.sync_api import expect


def test_from_the_sidebar_through_a_starter_to_the_source(page, home):
    page.goto(f"{home.base}/income_statement/")
    page.locator("aside").get_by_role("link", name="Ask").click()
    region(page, "Starter questions").get_by_role("link").first.click()
    expect(sentence(page)).to_contain_text("USD")

    page.goto(home.url(q="When did I last pay Trattoria Lume?"))
    region(page, "Evidence").get_by_role("link", name="2024-03-04").click()
    expect(page.get_by_role("dialog")).to_contain_text("Trattoria Lume")
    page.keyboard.press("Escape")
    region(page, "Evidence").get_by_role("link", name="home.beancount, line").click()
    expect(page.locator(".cm-activeLine")).to_contain_text("Trattoria Lume")


def test_the_checks_are_folded_away_and_the_query_opens_in_fava(page, home):
    page.goto(home.url(q=GROCERIES))
    expect(region(page, "How it was read")).to_contain_text("Expenses:Food:Groceries")
    expect(page.get_by_text("Confidence (IsUse)")).to_be_hidden()
    page.get_by_text("How this was checked").click()
    expect(page.locator("#ask details")).to_contain_text(re.compile("[45] of 5.*postings"))
    page.get_by_role("link", name="Open in Query").click()
    expect(page.locator("article table")).to_contain_text(re.compile("1,?042.80"))


def test_a_conversation_by_keyboard_alone(page, home):
    page.goto(home.url())
    expect(region(page, "Starter questions")).to_be_visible()
    for question, figure in ((GROCERIES, GROCERIES_2024), ("and in 2023?", GROCERIES_2023)):
        page.keyboard.type(question)
        page.keyboard.press("Enter")
        expect(page.locator("#ask").get_by_role("status")).to_contain_text(figure)
    expect(page.get_by_role("list", name="Earlier questions")).to_have_text(GROCERIES)

    page.reload()
    expect(sentence(page)).to_contain_text(GROCERIES_2023)
    # A follow-up means nothing by itself.
    expect(region(page, "Recent").get_by_role("link")).to_have_text([GROCERIES])
    expect(page.get_by_role("button", name="Save question")).to_have_count(0)
    page.go_back()
    expect(sentence(page)).to_contain_text(GROCERIES_2024)
    page.get_by_role("link", name="New conversation").click()
    expect(region(page, "Starter questions")).to_be_visible()


def test_favas_filter_and_the_currency_switch_keep_the_question(page, home):
    page.goto(home.url())
    ask(page, "How much did I spend on groceries?")
    expect(sentence(page)).to_contain_text("1,965.60 USD")
    page.get_by_placeholder("Time").fill("2023")
    page.keyboard.press("Enter")
    expect(sentence(page)).to_contain_text(GROCERIES_2023)
    page.get_by_role("combobox", name="Currency").select_option("EUR")
    expect(sentence(page)).to_contain_text("738.24 EUR")
    expect(page.get_by_role("list", name="Notes")).to_contain_text("time filter")


@pytest.mark.parametrize("setup", ["", "delete window.navigation"], ids=["new", "older browser"])
def test_trends_and_breakdowns_get_favas_charts(page, home, setup):
    page.add_init_script(setup or ";")
    page.goto(home.url(q=BY_MONTH))
    figures = region(page, "Figures")
    expect(figures.locator("svg .group")).to_have_count(12)
    expect(figures.get_by_role("row", name="2024-01")).to_contain_text("1,031.40")
    ask(page, "Show my spending by quarter in 2024")
    expect(figures.locator("svg")).to_contain_text("2024Q2")
    page.go_back()
    expect(figures.locator("svg")).to_contain_text("Jan 2024")
    page.goto(home.url(q=BY_CATEGORY))
    expect(figures.locator("svg")).to_contain_text("Rent")


def test_a_doubtful_answer_offers_its_readings_and_is_kept_for_review(page, home):
    page.goto(home.url())
    ask(page, AMBIGUOUS)
    expect(region(page, "Answer")).to_contain_text("Not sure.")
    expect(page.locator("#ask-result")).to_have_attribute("aria-busy", "false")
    assert AMBIGUOUS in home.stored()["flagged.jsonl"]
    for day, figure in (("2024-04-03", "23.75 USD"), ("2024-03-04", "64.50 USD")):
        page.get_by_role("button", name=day).first.click()
        expect(page.locator(".answered")).to_contain_text(figure)
    page.reload()
    expect(page.locator(".answered")).to_contain_text("64.50 USD")


def test_an_unknown_word_is_taught_from_the_nearest_names(page, home):
    page.goto(home.url(q=ABSENT))
    expect(sentence(page)).to_contain_text("nothing like “yachts”")
    nearest = page.get_by_role("group", name="Did you mean").get_by_role("button").first
    account = nearest.inner_text()
    nearest.click()
    expect(region(page, "Your words")).to_contain_text(f"“yachts” means {account}")
    expect(page.locator(".answered")).to_contain_text(account)
    region(page, "Your words").get_by_role("button").click()
    expect(region(page, "Your words")).to_have_count(0)
    assert home.ask(ABSENT)["nearest"]


def test_saving_history_flagging_and_export(page, home):
    page.goto(home.url())
    ask(page, BY_CATEGORY)
    press(page, "Save question")
    expect(region(page, "Saved")).to_contain_text(BY_CATEGORY)
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert "Expenses:Home:Rent,12,11400.00" in download.value.path().read_text()
    press(page, "This is wrong")
    expect(page.get_by_text("Kept for review")).to_be_visible()
    assert BY_CATEGORY in home.stored()["flagged.jsonl"]
    press(page, "Clear recent questions")
    press(page, "Remove from saved")
    expect(region(page, "Recent").or_(region(page, "Saved"))).to_have_count(0)


def test_unusable_questions_get_a_message(page, home):
    page.goto(home.url())
    for question, message in (("  ", "Type a question"), ("x" * 100_000, "100,000 characters")):
        ask(page, question)
        expect(page.locator("#ask").get_by_role("alert")).to_contain_text(message)


def test_markup_shows_as_text(page, home):
    home.post("save", {"question": MARKUP})
    question = "Show my spending by payee"
    page.goto(home.url(q=question, after=MARKUP, filter="any(account:Taxi), #lisbon"))
    for name in ("Saved", "Evidence"):
        expect(region(page, name)).to_contain_text(MARKUP)
    expect(region(page, "Figures").locator("svg")).to_contain_text(MARKUP)
    expect(region(page, "Figures").get_by_role("table")).to_contain_text(MARKUP)
    ask(page, MARKUP)
    expect(region(page, "Answer").get_by_role("heading").first).to_have_text(MARKUP)
    expect(page.locator("#ask img")).to_have_count(0)


def test_read_only_and_incognito(page, guarded):
    page.goto(guarded.url())
    ask(page, BY_MONTH)
    expect(sentence(page)).to_contain_text("XX,XXX.XX USD")
    expect(region(page, "Figures").locator("svg .group")).to_have_count(12)
    assert not re.search(r"\d\.\d", page.locator("#ask-result").inner_text())
    expect(page.get_by_role("button", name=re.compile("Save|wrong"))).to_have_count(0)

    page.goto(guarded.url(q=ABSENT))
    page.get_by_role("group", name="Did you mean").get_by_role("button").first.click()
    expect(region(page, "Answer")).to_contain_text("Read as you corrected it")
    expect(page.locator("#ask-hint")).to_be_empty()


def test_on_a_phone_a_question_from_the_lists_is_answered_in_sight(page, home):
    page.set_viewport_size({"width": 360, "height": 500})
    page.goto(home.url(q=BY_MONTH))
    region(page, "More to try").get_by_role("link").first.click()
    expect(region(page, "Recent")).to_be_attached()
    expect(page.get_by_role("search", name="Ask the ledger")).to_be_in_viewport()


@pytest.mark.parametrize("question", [BY_CATEGORY, AMBIGUOUS])
def test_nothing_sticks_out_on_a_phone(page, home, question):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(home.url(q=question))
    press(page, "Add condition")
    page.get_by_text("How this was checked").click()
    assert page.locator("article").evaluate("node => node.scrollWidth <= node.clientWidth")


def test_a_word_that_the_query_lacks_is_marked(page, home):
    page.goto(home.url(q="How much did I spend on groceries on 31 February 2024?"))
    expect(region(page, "Answer").locator("h2 mark")).to_contain_text("31 February")
    expect(page.locator(".flagged")).to_be_visible()
