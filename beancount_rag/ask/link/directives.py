"""Links phrases to what is no posting: events, notes, documents and metadata keys."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from beancount.core import data

from beancount_rag.ask.link.link import Link, nothing
from beancount_rag.ask.snapshot import Snapshot
from beancount_rag.index.phrase import Phrase
from beancount_rag.index.term_index import TermIndex
from beancount_rag.query import tree
from beancount_rag.text.spellings import TYPO
from router.query import Condition, Key


def _link(phrase: Phrase, source: str, condition: tree.Expression, score: float) -> Link:
    conditions = (Condition(source, frozenset[Key]([phrase.text]), words=phrase.text),)
    return Link(conditions, "name", score, score, score, score=score, filters=(condition,))


def _nearest(
    phrase: Phrase, known: Sequence[str], kind: str, snapshot: Snapshot
) -> tuple[str, float]:
    """The name that is most like a phrase in its words or its meaning, and how like it is."""
    alike, index = (
        snapshot.meanings[kind].plain @ phrase.meaning.plain,
        TermIndex(known, names=True),
    )
    spelt = np.maximum(index.in_any_words(phrase.text), index.cover(phrase.terms).text)
    scores = np.maximum(spelt, alike)
    best = int((scores + alike).argmax())
    return known[best], min(float(scores[best]), 1.0)


def key_link(phrase: Phrase, snapshot: Snapshot) -> Link:
    """The metadata key that a phrase names. Its one filter is that key."""
    if not snapshot.names.fields:
        return _link(phrase, "metadata", tree.Text(phrase.text), 0)
    name, score = _nearest(phrase, snapshot.names.fields, "fields", snapshot)
    return _link(phrase, "metadata", tree.Text(name), score)


def event_link(phrase: Phrase, snapshot: Snapshot, *, is_type: bool) -> Link:
    """The events that have a phrase's words, or else the type of event that it means."""
    types = snapshot.names.event_types
    if not types:
        return nothing(phrase.text)
    texts = sorted({entry.description for entry in snapshot.books.of_type(data.Event)})
    cover = TermIndex(texts, names=True).in_any_words(phrase.text)
    name, score = _nearest(phrase, types, "events", snapshot)
    if not is_type and cover.max() >= max(0.7, min(score, 1.0) + 0.01 * (score < 0.99)):
        having = [text for text, own in zip(texts, cover, strict=True) if own == cover.max()]
        return _link(phrase, "events", tree.named("text", having), float(cover.max()))
    is_a_name = not is_type and score < TYPO and phrase.text[:1].isupper()
    if is_a_name:
        return nothing(phrase.text)
    return _link(
        phrase, "events", tree.named("type", [name]), score if types[1:] else max(score, 0.8)
    )


def text_link(phrase: Phrase, source: str, snapshot: Snapshot) -> Link | None:
    """The notes or documents that have a phrase's words, if any has."""
    notes = [f"{own.account} {own.comment}" for own in snapshot.books.of_type(data.Note)]
    files = [f"{own.account} {own.filename}" for own in snapshot.books.of_type(data.Document)]
    best = TermIndex(notes if source == "notes" else files).cover(phrase.terms).best
    return _link(phrase, source, tree.Mentions(phrase.text), best) if best >= 0.5 else None
