"""Gives a worked-out entry its scores, its flag and its reason, and has Beancount check it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from beancount.core import data, flags
from beancount.core.amount import Amount

from beancount_rag.errors import DraftError
from beancount_rag.history.accounts.prediction import Guess, Ranking
from beancount_rag.ledger.draft_marks import GUESSES, REASON, guesses_text
from beancount_rag.propose.checking import Checker
from beancount_rag.propose.draft import USE_LEVELS, Draft, Need, no_draft, repeating
from beancount_rag.propose.splits import Legs, Split
from beancount_rag.reflection import Citation, Reflection

_WORTH_NAMING = 0.02


def postings_of(legs: Legs) -> list[data.Posting]:
    """A posting for each account and currency."""
    return [
        data.Posting(account, Amount(number, currency), None, None, None, None)
        for (account, currency), number in legs.items()
    ]


def in_usual_order(postings: Sequence[data.Posting], guess: Guess) -> list[data.Posting]:
    """The postings in the owner's order. The wallet's is given last, and may come first."""
    model = [*guess.own, *guess.others][:1]
    first = model[0].entry.postings[0].units if model else None
    *rest, wallet = postings
    if first and wallet.units and (first.number or 0) * (wallet.units.number or 0) > 0:
        return [wallet, *rest]
    return [*rest, wallet]


def citations(guess: Guess) -> list[Citation]:
    """A guess's most alike precedents, with their relevance."""
    return [Citation(precedent.entry, float(is_rel)) for precedent, is_rel in guess.cited]


def _reason(ranking: Ranking, name: str, sure: float) -> str:
    best = ranking.guesses[0]
    called = f"“{name[:60]}”" if name else "this"
    if not best.own_count:
        new = f"{called} has no precedent" if name else "Nothing says what this is"
        if ranking.seen:
            return f"{called} has not been booked to {best.account} before."
        if best.chance >= sure:
            like = "Entries like it go to" if best.cited else "By its meaning it belongs in"
            return f"{like} {best.account}."
        return f"{new}, and {best.account} is a guess."
    doubted = best.chance < sure and best.own_count == ranking.seen
    but = ", but this one may differ" * doubted
    if ranking.seen == 1:
        return f"The one earlier entry for {called} went to {best.account}{but}."
    count = f"{best.own_count} of the {ranking.seen}"
    if best.own_count == ranking.seen:
        count = "Both" if ranking.seen == 2 else f"All {ranking.seen}"
    return f"{count} earlier entries for {called} went to {best.account}{but}."


@dataclass
class Case:
    """All that speaks for and against a draft."""

    reason: str = ""
    chance: float = 1.0
    #: Any of these keeps the draft from being accepted, whatever its chance.
    doubts: list[str] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)
    cited: list[Citation] = field(default_factory=list)
    guesses: list[tuple[str, float]] = field(default_factory=list)
    known_merchant: bool = False
    duplicate: data.Transaction | None = None
    levels: Sequence[float] = USE_LEVELS

    @property
    def sure(self) -> float:
        """The chance from which the draft gets IsUse 4."""
        return self.levels[2]

    def weigh_category(self, ranking: Ranking, name: str) -> None:
        """Takes in the chance, the reason and the precedents of the likeliest account."""
        best = ranking.guesses[0]
        self.reason = f"{self.reason} {_reason(ranking, name, self.sure)}".strip()
        self.chance *= best.chance
        self.cited += citations(best)
        self.known_merchant = bool(ranking.seen)
        self.guesses = self.guesses or [
            (guess.account, guess.chance)
            for guess in ranking.guesses[:3]
            if guess is best or guess.chance >= _WORTH_NAMING
        ]

    def weigh_split(self, split: Split) -> None:
        """Takes in the chance and the doubt of a split, and cites its model first."""
        self.chance *= split.chance
        self.doubts += filter(None, [split.doubt])
        if split.chance < self.sure and not split.doubt:
            self.reason += " Such entries are not always split over the same accounts."
        if split.model:
            model = split.model.entry
            others = [citation for citation in self.cited if citation.entry is not model]
            is_rel = max((citation.is_rel or 0 for citation in self.cited), default=0.5)
            self.cited = [Citation(model, is_rel), *others]

    def note_duplicate(self, original: data.Transaction) -> None:
        """Adds the doubt that the draft repeats this entry."""
        self.duplicate = original
        self.doubts.append(repeating(original))


def judged(entry: data.Transaction, case: Case, checker: Checker, min_use: int) -> Draft:
    """The draft of an entry: accepted, flagged, or declined if Beancount refuses it."""
    is_use = 1 + sum(case.chance >= level for level in case.levels)
    is_use = min(is_use, 3) if case.doubts or case.needs else is_use
    text = " ".join([*case.doubts, case.reason, *(need.question for need in case.needs)]).strip()
    meta = {key: value for key, value in entry.meta.items() if key not in (REASON, GUESSES)}
    accepted = is_use >= min_use
    if not accepted:
        meta[REASON] = text
        if case.guesses and case.guesses[0][1] < case.sure:
            meta[GUESSES] = guesses_text(case.guesses)
    entry = entry._replace(meta=meta, flag=flags.FLAG_OKAY if accepted else flags.FLAG_WARNING)
    source = checker.as_text(entry)
    try:
        checker.checked(source)
    except DraftError as error:
        return no_draft(str(error), entries=case.cited)
    is_rel = max((citation.is_rel or 0 for citation in case.cited), default=None)
    is_sup = "full" if is_use > 3 else "partial" if case.cited else "none"
    return Draft(
        "answered" if accepted else "flagged",
        text,
        Reflection(True, is_rel, is_sup, is_use),
        transaction=entry,
        entry=source,
        chance=case.chance,
        entries=case.cited,
        guesses=case.guesses,
        needs=case.needs,
        duplicate=case.duplicate,
        known_merchant=case.known_merchant,
    )
