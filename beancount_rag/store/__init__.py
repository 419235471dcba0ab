"""All that the user teaches, saves or has yet to review, as versioned plain text."""

from beancount_rag.store.flagged import Flagged
from beancount_rag.store.store import Store

__all__ = ["Flagged", "Store"]
