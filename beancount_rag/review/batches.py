"""Several fixes at once: those that can be made together, and why each of the others cannot."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from beancount_rag.errors import ReviewError, WriteError
from beancount_rag.ledger import writing
from beancount_rag.ledger.source import Change
from beancount_rag.review.items import Item
from beancount_rag.review.places import Places
from beancount_rag.review.session import fix_for

#: Each trial loads the whole ledger. After so many, a group that is refused is left out whole.
MAX_TRIALS = 40


@dataclass(frozen=True)
class Batch:
    """The items that can be fixed together, their changes, and the others with the reason."""

    items: list[Item]
    changes: list[Change]
    left_out: list[tuple[Item, str]]


def _sifted(
    items: Sequence[Item], attempt: Callable[[list[Item]], object], limit: int | None = None
) -> tuple[list[Item], list[tuple[Item, str]]]:
    """Halves each group that is refused, so that one bad fix among n costs about 2 log n trials."""
    kept: list[Item] = []
    left_out, groups, trials = [], [list(items)] if items else [], 0
    while groups:
        group, trials = groups.pop(), trials + 1
        try:
            attempt(kept + group)
            kept += group
        except (ReviewError, WriteError) as error:
            if not group[1:]:
                left_out.append((group[0], str(error)))
            elif limit and trials >= limit:
                cause = f"It is one of {len(group):,} fixes that were refused together. {error}"
                left_out += [(item, cause) for item in group]
            else:
                groups += [group[len(group) // 2 :], group[: len(group) // 2]]
    return kept, left_out


def batch_of(items: Sequence[Item], places: Places, ledger: Path) -> Batch:
    """Has Beancount check the ledger with the fixes in memory. Writes nothing."""
    spelt, unspelt = _sifted(items, lambda some: fix_for(some, places))
    kept, refused = _sifted(
        spelt, lambda some: writing.checked(ledger, fix_for(some, places)), MAX_TRIALS
    )
    return Batch(kept, fix_for(kept, places), unspelt + refused)
