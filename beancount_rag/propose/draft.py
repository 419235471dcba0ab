"""A proposed entry, how far to trust it, and its JSON."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from beancount.core import data

from beancount_rag.errors import DraftError
from beancount_rag.reflection import Citation, Json, Reflection, Status
from beancount_rag.review.queued import QueuedDraft, confirmed

#: The chance of being right from which a draft gets IsUse 2, 3, 4 and 5. They are stricter than
#: an answer's, since a wrong entry stays in the books.
USE_LEVELS = (0.3, 0.6, 0.9, 0.97)
SURE = USE_LEVELS[2]
#: Stricter still for an import, whose accepted entries nobody reads.
UNATTENDED_LEVELS = (0.3, 0.6, 0.95, 0.98)


@dataclass(frozen=True)
class Need:
    """Something that the sentence does not say and the ledger does not tell."""

    #: amount, date, account, paid-from or owed-on.
    what: str
    question: str
    #: Likely replies, and how one is worded when it is added to the sentence.
    choices: Sequence[str] = ()
    wording: str = "{}"


class MissingError(DraftError):
    """No draft can be made until this is answered."""

    def __init__(self, need: Need) -> None:
        super().__init__(need.question)
        self.need = need


@dataclass(frozen=True)
class Draft:
    """A proposed entry with its reasons and scores, or what is needed to make one."""

    status: Status
    #: Why it is booked so, why it is doubtful, or what is missing.
    text: str
    reflection: Reflection
    #: The entry and its Beancount text, which Beancount has checked. None if declined.
    transaction: data.Transaction | None = None
    entry: str | None = None
    chance: float = 0.0
    #: The precedents, best first.
    entries: Sequence[Citation] = ()
    #: The likeliest accounts for the side that was guessed, with their chances.
    guesses: Sequence[tuple[str, float]] = ()
    needs: Sequence[Need] = ()
    #: The entry that it seems to repeat.
    duplicate: data.Directive | None = None
    #: Whether the merchant has precedents of its own.
    known_merchant: bool = False
    warnings: Sequence[str] = ()

    def queued(self, key: str, sentence: str, today: date) -> QueuedDraft:
        """The draft as the review queue keeps it."""
        entry = confirmed(self.entry or "")
        return QueuedDraft(key, sentence, today, entry, self.text, self.reflection.is_use)

    def to_json(self) -> Json:
        """Plain values for `json.dumps`. Money is a decimal string, never a float."""
        postings = self.transaction.postings if self.transaction else []
        twin = Citation(self.duplicate) if self.duplicate else None
        return {
            "status": self.status,
            "text": self.text,
            "entry": self.entry,
            "date": self.transaction.date.isoformat() if self.transaction else None,
            "payee": self.transaction.payee if self.transaction else None,
            "narration": self.transaction.narration if self.transaction else None,
            "postings": [
                {
                    "account": p.account,
                    "number": f"{p.units.number:f}",
                    "currency": p.units.currency,
                }
                for p in postings
                if p.units is not None
            ],
            "reflection": dict(vars(self.reflection)),
            "entries": [
                {"filename": c.filename, "lineno": c.lineno, "is_rel": c.is_rel}
                for c in self.entries
            ],
            "guesses": [
                {"account": account, "chance": round(chance, 3)} for account, chance in self.guesses
            ],
            "needs": [
                {"what": need.what, "question": need.question, "choices": list(need.choices)}
                for need in self.needs
            ],
            "duplicate": twin and {"filename": twin.filename, "lineno": twin.lineno},
            "warnings": list(self.warnings),
        }


def no_draft(text: str, needs: Sequence[Need] = (), entries: Sequence[Citation] = ()) -> Draft:
    """The reply that no entry can be drafted, and why."""
    is_rel = max((citation.is_rel or 0 for citation in entries), default=None)
    reflection = Reflection(bool(entries), is_rel, "none", 1)
    return Draft("declined", text, reflection, entries=entries, needs=needs)


def repeating(original: data.Transaction) -> str:
    """The warning that a draft repeats this entry."""
    name = original.payee or original.narration
    return f"It seems to repeat the entry of {original.date}, “{name}”."
