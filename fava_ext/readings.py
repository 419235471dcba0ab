"""Names for readings that outlast their numbers, and what a correction teaches."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING

from beancount_rag.errors import CorrectionError
from beancount_rag.linking.taught import Alias
from beancount_rag.store.lessons import lesson

if TYPE_CHECKING:
    from beancount_rag.answer import Answer, Interpretation
    from fava_ext.address import Asked
    from fava_ext.engine import Reply


def _digest(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()[:6]


def reading_key(reading: Interpretation) -> str:
    """Its shape, then its topic. A link cannot hold its number: teaching a word renumbers them."""
    shape = _digest(reading.measure, reading.group, reading.first, reading.last)
    return f"{shape}-{_digest(reading.text, *reading.accounts)}"


def find_choice(asked: Asked, answer: Answer) -> int | None:
    """The number of the reading that was picked, or None if it is no longer offered."""
    if not asked.reading or not answer.reading:
        return 0
    keys = {
        n: reading_key(reading) for n, reading in {0: answer.reading, **answer.readings}.items()
    }
    matches = [n for n, key in keys.items() if key == asked.reading]
    if asked.accounts:
        shape = asked.reading.partition("-")[0]
        matches += [n for n, key in keys.items() if key.startswith(f"{shape}-")]
    return matches[0] if matches else None


def _topic(reading: Interpretation) -> tuple[object, ...]:
    return reading.accounts, reading.payees, reading.tags


def learnt_from(reply: Reply) -> tuple[str, Alias] | None:
    """The phrase whose meaning the user's correction settled, with that meaning."""
    asked, reading = reply.asked, reply.answer.reading
    if reading is None:
        return None
    is_picked = asked.reading and find_choice(asked, reply.first) is not None
    rivals = [other for other in reply.first.readings.values() if other.phrase == reading.phrase]
    # A choice between two dates or two measures says nothing about the phrase.
    was_in_doubt = any(_topic(other) != _topic(reading) for other in rivals)
    if not asked.accounts and not (is_picked and was_in_doubt):
        return None
    try:
        return lesson(reply.answer, asked.accounts)
    except CorrectionError:
        return None
