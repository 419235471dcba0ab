"""The words by which an entry says that money was given back."""

from __future__ import annotations

import re

from beancount_rag.history.bookings import Booking
from beancount_rag.ledger.legs import user_metadata

_GIVEN_BACK = re.compile(
    r"\b(?:refund|return(?! (?:flight|ticket|trip|fare|train))|reimburs|revers|rebate"
    r"|charge ?back|cash ?back|credit(?! card| union)|cancel"
    r"|void|correct|adjust|repa(?:id|y)|back\b|compensat|claim|waive|bounced|overpa|sold\b|sale of"
    r"|discount|share of|split|loss\b|retour|rembours|avoir|annul|reembols|devoluc|abono|storn)"
    r"|erstatt|gutschrift|r(?:ü|ue)ck(?:zahl|gabe|last|buch)|guthaben|korrektur"
    r"|退|返|报销|報銷|冲正|استرداد|بازگشت|برگشت|عودت",
    re.IGNORECASE,
)


def refund_words(booking: Booking) -> set[str]:
    """The words for a refund in an entry's text, tags or metadata."""
    entry, remarks = booking.entry, map(str, user_metadata(booking.entry.meta).values())
    text = " ".join([entry.payee or "", entry.narration or "", *(entry.tags or ()), *remarks])
    return set(_GIVEN_BACK.findall(text.casefold()))
