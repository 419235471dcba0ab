"""What a part of a query can be changed to, and how typing narrows that down."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.text_parser import from_text
from beancount_rag.text.words import fold


@dataclass(frozen=True)
class Choice:
    """One entry of a part's menu."""

    label: str
    #: What takes the part's place.
    value: Any = None
    hint: str = ""
    #: For an entry that needs more words: those that it puts in the field.
    begins: str = ""

    @property
    def key(self) -> str:
        """What the page sends back when this is picked."""
        return digest(self.label)


#: A part's menu, given what was typed.
Menu = Callable[[str], Iterable[Choice]]


def digest(text: str) -> str:
    """A short name for a text that does not show it."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def matching(choices: Iterable[Choice], typed: str) -> list[Choice]:
    """The choices whose label has every typed word, those that are, end or begin so first."""
    wanted = fold(typed.strip())
    if not wanted:
        return list(choices)

    def rank(choice: Choice) -> tuple[bool, bool, bool]:
        label = fold(choice.label)
        begins_a_word = re.search(rf"(?<!\w){re.escape(wanted)}", label)
        return label != wanted, not label.endswith(f":{wanted}"), not begins_a_word

    found = (c for c in choices if all(word in fold(c.label) for word in wanted.split()))
    return sorted(found, key=rank)


def parsed(text: str) -> tree.Expression | None:
    """The query in a text, or None if it is none, or not yet one."""
    try:
        return from_text(text)
    except QueryError:
        return None


def parsed_step(text: str) -> tree.Step | None:
    """One step in the text form."""
    query = parsed(f"postings | {text}")
    return query.steps[0] if isinstance(query, tree.Query) and len(query.steps) == 1 else None


def parsed_number(text: str) -> tree.Number | None:
    """A number, perhaps with a unit, as people type it: 1,200.50 usd."""
    is_grouped = re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?( ?\D*)", text.strip())
    number = parsed((text.replace(",", "") if is_grouped else text).upper())
    return number if isinstance(number, tree.Number) else None
