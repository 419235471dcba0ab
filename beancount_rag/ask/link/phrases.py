"""How the words of one role divide into phrases."""

from __future__ import annotations

import re
from dataclasses import dataclass

from beancount_rag.index.names import Names
from beancount_rag.models.reader import Reading, Span
from beancount_rag.text.spellings import TYPO
from beancount_rag.text.words import content_terms, is_grammar

_OR = re.compile(
    r"\b(?:and|or|plus|und|oder|sowie|et|ou|y|o|و|یا)\b|[,+&/、]|以及|还有|[和与與及或跟]", re.I
)


def _is_one_name(text: str, names: Names) -> bool:
    """Such as "Marks & Spencer", which is no list."""
    indexes = (names.accounts.index, *(c.index for c in names.catalogues.values()))
    return any(index.cover(content_terms(text)).best >= TYPO for index in indexes)


@dataclass
class Group:
    """Phrases that must all hold: "coffee at Aldi"."""

    parts: list[str]
    #: All of them read as one phrase.
    whole: str
    #: For each part, the tagger's belief that it matters at all.
    sureness: list[float]

    @classmethod
    def of(cls, text: str, sureness: float = 1.0) -> Group:
        """A group of one phrase."""
        return cls([text], text, [sureness])


def _listed(span: Span, names: Names) -> list[str]:
    if span.role != "not" and _is_one_name(span.text, names):
        return [span.text]
    return [part.strip() for part in _OR.split(span.text) if part.strip()] or [span.text]


def alternatives(reading: Reading, role: str, names: Names) -> list[Group]:
    """Groups of which any may match: "Shell and Esso"."""
    text, spans = reading.question.text, reading.spans(role)
    groups: list[Group] = []
    for before, span in zip([None, *spans], spans, strict=False):
        between = text[before.end : span.start] if before else ""
        joiner = _OR.search(between)
        # A comma alone lists only where the question has a list: "Barclays, savings" has none.
        listing = (
            joiner
            and (joiner[0] != "," or len(spans) > 2 or role == "not")
            and len(between.split()) <= 5
        )
        if (
            before
            and listing
            and len(between) < 6
            and _is_one_name(text[before.start : span.end], names)
        ):
            groups[-1].parts[-1] += between + span.text
            groups[-1].whole += between + span.text
            continue
        first, *rest = _listed(span, names)
        if before is None or listing:
            groups.append(Group.of(first, span.sureness))
        else:
            is_close = len(between.split()) <= 2 and all(map(is_grammar, between.split()))
            groups[-1].whole += (between if is_close else " ") + first
            groups[-1].parts.append(first)
            groups[-1].sureness.append(span.sureness)
        groups += [Group.of(part, span.sureness) for part in rest]
    return _sharing_a_qualifier(groups)


def _sharing_a_qualifier(groups: list[Group]) -> list[Group]:
    """In "Lidl and Aldi, for wine" the wine goes with both."""
    qualified = [group for group in groups if group.parts[1:]]
    if len(groups) < 2 or len(qualified) != 1 or qualified[0] not in (groups[0], groups[-1]):
        return groups
    (own,) = qualified
    extra = slice(1, None) if own is groups[-1] else slice(-1)
    return [
        group
        if group is own
        else Group(
            group.parts + own.parts[extra],
            " ".join(group.parts + own.parts[extra]),
            group.sureness + own.sureness[extra],
        )
        for group in groups
    ]


def split_at_name(text: str, names: Names) -> list[str] | None:
    """A name that a phrase begins or ends with, and the rest: "Shell" and "fuel"."""
    words = text.split()
    indexes = [names.catalogues[source].index for source in ("payees", "tags", "commodities")]
    for size in range(len(words) - 1, 0, -1):
        for name, rest in ((words[:size], words[size:]), (words[-size:], words[:-size])):
            wanted = content_terms(" ".join(name))
            if content_terms(" ".join(rest)) and any(i.cover(wanted).best >= TYPO for i in indexes):
                return [" ".join(name), " ".join(rest)]
    return None
