"""A query being edited: its outline for the page, a part's menu, and the tree after a choice."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, islice

from beancount_rag.ask.answer import Interpretation
from beancount_rag.errors import StaleError
from beancount_rag.query import tree
from beancount_rag.query.parts import selections
from beancount_rag.query.text_form import to_text
from beancount_rag.query.text_parser import from_text
from fava_ext.editor import teaching
from fava_ext.editor.choice import Choice, digest
from fava_ext.editor.outline import Block, Part, outline
from fava_ext.editor.vocabulary import Vocabulary
from fava_ext.incognito import Mask
from fava_ext.responses import Json

CHOICES_SHOWN = 80
#: The key of the choice that removes a part.
REMOVE = "remove"
CHANGED = "The question is now read in another way. Reload the page, and change it again."


def _distinct(choices: Iterator[Choice]) -> Iterator[Choice]:
    seen = set()
    for choice in choices:
        if choice.label not in seen:
            seen.add(choice.label)
            yield choice


class Edited:
    """One query, given in its text form."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self.text, self._vocabulary = text, vocabulary

    @cached_property
    def _whole(self) -> Block:
        return outline(from_text(self.text), self._vocabulary)

    def _find(self, part_id: str) -> tuple[Block, Part]:
        for block in self._whole.walk():
            for part in block.parts:
                if part.id == part_id:
                    return block, part
        raise StaleError(CHANGED)

    def _twins(self, block: Block, part: Part) -> list[tuple[Block, Part]]:
        """The same part on the other sides of a comparison."""
        sides = [
            b
            for b in self._whole.walk()
            if not b.is_inner and b.parts and b.parts[0].title == "Source"
        ]
        others = (
            [side for side in sides if side is not block] if any(s is block for s in sides) else []
        )
        same = (part.title, part.label)
        return [
            (b, p)
            for b in others
            for p in b.parts
            if (p.title, p.label) == same and p.title != "Side"
        ]

    def _on_every_side(self, block: Block, part: Part) -> bool | None:
        """Whether a change is likely meant for every side. None if only this one has the part."""
        others = [other.node for other, _ in self._twins(block, part)]
        if not others:
            return None
        periods = {node.period for node in (block.node, *others) if isinstance(node, tree.Query)}
        is_shared = bool(part.label) or part.title == "Grouping" or len(periods) > 1
        # Sides that are alike in everything are waiting to be told apart.
        return is_shared and block.node not in others and part.title not in ("Then", "Ranking")

    def _teaches(self, block: Block, part: Part, read: Interpretation | None) -> bool:
        """Whether a change here would say what the question's phrase means."""
        if not read or block.node is not next(selections(self._whole.node), None):
            return False
        return teaching.is_about_phrase(part, read, self.text)

    def _shown(self, block: Block, mask: Mask, read: Interpretation | None) -> Json:
        def shown(part: Part) -> Json:
            is_date = part.title == "Period" and not block.blocks
            return {
                "id": part.id,
                "label": part.label if is_date else mask(part.label),
                "is_removable": part.is_removable,
                "teaches": self._teaches(block, part, read),
                "on_every_side": self._on_every_side(block, part),
            }

        lines = groupby(block.parts, lambda part: part.title)
        return {
            "title": block.title,
            "lines": [{"title": title, "parts": [*map(shown, parts)]} for title, parts in lines],
            "blocks": [self._shown(inner, mask, read) for inner in block.blocks],
        }

    def shown(self, mask: Mask, read: Interpretation | None) -> Json:
        """`read` is the question's own reading. By `seen` later requests name this query."""
        whole = self._shown(self._whole, mask, read)
        return {"seen": digest(self.text), "text": mask(self.text), "outline": whole}

    def _choices(self, part: Part, typed: str) -> list[Choice]:
        others = (choice for choice in part.menu(typed.strip()) if choice.label != part.label)
        return [*islice(_distinct(others), CHOICES_SHOWN + 1)]

    def menu(self, part_id: str, typed: str, mask: Mask) -> Json:
        """What a part can be changed to."""
        found = self._choices(self._find(part_id)[1], typed)
        choices = [
            {
                "key": choice.key,
                "label": choice.label
                if isinstance(choice.value, tree.When)
                else mask(choice.label),
                "hint": mask(choice.hint),
                "begins": choice.begins,
            }
            for choice in found[:CHOICES_SHOWN]
            if mask(choice.begins) == choice.begins
        ]
        return {"choices": choices, "has_more": len(found) > CHOICES_SHOWN}

    def changed(self, part_id: str, typed: str, key: str, *, on_every_side: bool) -> str:
        """The query's text after a choice from a part's menu."""
        block, part = self._find(part_id)
        values = {c.key: c.value for c in self._choices(part, typed) if not c.begins}
        values |= {REMOVE: None} if part.is_removable else {}
        if key not in values:
            raise StaleError(CHANGED)
        text = to_text(part.put(values[key]))
        for _, twin in self._twins(block, part) if on_every_side else ():
            text = to_text(Edited(text, self._vocabulary)._find(twin.id)[1].put(values[key]))
        return text
