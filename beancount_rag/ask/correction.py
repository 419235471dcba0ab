"""The user's own say on how a question is to be read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from beancount_rag.text.periods import Period


@dataclass(frozen=True)
class Correction:
    """Another reading, or changes to the one that was given."""

    #: A key of `Answer.readings`, or one of `Answer.reading_keys`.
    choice: int | str = 0
    #: Accounts, with their children, to use in place of the reading's.
    accounts: Sequence[str] = ()
    period: Period | None = None
    #: A whole query, as text or as JSON, in place of the reading's.
    query: str | Mapping[str, Any] | None = None
