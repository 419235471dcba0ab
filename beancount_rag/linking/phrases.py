"""How the words of one role divide into phrases."""

from __future__ import annotations

import re

from beancount_rag.linking.names import Names
from beancount_rag.linking.term_index import TYPO
from beancount_rag.reading.reader import Reading
from beancount_rag.reading.words import content_terms

_OR = re.compile(r"\b(?:and|or|plus|und|oder|sowie|et|ou|y|o|و|یا)\b|[,+&/、]|以及|还有|[和与與及或跟]", re.I)
MAX_PHRASES = 6


def _is_one_name(text: str, names: Names) -> bool:
    """ "Marks & Spencer", "phone and internet"."""
    indexes = (names.accounts.index, *(c.index for c in names.catalogues.values()))
    return any(index.cover(content_terms(text)).best >= TYPO for index in indexes)


def alternatives(reading: Reading, role: str, names: Names) -> list[list[str]]:
    """Groups of which any may match ("Uber and Lyft"); within one, all must ("coffee at Aldi")."""
    text = reading.question.text
    groups: list[list[str]] = []
    spans = reading.spans(role)
    for index, span in enumerate(spans):
        start = spans[index - 1].end if index else 0
        between = text[start : span.start]
        joiner = _OR.search(between)
        # A comma alone lists only where the question has a list: "wells fargo, savings" has none.
        listing = joiner and (joiner[0] != "," or len(spans) > 2) and len(between.split()) <= 4
        if index and listing and len(between) < 6 and _is_one_name(text[spans[index - 1].start : span.end], names):
            groups[-1][-1] += between + span.text
            continue
        if not index or listing or role == "not":
            groups.append([])
        whole = role != "not" and _is_one_name(span.text, names)
        first, *rest = [span.text] if whole else [p.strip() for p in _OR.split(span.text) if p.strip()] or [span.text]
        groups[-1].append(first)
        groups += [[part] for part in rest]
    return groups


def split_at_name(text: str, names: Names) -> list[str] | None:
    """ "Verizon phone" as a payee and the rest, where a phrase begins or ends with a name."""
    words = text.split()
    indexes = [names.catalogues[source].index for source in ("payees", "tags", "commodities")]
    for size in range(len(words) - 1, 0, -1):
        for name, rest in ((words[:size], words[size:]), (words[-size:], words[:-size])):
            wanted = content_terms(" ".join(name))
            if content_terms(" ".join(rest)) and any(i.cover(wanted).best >= TYPO for i in indexes):
                return [" ".join(name), " ".join(rest)]
    return None
