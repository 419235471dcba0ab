"""The months ahead on the Reports page."""

import json
from dataclasses import replace

from playwright.sync_api import expect


def test_assumptions_are_dropped_and_changed_and_open_to_their_entries(page, home):
    asked = json.dumps({"report": "forecast", "question": "runway"})
    page.goto(replace(home, page="Reports").url(report=asked))
    summary = page.locator(".summary")
    expect(summary).to_contain_text("would not run out")
    page.get_by_role("checkbox", name="Assume: Northwind").click()
    expect(summary).to_contain_text("You have dropped or changed 1 assumption.")

    rent = page.get_by_role("textbox", name="Another amount or day for: Oak Lettings")
    rent.fill("90000 2025-03-10")
    rent.press("Enter")
    expect(summary).to_contain_text("until around 2025-03-10")
    expect(rent).to_have_value("90000 2025-03-10")

    page.get_by_role("button", name="+3,210.00 USD").click()
    expect(page.get_by_role("dialog")).to_contain_text("6 entries")
