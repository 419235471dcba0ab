"""What a corrected answer teaches about the words of its question."""

from __future__ import annotations

from collections.abc import Sequence

from beancount_rag.ask.answer import Answer, Interpretation
from beancount_rag.errors import CorrectionError
from beancount_rag.history.taught import ALIAS_SOURCES, Alias


def lesson(corrected: Answer, accounts: Sequence[str] = ()) -> tuple[str, Alias]:
    """A phrase and its meaning: `accounts` if the user named some, or else the chosen reading's."""
    reading, route = corrected.reading, corrected.route
    if not reading or not reading.phrase:
        raise CorrectionError("the question has no single phrase that the correction is about")
    if accounts:
        return reading.phrase, Alias("accounts", tuple(accounts))
    source = route.source if route and not corrected.nearest else None
    names = tuple(getattr(reading, source)) if source in ALIAS_SOURCES else ()
    # A bare root is what a reading covers when its phrase restricts something other than accounts.
    if not source or not names or (source == "accounts" and any(":" not in n for n in names)):
        raise CorrectionError(f"that reading of “{reading.phrase}” is no account, payee or tag")
    return reading.phrase, Alias(source, names)


def _topic(reading: Interpretation) -> tuple[object, ...]:
    return reading.accounts, reading.payees, reading.tags


def settled_lesson(corrected: Answer, accounts: Sequence[str] = ()) -> tuple[str, Alias] | None:
    """The lesson of a picked reading, or of named accounts, if it is about the phrase at all."""
    reading = corrected.reading
    if reading is None:
        return None
    rivals = [other for other in corrected.readings.values() if other.phrase == reading.phrase]
    # A choice between two dates or two measures says nothing about the phrase.
    if not accounts and all(_topic(other) == _topic(reading) for other in rivals):
        return None
    try:
        return lesson(corrected, accounts)
    except CorrectionError:
        return None
