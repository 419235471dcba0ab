"""A source whose rows are records, such as invoices, and not sums of postings."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from beancount_rag.query.table import Source


@dataclass(frozen=True, kw_only=True)
class Register(Source):
    """A source whose rows may be of unlike kinds, so that their figures do not add up."""

    #: The columns that `detail` states.
    detailed: tuple[str, ...] = ()
    #: A row's kind, as far as one column is concerned.
    kind_of: Callable[[Any, str], Hashable] = lambda row, column: None
    #: The doubt about a sum over several kinds.
    unlike: str = ""
