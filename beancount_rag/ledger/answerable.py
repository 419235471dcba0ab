"""The check that a ledger has something to answer or draft from."""

from __future__ import annotations

from beancount_rag.errors import LedgerError
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.files import error_warning


def check_answerable(books: Books) -> None:
    """Raise a LedgerError, with the likely cause, if the ledger has no transactions."""
    if not books.legs:
        cause = error_warning(books) or "Add some, or check its include lines."
        raise LedgerError(f"The ledger has no transactions to answer from. {cause}")
