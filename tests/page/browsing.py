"""What someone does at the page."""

import re

from playwright.sync_api import expect


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def sentence(page):
    return page.locator(".ask-sentence")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def ask(page, question):
    expect(page.locator("#ask-result")).to_have_attribute("aria-busy", "false")
    page.get_by_label("Question", exact=True).fill(question)
    page.keyboard.press("Enter")


def choose(page, part, typed, choice):
    """Opens a part's menu, types, and picks a choice."""
    press(page, part)
    page.get_by_role("combobox", name=re.compile("^(Change|Add) ")).fill(typed)
    page.get_by_role("listbox", name="Choices").get_by_text(choice, exact=True).click()
