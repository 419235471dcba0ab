"""Several accounts, named briefly."""

from __future__ import annotations

from collections.abc import Sequence

from beancount.core import account

from beancount_rag.text.phrasing import joined, series

#: Names that together are no longer than this are spelled out.
_SHORT = 45


def _fit(names: Sequence[str], most: int) -> bool:
    return len(names) <= most and sum(map(len, names)) <= _SHORT


def briefly(names: Sequence[str], conjunction: str, most: int) -> str:
    """Names accounts as "Rent and Power under Expenses:Home", or "Food (3 accounts under …)"."""
    if len(names) == 1 or _fit(names, most):
        return series(names, conjunction)
    parent = account.commonprefix([name.rpartition(":")[0] for name in names])
    under = parent and f"under {parent}"
    tails = [name.removeprefix(f"{parent}:") for name in names]
    leaves = [*dict.fromkeys(name.rpartition(":")[2] for name in names)]
    if parent and len(leaves) == len(names) and _fit(tails, most):
        return f"{series(tails, conjunction)} {under}"
    said = series(leaves, conjunction) if len(leaves) <= most else None
    said = said or f"{', '.join(leaves[: most - 1])} {conjunction} others"
    return f"{said} ({joined(f'{len(names)} accounts', under)})"
