"""Reconciling on the Review page."""

import base64
import shutil
from dataclasses import replace

from browsing import press
from page_ledger import MARKUP, ledger
from playwright.sync_api import expect

from beancount_rag.ledger import files

BOOKS = """
2025-01-01 open Assets:Giro

2025-03-01 * "Employer" "Pay"
  Assets:Giro  1000.00 USD
  Liabilities:Card

2025-03-04 * "Greenleaf Market" "Weekly shop" ; typed from the receipt
  Expenses:Food:Groceries  16.14 USD
  Assets:Giro

2025-03-06 * "Cinema" "Never paid"
  Expenses:Food:Groceries  30.00 USD
  Assets:Giro
"""
STATEMENT = f"""\
Account statement

Date;Text;Amount;Balance
12/03/2025;"GREENLEAF MARKET {MARKUP.replace('"', '""')}";-80,00;858,86
05/03/2025;GREENLEAF MARKET 0042;-61,14;938,86
01/03/2025;EMPLOYER PAYROLL;1.000,00;1.000,00
"""


def drop(page, name, text):
    transfer = page.evaluate_handle(
        """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }""",
        [name, text],
    )
    page.get_by_text("drop its statement here").dispatch_event("drop", {"dataTransfer": transfer})


def test_from_a_dropped_file_to_a_passing_assertion_and_back(scratch, page):
    shutil.rmtree(scratch.state, ignore_errors=True)
    scratch.rewrite(ledger("scratch") + BOOKS)
    before, part = scratch.file.read_bytes(), page.get_by_role("region", name="Reconcile")
    page.goto(replace(scratch, page="Review").url())
    drop(page, "march.csv", STATEMENT)
    press(page, "12 March 2025")
    part.get_by_label("Account", exact=True).select_option("Assets:Giro")
    expect(part).to_contain_text(
        "1 missing from the books, 1 not on the statement and 1 with another"
    )
    expect(part).to_contain_text(
        "the bank has 858.86 USD and the books 953.86, which is 95.00 more"
    )
    expect(part.get_by_role("list", name="Missing from the books")).to_contain_text(MARKUP)
    part.get_by_label("Add GREENLEAF MARKET").check()
    part.get_by_label("Delete the entry: Cinema").check()
    press(page, "See 3 changes")
    expect(page.get_by_role("dialog").locator("ins").first).to_contain_text("61.14 USD")
    assert scratch.file.read_bytes() == before
    press(page, "Apply 3 changes")
    expect(part).to_contain_text("Assets:Giro agrees with the statement")
    press(page, "Assert the balance")
    press(page, "Add the assertion")
    expect(part).to_contain_text("The ledger asserts this balance.")
    assert scratch.file.read_text().endswith("2025-03-13 balance Assets:Giro  858.86 USD\n")
    assert not files.load(scratch.file).books.errors
    press(page, "Undo")
    expect(part.get_by_role("button", name="Assert the balance")).to_be_visible()
    press(page, "Undo")
    expect(part).to_contain_text("1 missing from the books")
    assert scratch.file.read_bytes() == before


def test_a_change_needs_the_diff_that_was_shown(scratch):
    scratch.rewrite(ledger("scratch") + BOOKS)
    site, before = replace(scratch, page="Review"), scratch.file.read_bytes()
    given = {"account": "Assets:Giro", "balance": "953.86", "day": "2025-03-31"}
    refused = site.post("statement_apply", {"given": given, "assertion": True, "seen": "other"})
    assert (refused["error"]["kind"], scratch.file.read_bytes()) == ("stale", before)
    file = {"name": "a.pdf", "content": base64.b64encode(b"%PDF").decode()}
    assert "is a PDF" in site.post("statement", {"file": file})["error"]["message"]


def test_a_guarded_fava_shows_what_is_unreconciled_without_its_figures(guarded):
    found = replace(guarded, page="Review").get("unreconciled")["data"]["unreconciled"]
    assert found
    assert not any(character.isdigit() for own in found for character in own["balance"])
