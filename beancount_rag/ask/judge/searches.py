"""Checks the searches of a written query, which no trained critic has seen."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from beancount_rag.ask.judge.attempts import Attempt, attempt
from beancount_rag.ask.link.linker import Linker
from beancount_rag.query import tree
from beancount_rag.query.context import Context
from beancount_rag.query.view import View


def search_caveats(one: Attempt, linker: Linker, context: Context, view: View) -> Iterator[str]:
    """Where a `mentions` found look-alikes, or passed over entries that have its words."""
    query, wider = one.candidate.query, dict[tree.Node, tree.Node]()
    for part in dict.fromkeys(tree.walk(query)):
        if isinstance(part, tree.Mentions) and part.strictness == "usually":
            if linker.is_guess(part.words):
                yield f"This counts entries that do not name “{part.words}”, and only resemble it."
            if linker.search(literal := tree.Mentions(part.words, "literally")).condition.keys:
                wider[part] = tree.Or((part, literal))
    if wider:
        widened = replace(one.candidate, query=tree.rewritten(query, lambda n: wider.get(n, n)))
        if not attempt(widened, context, view).is_answered_by(one):
            yield "Some entries have the words that were searched for, and were not counted."
