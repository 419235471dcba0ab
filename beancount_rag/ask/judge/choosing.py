"""Names for a question's readings, and the user's changes to one of them."""

from __future__ import annotations

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from beancount_rag.ask.correction import Correction
from beancount_rag.ask.judge.critic import Verdict
from beancount_rag.ask.parse import editing
from beancount_rag.ask.parse.parse import Parse
from beancount_rag.ask.parse.scopes import Scopes
from beancount_rag.ask.parse.subjects import Lookup, subject_of
from beancount_rag.errors import CorrectionError
from beancount_rag.ledger.books import Books
from beancount_rag.query import tree
from beancount_rag.query.parts import selections
from beancount_rag.query.sources import SOURCES
from beancount_rag.query.text_form import to_text
from beancount_rag.query.tree import Expression


def _undated(part: tree.Node) -> tree.Node:
    return tree.When("") if isinstance(part, tree.When) else part


def reading_keys(verdicts: Sequence[Verdict]) -> list[str]:
    """A name for each reading that holds on other days, when "last month" is another month."""
    candidates = [verdict.attempt.candidate for verdict in verdicts]
    shapes = [to_text(tree.rewritten(candidate.query, _undated)) for candidate in candidates]
    # Readings that differ only in their dates are told apart by the order of those.
    dated = [(-candidate.dates, to_text(candidate.query)) for candidate in candidates]
    pairs = list(zip(shapes, dated, strict=True))
    places = [len({d for s, d in pairs if s == shape and d < own}) for shape, own in pairs]
    texts = (f"{shape} {place}" for shape, place in zip(shapes, places, strict=True))
    return [hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12] for text in texts]


def choice_of(correction: Correction, keys: Sequence[str]) -> int | None:
    """The number of the chosen reading, or None if it is no longer on offer."""
    if isinstance(correction.choice, str):
        return keys.index(correction.choice) if correction.choice in keys else None
    if not 0 <= correction.choice < len(keys):
        raise CorrectionError(f"This question has no reading number {correction.choice}.")
    return correction.choice


def _known_account(name: str, books: Books) -> str:
    """As the ledger spells it, which may be with its accents in another Unicode form."""
    for form in ("NFC", "NFD"):
        for spelling in (name, unicodedata.normalize(form, name)):
            if books.with_children([spelling]):
                return spelling
    raise CorrectionError(f"The ledger has no account {name}.")


def _with_accounts(query: Expression, names: Sequence[str], lookup: Lookup) -> Expression:
    accounts = tree.named("account", [_known_account(name, lookup.books) for name in names])

    def change(parse: Parse) -> Parse:
        # They stand for the words that named accounts, or else for a topic that was searched for.
        subject = "account" if "account" in map(subject_of, parse.topic) else "text"
        replaced = (subject, "role", "root")
        others = (condition for condition in parse.topic if subject_of(condition) not in replaced)
        return replace(parse, topic=(accounts, *others))

    edited = editing.reselected(query, change, Scopes(lookup))
    sources = [SOURCES[str(side.source)] for side in selections(edited) if side.source in SOURCES]
    if accounts not in tree.walk(edited) or any("account" not in s.fields for s in sources):
        raise CorrectionError("This query is not about accounts, so it cannot be given others.")
    return edited


def corrected(query: Expression, correction: Correction, lookup: Lookup) -> Expression:
    """The query with the user's accounts and period in place of its own."""
    if correction.accounts:
        query = _with_accounts(query, correction.accounts, lookup)
    if period := correction.period:
        if period.first and period.last and period.first > period.last:
            raise CorrectionError(f"The period ends on {period.last}, before it begins.")
        if not any(selections(query)):
            raise CorrectionError("This query selects nothing, so it cannot be given a period.")
        query = editing.with_periods(query, [period], shift=False)
    return query
