"""What reconciling an account has found, and its JSON."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from beancount_rag.history.matching.pairs import WINDOW_DAYS
from beancount_rag.history.proof.explanations import Explanation
from beancount_rag.ledger.legs import Leg
from beancount_rag.reconcile.closing import Assertion, Closing
from beancount_rag.reconcile.comparing import Comparison
from beancount_rag.reconcile.differing import Differing
from beancount_rag.reconcile.pairing import UNRELATED, Match
from beancount_rag.reconcile.postings import Posted
from beancount_rag.reconcile.statement import Layout, Row
from beancount_rag.reflection import Json


def _place(leg: Leg) -> Json:
    meta = leg.transaction.meta
    return {"filename": meta.get("filename"), "lineno": meta.get("lineno")}


def _movement_json(own: Row | Posted) -> Json:
    amount = {"number": f"{own.number:f}", "currency": own.currency}
    return {"date": own.date.isoformat(), **amount, "text": own.words}


def row_json(row: Row) -> Json:
    """A statement's row as plain values, with its line in the file."""
    return _movement_json(row) | {"line": row.line}


def _entry_json(own: Posted) -> Json:
    return _place(own.legs[0]) | _movement_json(own)


def _differing_json(own: Differing) -> Json:
    numbers = {"number": f"{own.row.number:f}", "booked": f"{own.posting.number:f}"}
    return _entry_json(own.posting) | numbers | {"slip": own.slip or None, "row": row_json(own.row)}


def _match_json(own: Match) -> Json:
    return {"rows": [*map(row_json, own.rows)], "entries": [*map(_entry_json, own.postings)]}


def _explanation_json(own: Explanation) -> Json:
    told = {"cause": own.cause, "text": own.clause, "chance": round(own.chance, 3)}
    number = None if own.number is None else f"{own.number:f}"
    return told | {"number": number, "entries": [*map(_place, own.legs)]}


def _closing_json(own: Closing) -> Json:
    numbers = {name: f"{getattr(own, name):f}" for name in ("bank", "books", "difference")}
    return {"date": own.day.isoformat(), "currency": own.currency, **numbers} | {
        "parts": {cause: f"{number:f}" for cause, number in own.parts.items()},
        "explanations": [*map(_explanation_json, own.rivals)],
    }


def _assertion_json(own: Assertion) -> Json:
    return {"line": own.line, "proved": own.is_proved, "in_ledger": own.is_in_ledger}


@dataclass(frozen=True)
class Reconciliation:
    """An account against a statement, or a balance alone. Numbers have the ledger's sign."""

    account: str
    #: One of each for every currency. A statement without a balance has no closing.
    comparisons: Sequence[Comparison] = ()
    closings: Sequence[Closing] = ()
    #: The `balance` lines to add, for the currencies in which all agrees.
    assertions: Sequence[Assertion] = ()
    #: How the statement was read, as terms with their descriptions.
    facts: Sequence[tuple[str, str]] = ()
    warnings: Sequence[str] = ()
    signature: str = ""
    layout: Layout = field(default_factory=Layout)
    #: False where it may be misread or another account's, so that nothing is added unseen.
    is_trusted: bool = True
    #: False where lines of the statement were left out with a warning.
    is_whole: bool = True

    @property
    def matched(self) -> int:
        """How many of the statement's rows the books have."""
        return sum(len(match.rows) for own in self.comparisons for match in own.matches)

    @property
    def missing(self) -> list[Row]:
        """The rows that the books lack."""
        return [row for own in self.comparisons for row in own.missing]

    @property
    def extra(self) -> list[Posted]:
        """The postings that the statement lacks."""
        return [posting for own in self.comparisons for posting in own.extra]

    @property
    def differing(self) -> list[Differing]:
        """The payments that the books have with another amount."""
        return [pair for own in self.comparisons for pair in own.differing]

    @property
    def outstanding(self) -> list[Posted]:
        """The postings that may be on the statement before or after."""
        return [posting for own in self.comparisons for posting in own.outstanding]

    @property
    def unusual(self) -> list[Match]:
        """The matches that are worth a look: sums, long delays, and words that stand out."""
        every = [match for own in self.comparisons for match in own.matches]
        are_words_usual = 5 * sum(match.agreement < UNRELATED for match in every) <= len(every)
        return [
            match
            for match in every
            if len(match.rows) + len(match.postings) > 2
            or abs(match.rows[0].days_after(match.postings[0])) > 2 * WINDOW_DAYS
            or (are_words_usual and match.agreement < UNRELATED)
        ]

    @property
    def is_reconciled(self) -> bool:
        """Whether nothing is left out, missing, extra or different, and the balances agree."""
        has_differences = self.missing or self.extra or self.differing
        return self.is_whole and not has_differences and all(own.agrees for own in self.closings)

    def to_json(self) -> Json:
        """Plain values for `json.dumps`. Money is a decimal string, never a float."""
        first = min((own.first.isoformat() for own in self.comparisons), default=None)
        last = max((own.last.isoformat() for own in self.comparisons), default=None)
        return {
            "account": self.account,
            "reconciled": self.is_reconciled,
            "first": first,
            "last": last,
            "matched": self.matched,
            "missing": [*map(row_json, self.missing)],
            "extra": [*map(_entry_json, self.extra)],
            "differing": [*map(_differing_json, self.differing)],
            "outstanding": [*map(_entry_json, self.outstanding)],
            "unusual": [*map(_match_json, self.unusual)],
            "closing": [*map(_closing_json, self.closings)],
            "assertions": [*map(_assertion_json, self.assertions)],
            "reading": {term.lower(): text for term, text in self.facts},
            "warnings": list(self.warnings),
        }
