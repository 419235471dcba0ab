"""A statement goes through Fava's own Import page into the ledger and the review queue."""

import shutil
from dataclasses import replace

from playwright.sync_api import expect
from proposal_ledger import IMPORT_CONFIG, STATEMENT, habits

OPTIONS = """
2025-01-01 custom "fava-extension" "fava_ext"
2025-01-01 custom "fava-option" "import-config" "import.py"
2025-01-01 custom "fava-option" "import-dirs" "inbox"
"""


def test_a_doubtful_row_is_imported_and_at_once_booked_in_review(page, scratch):
    folder = scratch.file.parent
    shutil.rmtree(scratch.state, ignore_errors=True)
    (folder / "import.py").write_text(IMPORT_CONFIG)
    (folder / "inbox").mkdir(exist_ok=True)
    (folder / "inbox" / "card.csv").write_text(STATEMENT)
    scratch.rewrite(habits("scratch") + OPTIONS)
    page.goto(f"{scratch.base}/import/")
    page.get_by_role("button", name="Extract").click()
    dialog = page.get_by_role("dialog")
    for place in range(1, 6):
        expect(dialog).to_contain_text(f"Entry {place} of 5", timeout=120_000)
        expect(dialog.get_by_role("checkbox")).to_be_checked(checked=place == 1)
        dialog.get_by_role("button", name="Next" if place < 5 else "Save").click()
    expect(page.locator("aside .review-count")).to_have_text("2")
    assert "XQZV CAFE" in scratch.file.read_text()

    page.goto(replace(scratch, page="Review").url())
    item = page.locator(".review-item.current")
    item.get_by_label("Another account").fill("Expenses:Books")
    item.get_by_role("button", name="Show the change").click()
    item.get_by_role("button", name="Expenses:Books").filter(
        has=page.get_by_text("a", exact=True)
    ).click()
    expect(page.locator("aside .review-count")).to_have_text("1")
    last = scratch.file.read_text().rpartition("\n2026-01-06 ")[2]
    assert (last[0], "rag-" in last, "Expenses:Books" in last) == ("*", False, True)
