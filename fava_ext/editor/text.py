"""A query edited as text: where its mistake is, and the digits that incognito hid in it."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from beancount_rag.errors import QueryError
from beancount_rag.query import tree
from beancount_rag.query.text_form import to_text
from fava_ext.incognito import Mask

_WORD = re.compile(r"[\w.]+|.", re.DOTALL)
_AT_CHARACTER = re.compile(r"At character (\d+), “.*?”: ", re.DOTALL)
_JSON_PATH = re.compile(r" \(\$[\w.\[\]]*\)(?=:)")


def unmasked(edited: str, original: str, mask: Mask) -> str:
    """The edited text, with the original's digits wherever their mask was left as it was."""
    masked = mask(original)
    if masked == original:
        return edited
    before, after = [*_WORD.finditer(masked)], _WORD.findall(edited)
    matcher = SequenceMatcher(None, [word[0] for word in before], after, autojunk=False)
    for old, new, length in matcher.get_matching_blocks():
        kept = before[old : old + length]
        after[new : new + length] = [original[word.start() : word.end()] for word in kept]
    return "".join(after)


def _spellings(node: object) -> list[str]:
    """How a part may have been written, the fullest way first."""
    if not isinstance(node, tree.Node):
        return []
    leaves = (
        getattr(own, name, None)
        for own in tree.walk(node)
        for name in ("value", "function", "source")
    )
    return [to_text(node), *(leaf for leaf in leaves if isinstance(leaf, str) and leaf)]


def mistake(error: QueryError, text: str) -> tuple[str, tuple[int, int] | None]:
    """The message for someone who sees the text, and the characters that it is about."""
    message = _JSON_PATH.sub("", str(error), 1)
    if found := _AT_CHARACTER.match(message):
        start, problem = int(found[1]) - 1, message[found.end() :]
        word = _WORD.match(text, start)
        return problem[:1].upper() + problem[1:], (start, word.end() if word else start)
    if message.startswith("At the end"):
        return message, (len(text), len(text))
    for spelling in _spellings(error.node):
        if found := re.search(rf"(?<!\w){re.escape(spelling)}(?!\w)", text):
            return message, found.span()
    return message, None
