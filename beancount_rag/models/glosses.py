"""A short text in the form that the encoder understands best."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from beancount_rag.models.pieces import Pieces
from beancount_rag.text.thesaurus import thesaurus
from beancount_rag.text.words import terms

_MOST_GLOSSES = 3


def _recased(words: Iterable[str], pieces: Pieces) -> dict[str, str]:
    """The encoder knows "Heizung" and "CCTV" as words, and only the pieces of "heizung"."""
    forms = {w: [w, w.capitalize(), *[w.upper()] * (len(w) < 5)] for w in words}
    every = [form for own in forms.values() for form in own]
    lengths = dict(zip(every, (len(tokens.ids) for tokens in pieces.encode(every)), strict=True))
    return {word: min(own, key=lengths.__getitem__) for word, own in forms.items()}


def _glosses(text: str) -> list[str]:
    said = terms(text)
    return [one for one in thesaurus().glosses(text) if terms(one)[0] not in said][:_MOST_GLOSSES]


def glossed(texts: Sequence[str], pieces: Pieces) -> list[str]:
    """Each followed by the plain English for what it names: "neue Kupplung new clutch"."""
    recased = _recased({word for text in texts for word in text.split()}, pieces)
    return [" ".join([*map(recased.__getitem__, text.split()), *_glosses(text)]) for text in texts]
