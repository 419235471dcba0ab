"""Which of Beancount's errors mean that the books are not all there."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from beancount_rag.ledger.books import Books

#: Where the errors of reading, including, booking and running a plugin are defined.
_LOADING = ("beancount.parser.", "beancount.loader")
#: Those among them that drop nothing. One that is not known to be harmless counts as a loss.
_HARMLESS = re.compile(
    r"Duplicate (filename parsed|metadata field|posting metadata field)"
    r"|Unbalanced (pushed tag|metadata key)|Attempting to pop absent"
    r"|Invalid option|Option '.*' may not be set|Invalid booking method"
)


def _is_loss(error: Any) -> bool:
    kind = type(error)
    if not kind.__module__.startswith(_LOADING) or kind.__name__ == "DeprecatedError":
        return False
    return not _HARMLESS.match(str(error.message))


def lost_entries(books: Books) -> bool:
    """Whether entries or postings failed to load or to book, so that any figure may be short.

    A failed assertion, an unopened account and the like leave every entry whole.
    """
    return any(map(_is_loss, books.errors))
