"""The Reports page, in a browser and under --incognito."""

import json
import re
from dataclasses import replace

from page_ledger import MARKUP
from playwright.sync_api import expect

APRIL = json.dumps({"report": "review", "period": "2024-04"})


def test_a_figure_opens_to_its_entries_and_fava_has_the_same_total(home, page):
    page.goto(replace(home, page="Reports").url(time="2024-04"))
    expect(page.locator(".report h2")).to_have_text("April 2024 in review")
    expect(page.locator("[data-key=changes]")).to_contain_text(MARKUP)
    page.locator(".tiles").get_by_role("button", name="1,058.15 USD").click()
    details = page.get_by_role("dialog")
    expect(details).to_contain_text("spending in 2024-04 | sum")
    expect(details.locator("tr")).to_have_count(3)
    page.keyboard.press("Escape")

    page.get_by_role("textbox", name="Period").fill("2024-13")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("no period")
    page.go_back()
    page.locator(".report").get_by_role("link", name="Income statement").click()
    expect(page).to_have_url(re.compile(r"income_statement/\?time=2024-04"))
    expect(page.locator("article")).to_contain_text("1058.15")


def test_a_figure_of_another_version_of_the_ledger_is_refused(home):
    found = replace(home, page="Reports").get("figure", report=APRIL, number=0, version="old")
    assert found["error"]["kind"] == "stale"


def test_incognito_shows_no_amount_in_any_form(guarded):
    site = replace(guarded, page="Reports")
    report = site.get("report", report=APRIL)["data"]
    figure = site.get("figure", report=APRIL, number=0, version=report["version"])["data"]
    files = (site.get(form, report=APRIL)["data"]["text"] for form in ("csv", "html"))
    for text in (report["html"], figure["html"], *files):
        assert "XXX.XX" in text
        assert not re.search(r"3,?210|950\.00|1,?058", text)
