"""A short text in the form that the encoder understands best."""

from __future__ import annotations

from functools import lru_cache

from beancount_rag.linking.thesaurus import thesaurus
from beancount_rag.reading.words import terms
from router.encoder import Encoder

_MOST_GLOSSES = 3


@lru_cache(maxsize=65536)
def _recased(word: str, encoder: Encoder) -> str:
    """The encoder knows "Heizung" and "CCTV" as words, and only the pieces of "heizung"."""
    forms = [word, word.capitalize(), *[word.upper()] * (len(word) < 5)]
    return min(forms, key=lambda form: len(encoder.offsets(form)))


def glossed(text: str, encoder: Encoder) -> str:
    """Followed by the plain English for what it names: "neue Kupplung new clutch"."""
    said = terms(text)
    glosses = [gloss for gloss in thesaurus().glosses(text) if terms(gloss)[0] not in said]
    words = [_recased(word, encoder) for word in text.split()]
    return " ".join([*words, *glosses[:_MOST_GLOSSES]])
