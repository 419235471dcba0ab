"""Names for readings. Their numbers change with the day, the ledger and every word taught."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence

from beancount_rag.ask.judge.critic import Verdict
from beancount_rag.ledger.books import Books
from beancount_rag.planning.candidates import Planner
from beancount_rag.planning.intent import ROLE_FIELDS, Intent, heads_for
from router.query import Condition


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:6]


def _shape(said: Intent, planner: Planner) -> str:
    """Its dates count by which of their readings they are, so "last month" moves on with time."""
    frames = [frame.periods for frame in planner.frames(said)]
    frame = frames.index(said.periods) if said.periods in frames else None
    labels = [getattr(said, head) for head in heads_for(said.kind)]
    return _digest(said.kind, said.follow, labels, frame)


def _named(condition: Condition, books: Books) -> tuple[object, ...]:
    if condition.source in ("transactions", "postings") or not condition.keys:
        return condition.source, condition.words, bool(condition.keys)
    names = sorted(map(str, condition.keys))
    return condition.source, books.abridged(names) if condition.source == "accounts" else names


def reading_keys(verdicts: Sequence[Verdict], planner: Planner) -> list[str]:
    """For each verdict its shape, a hyphen and its topic."""
    keys = []
    sizes: list[tuple[int, int]] = []
    for verdict in verdicts:
        said, books = verdict.attempt.candidate.said, verdict.attempt.run.books
        roles = [getattr(said, field) for field in ROLE_FIELDS.values()]
        topic = _digest([[_named(condition, books) for condition in role] for role in roles])
        keys.append(f"{_shape(said, planner)}-{topic}")
        sizes.append((sum(len(c.keys) for role in roles for c in role), len(sizes)))
    # Two searches for the same words differ only in how much they take in.
    pairs = list(zip(keys, sizes, strict=True))
    narrower = [sum(k == key and s < size for k, s in pairs) for key, size in pairs]
    return [key + "w" * count for key, count in zip(keys, narrower, strict=True)]


def number_of(key: str, keys: Sequence[str], *, any_topic: bool) -> int | None:
    """Which of `keys` is that reading, if any still is."""
    shape = key.partition("-")[0]
    alike = [n for n, other in enumerate(keys) if any_topic and other.startswith(f"{shape}-")]
    return keys.index(key) if key in keys else next(iter(alike), None)
