"""Fixes made in review, and what the next audit makes of them."""

from household import CARD, TODAY
from ledgers import paid

from beancount_rag.review import diff, suggested
from beancount_rag.review.finding import Fix, SetAccount
from beancount_rag.review.items import listing
from beancount_rag.review.session import ReviewSession, fix_for


def found(home):
    return listing(home.queue, home.places, TODAY)


def fix(home, own):
    items = found(home).items([own])
    seen = diff.fingerprint(fix_for(items, home.places))
    ReviewSession(home.queue).fix([own], seen, TODAY)


def test_a_statement_imported_twice_is_fixed_at_once_and_keeps_honest_repeats(home):
    fare = paid("2025-02-11", "Expenses:Transit", "2.90", "Metro", source=CARD)
    home.insert(fare, fare)
    home.write()
    clean = home.file.read_bytes()
    statement = [e for e in home.entries if "2025-01" <= e[:7] <= "2025-04" and CARD in e]
    home.entries += statement
    [whole] = (finding for finding in home.audit() if finding.parts)
    assert whole.fix.label == f"Delete the {len(statement)} copies"
    fix(home, whole.id)
    assert home.file.read_bytes().rstrip() == clean.rstrip()


def test_a_finding_that_was_dismissed_and_reopened_may_be_mended_by_hand(home):
    home.change("2024-05", "Netflix", "Streaming", "Rent")
    home.reconcile(CARD, "2025-01-01")
    home.only("wrong-category")
    session = ReviewSession(home.queue)
    session.dismiss(found(home).open)
    assert home.audit() == []
    session.reopen(found(home).aside)
    home.change("2024-05", "Netflix", "Rent", "Streaming")
    assert home.audit() == []


def test_a_fix_and_its_undo_are_no_changed_history_but_a_later_edit_is(home):
    home.reconcile(CARD, "2025-01-01")
    home.audit()
    entry = next(e for e in home.write().transactions if e.payee == "Zara")
    move = Fix("Move", (SetAccount(0, "Expenses:Books"),))
    row = suggested.Suggestion.of(home.places.of(entry), "A book.", move, home.places)
    suggested.table(home.queue.store).put({row.id: row})
    fix(home, row.id)
    assert "was changed" not in " ".join(finding.message for finding in home.audit(write=False))
    ReviewSession(home.queue).undo()
    assert home.audit(write=False) == []
    home.change(str(entry.date), "Zara", "Expenses:Clothing", "Expenses:Books")
    assert "was changed" in " ".join(finding.message for finding in home.audit())
