"""Some words of a question, with their embedding."""

from __future__ import annotations

from dataclasses import dataclass

from beancount_rag.models.meanings import SORTS, Meanings
from beancount_rag.text.thesaurus import names_a_firm, slots_of
from beancount_rag.text.words import fold, key_terms


@dataclass(frozen=True)
class Phrase:
    """Words to look for in the ledger."""

    text: str
    meaning: Meanings

    @property
    def terms(self) -> tuple[str, ...]:
        """The words to search for."""
        return key_terms(self.text)

    @property
    def is_proper(self) -> bool:
        """Whether it is a well-known firm, or has capitals and no common word."""
        is_marked = self.text[:1].isupper() or names_a_firm(self.text)
        return is_marked and not any(slot.is_common for slot in slots_of(self.text))

    def features(self) -> dict[str, float]:
        """What the scorers know of the phrase itself."""
        slots = slots_of(self.text)
        return dict(zip(SORTS, self.meaning.sorts.tolist(), strict=True)) | {
            "category sureness": float(self.meaning.concepts.max()),
            "has a category": float(self.meaning.concepts.sum()),
            "terms": min(len(self.terms), 4),
            "things": min(len(slots), 4),
            "in the thesaurus": sum(slot.is_common for slot in slots) / max(len(slots), 1),
            "other script": not fold(self.text).isascii(),
        }
