"""A reconciliation in sentences, for the command line, the page and the audit's notes."""

from __future__ import annotations

from beancount_rag.history.proof.explanations import in_words
from beancount_rag.reconcile.closing import CAUSES, Closing
from beancount_rag.reconcile.result import Reconciliation
from beancount_rag.text.phrasing import counted, listed


def verdict(found: Reconciliation) -> str:
    """Whether the account agrees with the bank, and if not how far it is off."""
    off = [
        f"a balance that is {abs(own.difference):,f} {own.currency} off"
        for own in found.closings
        if not own.agrees and own.difference
    ]
    if not found.comparisons:
        state = f"has {off[0]}" if off else "agrees with the bank"
        return f"{found.account} {state} at the end of {found.closings[0].day}."
    first, last = min(c.first for c in found.comparisons), max(c.last for c in found.comparisons)
    counts = {
        "missing from the books": len(found.missing),
        "not on the statement": len(found.extra),
        "with another amount": len(found.differing),
    }
    faults = [f"{count:,} {what}" for what, count in counts.items() if count] or off
    faults += [] if found.is_whole else ["lines of the file left out"]
    matched = f"{counted(found.matched, 'row')} matched"
    if found.is_reconciled:
        waiting = f", {len(found.outstanding):,} outstanding" * bool(found.outstanding)
        return (
            f"{found.account} agrees with the statement of {first} to {last}: {matched}{waiting}."
        )
    return f"{found.account}, {first} to {last}: {listed([matched, *faults], 9)}."


def balances(closing: Closing) -> str:
    bank = f"At the end of {closing.day} the bank has {closing.bank:,f} {closing.currency}"
    if not closing.difference:
        return f"{bank}, and so have the books."
    way = "more" if closing.difference > 0 else "less"
    return f"{bank} and the books {closing.books:,f}, which is {abs(closing.difference):,f} {way}."


def parts(closing: Closing) -> list[tuple[str, str]]:
    """Of the difference, each as a signed number and its cause."""
    return [(f"{n:+,f}", CAUSES[cause]) for cause, n in closing.parts.items() if cause in CAUSES]


def search(closing: Closing) -> str:
    """What the search for a difference that no row explains has found, if there was one."""
    if closing.parts.keys().isdisjoint({"carried", "unexplained"}):
        return ""
    if closing.rivals:
        return in_words(closing.rivals)
    which = "The statement before this one" if "carried" in closing.parts else "A statement"
    return f"No single slip in the books explains it. {which} would show where it is."
