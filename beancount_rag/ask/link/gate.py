"""Retrieve: whether a topic needs a search of the entries, or the ledger's names are enough."""

from __future__ import annotations

from collections.abc import Sequence

from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.place import Place
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.index.phrase import Phrase


def gate_features(
    named: Sequence[Link], phrase: Phrase, place: Place, snapshot: Snapshot
) -> dict[str, float]:
    """What the gate knows of a phrase. `named` are its links without a search, best first."""
    best = next(
        (link for link in named if link.conditions and not link.is_nothing),
        Link((), "nothing", score=0),
    )
    return (
        {
            "best": best.score,
            "together": min(sum(link.score for link in named if not link.is_nothing), 1.5),
            "cover": best.cover,
            "likeness": best.likeness,
            "accounts": best.source == "accounts",
            "route": next((link.routed for link in named if link.is_nothing), 0),
            "words in narrations": snapshot.index.narration_words.cover(phrase.terms).best,
            "reworded in narrations": float(
                snapshot.index.narration_words.in_any_words(phrase.text).max()
            ),
        }
        | phrase.features()
        | place.features()
    )
