"""What an edited query teaches about the phrase that its question was about."""

from __future__ import annotations

from typing import TYPE_CHECKING

from beancount_rag.history.taught import Alias
from beancount_rag.query import tree
from beancount_rag.query.parts import leading_conditions, names_of, selections
from beancount_rag.query.text_parser import from_text

if TYPE_CHECKING:
    from beancount_rag.ask.answer import Interpretation
    from fava_ext.editor.outline import Part

_COLUMNS = {"accounts": ["account"], "payees": ["payee", "party"], "tags": ["tag"]}


def _topic(text: str) -> dict[str, list[str]]:
    """The main selection's names by their kind, and the words that it searches for."""
    main = next(selections(from_text(text)), tree.Query(""))
    tests = leading_conditions(main)[0]
    words = [test.words for test in tests if isinstance(test, tree.Mentions | tree.About)]
    names = {
        kind: [n for c in columns for n in names_of(main, c)] for kind, columns in _COLUMNS.items()
    }
    return names | {"words": words}


def is_about_phrase(part: Part, read: Interpretation, edited: str) -> bool:
    """Whether a part of the main selection is what the phrase was read as, or takes its place."""
    before, after = _topic(read.query), _topic(edited)
    kinds = [kind for kind in before if before[kind]]
    if not read.phrase or not kinds:
        return False
    kind = {"Account": "accounts", "Payee": "payees"}.get(part.title)
    is_vacant = not any(after[own] for own in kinds)
    return part.is_topic or (kind is not None and (kind in kinds or is_vacant))


def lesson(read: Interpretation, edited: str) -> tuple[str, Alias] | None:
    """The phrase and its new meaning, if the edit changed what it was read as to one kind of name.

    A name of another kind that is only added narrows the question, and says nothing of the phrase.
    """
    before, after = _topic(read.query), _topic(edited)
    changed = [kind for kind in before if before[kind] != after[kind]]
    meant = [kind for kind in changed if after[kind]]
    if not read.phrase or not any(before[kind] for kind in changed) or len(meant) != 1:
        return None
    return (read.phrase, Alias(meant[0], (*after[meant[0]],))) if meant[0] in _COLUMNS else None
