"""Names for a question's readings, by which the user chooses one."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from beancount_rag.ask.correction import Correction
from beancount_rag.ask.judge.critic import Verdict
from beancount_rag.errors import CorrectionError
from beancount_rag.query import tree
from beancount_rag.query.text_form import to_text


def _undated(part: tree.Node) -> tree.Node:
    return tree.When("") if isinstance(part, tree.When) else part


def reading_keys(verdicts: Sequence[Verdict]) -> list[str]:
    """A name for each reading that holds on other days, when "last month" is another month."""
    candidates = [verdict.attempt.candidate for verdict in verdicts]
    shapes = [to_text(tree.rewritten(candidate.query, _undated)) for candidate in candidates]
    # Readings that differ only in their dates are told apart by the order of those.
    dated = [(-candidate.dates, to_text(candidate.query)) for candidate in candidates]
    pairs = list(zip(shapes, dated, strict=True))
    places = [len({d for s, d in pairs if s == shape and d < own}) for shape, own in pairs]
    texts = (f"{shape} {place}" for shape, place in zip(shapes, places, strict=True))
    return [hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12] for text in texts]


def choice_of(correction: Correction, keys: Sequence[str]) -> int | None:
    """The number of the chosen reading, or None if it is no longer on offer."""
    if isinstance(correction.choice, str):
        return keys.index(correction.choice) if correction.choice in keys else None
    if not 0 <= correction.choice < len(keys):
        raise CorrectionError(f"This question has no reading number {correction.choice}.")
    return correction.choice
