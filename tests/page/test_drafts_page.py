import re
from datetime import date, timedelta

import pytest
from beancount import loader
from fava_server import eventually, serve
from playwright.sync_api import expect
from proposal_ledger import IMPORT_CONFIG, STATEMENT, habits

LEDGER = habits() + (
    '2025-01-01 custom "fava-extension" "fava_ext"\n'
    '2025-01-01 custom "fava-option" "import-config" "import.py"\n'
    '2025-01-01 custom "fava-option" "import-dirs" "statements"\n'
)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drafts")
    (folder / "import.py").write_text(IMPORT_CONFIG)
    (folder / "statements").mkdir()
    (folder / "statements/card.csv").write_text(STATEMENT)
    with serve(folder, {"habits": LEDGER}) as sites:
        yield sites["habits"]


@pytest.fixture
def site(running):
    if running.file.read_text() != LEDGER:
        running.rewrite(LEDGER)
    return running


def say(page, site, sentence):
    site.settled()
    page.goto(site.url())
    expect(page.locator("#ask-result")).to_have_attribute("aria-busy", "false")
    page.get_by_label("Question", exact=True).fill(sentence)
    page.keyboard.press("Enter")
    return page.get_by_label("The entry")


def test_a_draft_is_edited_added_once_by_a_double_click_and_undone(page, site):
    entry = say(page, site, "paid Lyft 12.40 from checking yesterday")
    expect(entry).to_have_value(re.compile(f'{date.today() - timedelta(1)} \\* "Lyft"'))
    expect(page.get_by_label("Precedents")).to_contain_text("Expenses:Transport:Taxi")
    text = entry.input_value()
    entry.fill(text.replace("-12.40", "-13.40"))
    page.get_by_role("button", name="Add to ledger").click()
    expect(page.locator(".draft-problem")).to_contain_text("does not balance")
    assert site.file.read_text() == LEDGER

    edited = text.replace('""', '"<b>To the airport</b>"')
    entry.fill(edited)
    page.get_by_role("button", name="Add to ledger").dblclick()
    expect(page.get_by_text("Added to habits.beancount.")).to_be_visible()
    expect(page.locator("pre.draft-entry")).to_contain_text("<b>To the airport</b>")
    assert site.post("add_entry", {"entry": edited})["data"]["step"] is None
    assert site.file.read_text() == f"{LEDGER}\n{edited}\n"

    page.get_by_role("button", name="Undo").click()
    expect(entry).to_have_value(edited)
    assert site.file.read_text() == LEDGER


def test_what_is_missing_is_asked_for_and_a_doubtful_draft_is_added_from_the_queue(page, site):
    entry = say(page, site, "paid Megamart")
    page.get_by_label("How much was it?").fill("41")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Not sure of this draft.")).to_be_visible()
    eventually(lambda: "Megamart" in site.stored().get("drafts.jsonl", ""))
    page.get_by_role("button", name=re.compile("Expenses:Books")).click()
    expect(page.get_by_text("Draft entry.")).to_be_visible()
    expect(entry).to_have_value(re.compile(r"Expenses:Books +41\.00 USD"))
    eventually(lambda: "booked to" in site.stored()["drafts.jsonl"])

    page.goto(f"{site.base}/extension/Review/")
    expect(page.locator("pre.draft-entry")).to_contain_text("Expenses:Books")
    page.get_by_role("button", name="Add to ledger").click()
    eventually(lambda: "Megamart" not in site.stored()["drafts.jsonl"])
    assert f'{date.today()} * "Megamart"' in site.file.read_text()


def test_on_a_phone_an_edit_outlasts_two_replies_and_a_reload_shows_the_draft_as_added(page, site):
    page.set_viewport_size({"width": 360, "height": 700})
    entry = say(page, site, "groceries 40 and wine 12")
    assert entry.evaluate("area => area.scrollWidth <= area.clientWidth")
    entry.fill(entry.input_value().replace("Groceries, wine", "For the party"))
    page.get_by_label("Which account does “wine” belong in?").fill("Expenses:Book")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Expenses:Books").click()
    expect(entry).to_have_value(re.compile(r"For the party.*Groceries +40.*Books +12", re.DOTALL))

    page.get_by_role("button", name="Add to ledger").click()
    expect(page.get_by_text("Added to habits.beancount.")).to_be_visible()
    assert re.search(r"Expenses:Books {10,}12\.00 USD", site.file.read_text())
    page.reload()
    expect(page.locator(".draft-added")).to_contain_text("For the party")
    expect(page.get_by_role("button", name="Add to ledger")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    expect(entry).to_be_visible()
    assert site.file.read_text() == LEDGER


def test_one_click_turns_a_draft_into_a_question_and_back(page, site):
    expect(say(page, site, "Lyft 21.37")).to_be_visible()
    page.get_by_role("button", name="Ask this as a question instead").click()
    expect(page.get_by_label("Answer", exact=True)).to_be_visible()
    page.get_by_role("button", name="Draft an entry from this instead").click()
    expect(page.get_by_label("The entry")).to_be_visible()


def test_favas_import_page_shows_and_saves_what_the_hook_made(page, site):
    page.goto(f"{site.base}/import/")
    page.get_by_role("button", name="Extract").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_label("ignore duplicate")).to_be_checked()
    # The first is another coffee shop, which beangulp alone takes for a duplicate.
    for account in ("Expenses:Food:Coffee", "Expenses:Food:Coffee", "Expenses:Food:Groceries"):
        dialog.get_by_role("button", name="Next").click()
        expect(dialog.get_by_label("ignore duplicate")).not_to_be_checked()
        expect(dialog.get_by_placeholder("Account").nth(1)).to_have_value(account)
    dialog.get_by_role("button", name="Next").click()
    dialog.get_by_role("button", name="Save").click()
    eventually(lambda: site.file.read_text().count("rag-reason") == 2)
    entries, errors, _ = loader.load_string(site.file.read_text())
    assert not errors
    new = [(entry.flag, entry.payee or None) for entry in entries[-3:]]
    assert new == [("*", "Blue Bottle"), ("*", "Whole Foods"), ("!", None)]
    assert [entry.flag for entry in entries if "CAFE" in getattr(entry, "narration", "")] == ["!"]
    assert len(entries) == len(loader.load_string(LEDGER)[0]) + 4


def test_under_read_only_and_incognito_a_draft_is_masked_and_cannot_be_added(page, guarded):
    before = guarded.file.read_text()
    page.goto(guarded.url(q="paid 987.65 for groceries"))
    expect(page.get_by_label("The entry")).to_have_value(re.compile(r"XXX\.XX"))
    expect(page.get_by_role("button", name="Add to ledger")).to_have_count(0)
    assert "987" not in page.locator("#ask-result").inner_text()
    assert (guarded.file.read_text(), guarded.stored()) == (before, {})
