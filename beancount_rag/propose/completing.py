"""Completes half-booked transactions, such as an importer makes of a bank statement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from beancount.core import data, flags, interpolate
from beancount.core.amount import Amount

from beancount_rag.errors import DraftError
from beancount_rag.history.accounts.prediction import AccountPredictor, Ranking
from beancount_rag.history.chart import usual_unit
from beancount_rag.history.duplicates.originals import Originals
from beancount_rag.history.merchants import SAME
from beancount_rag.history.placeholders import is_placeholder
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.draft_marks import BANK_TEXT
from beancount_rag.models.meanings import Meanings
from beancount_rag.models.scorer import Scorer
from beancount_rag.propose import habits
from beancount_rag.propose.checking import Checker, check_digits
from beancount_rag.propose.draft import SURE, UNATTENDED_LEVELS, Draft, no_draft
from beancount_rag.propose.judging import Case, judged, postings_of
from beancount_rag.propose.splits import CENT, Split, split
from beancount_rag.propose.typed_text import handed_on
from beancount_rag.reflection import Reflection
from beancount_rag.text.money import EXACT
from beancount_rag.text.name_words import is_bank_text



def _number(amount: Amount | None) -> Decimal | None:
    """None where the parser left a gap."""
    if isinstance(amount, Amount) and isinstance(amount.currency, str):
        return amount.number if isinstance(amount.number, Decimal) else None
    return None


def _residual(postings: list[data.Posting], books: Books) -> list[tuple[Decimal, str]]:
    """What the postings leave open, in each currency."""
    lots = interpolate.compute_residual(postings)
    residual = [(lot.units.number, lot.units.currency) for lot in lots]
    if not any(posting.price for posting in postings):
        return residual
    # A price leaves more decimals than money has.
    tolerances, found = interpolate.infer_tolerances(postings, books.options), []
    for number, currency in residual:
        rounded = number.quantize(min(usual_unit(currency, books), CENT), context=EXACT)
        if rounded and abs(number) > tolerances.get(currency, 0):
            found.append((rounded, currency))
    return found


class _Incomplete(NamedTuple):
    """An entry without its placeholders, what is known of it, and the placeholders' metadata."""

    entry: data.Transaction
    query: PartialEntry
    meta: data.Meta


def _incomplete(entry: data.Transaction, books: Books) -> _Incomplete | None:
    """None if the entry lacks nothing."""
    postings = [p for p in entry.postings if not is_placeholder(p.account, books)]
    unstated = [
        p for p in postings if _number(p.units) is None or (p.price and not _number(p.price))
    ]
    if len(postings) > 1 and (unstated or any(posting.cost for posting in postings)):
        return None
    if unstated or not postings:
        raise DraftError("The entry has no posting with an amount and a currency.")
    if postings[0].cost:
        raise DraftError("An entry with a cost cannot be completed: add its other side yourself.")
    residual = _residual(postings, books)
    if len(residual) > 1:
        raise DraftError("The entry is open in more than one currency.")
    if not residual:
        if len(postings) == 1:
            raise DraftError("The entry's amount is zero, so it has no other side.")
        return None
    number, currency = residual[0]
    side = max(postings, key=lambda posting: (_number(posting.units) or Decimal(0)) / number)
    texts = entry.payee or "", entry.narration or ""
    tags = frozenset(entry.tags or ())
    query = PartialEntry(entry.date, *texts, side.account, number, currency, tags, number < 0)
    replaced = handed_on([p for p in entry.postings if is_placeholder(p.account, books)])
    return _Incomplete(entry._replace(postings=postings), query, replaced)


@dataclass(frozen=True)
class Completer:
    """Finds the missing side of transactions."""

    predictor: AccountPredictor
    scorer: Scorer
    checker: Checker
    min_use: int

    def complete(self, entries: Sequence[data.Transaction], seen: Originals) -> list[Draft]:
        """One draft for each entry, in order."""
        drafts: dict[int, Draft] = {}
        incomplete = {}
        for place, entry in enumerate(entries):
            try:
                check_digits(entry)
                if found := _incomplete(entry, self.predictor.chart.books):
                    incomplete[place] = found
                else:
                    drafts[place] = self._as_it_is(entry)
            except DraftError as error:
                drafts[place] = no_draft(str(error))
        meanings = self.predictor.meanings([one.query for one in incomplete.values()])
        worked = {}
        for (place, one), meaning in zip(incomplete.items(), meanings, strict=True):
            try:
                worked[place] = self._worked_out(one, meaning)
            except DraftError as error:
                drafts[place] = no_draft(str(error))
        whole = {p: d.transaction for p, d in drafts.items()} | {p: w[0] for p, w in worked.items()}
        # A mere guess at the other side is no reason to take an entry for a new one.
        for place, (_, case) in worked.items():
            if case.chance < SURE and not case.known_merchant:
                whole[place] = incomplete[place].entry
        for place, original in zip(whole, seen.originals(list(whole.values())), strict=True):
            if original and place in worked:
                worked[place][1].note_duplicate(original)
            elif original:
                case = Case("The entry is complete as it is.")
                case.note_duplicate(original)
                worked[place] = entries[place], case
        for place, (entry, case) in worked.items():
            draft = judged(entry, case, self.checker, self.min_use)
            if place not in incomplete and draft.transaction and (booked := whole[place]):
                # Its text stays as typed, and its postings have every amount filled in.
                filled = draft.transaction._replace(postings=booked.postings)
                draft = replace(draft, transaction=filled)
            drafts[place] = draft
        return [drafts[place] for place in range(len(entries))]

    def _as_it_is(self, entry: data.Transaction) -> Draft:
        source = self.checker.as_text(entry)
        booked = self.checker.checked(source)._replace(meta=entry.meta)
        flagged = entry.flag == flags.FLAG_WARNING
        reflection = Reflection(False, None, "full", 3 if flagged else 5)
        text = "The entry is complete as it is."
        return Draft("flagged" if flagged else "answered", text, reflection, booked, source, 1.0)

    def _worked_out(
        self, incomplete: _Incomplete, meaning: Meanings
    ) -> tuple[data.Transaction, Case]:
        entry, query, meta = incomplete
        chart, known = self.predictor.chart, [posting.account for posting in entry.postings]
        ranking = self.predictor.rank(query, meaning, self.scorer, known)
        if not ranking.guesses:
            raise DraftError(f"No other account is open on {query.day} for {query.currency}.")
        if query.account in chart.ids and chart.is_flow[chart.ids[query.account]]:
            ranking = self._paid_from(query, meaning, ranking, known)
        best, case = ranking.guesses[0], Case(levels=UNATTENDED_LEVELS)
        payee = habits.usual_payee(self.predictor, ranking.match, query.payee or query.narration)
        case.weigh_category(ranking, payee or query.payee or query.narration)
        assert query.number is not None
        assert query.currency is not None
        is_one_sided = len(known) == 1 and query.account in chart.ids
        if is_one_sided and not chart.is_flow[chart.ids[known[0]]]:
            rest = split(best, query, self.predictor)
        else:
            rest = Split({(best.account, query.currency): -query.number})
        case.weigh_split(rest)
        tags = query.tags | habits.usual_tags(self.predictor, best.own, query.day)
        added = [
            p._replace(meta=meta) if meta and p.account == best.account else p
            for p in postings_of(rest.legs)
        ]
        entry = entry._replace(postings=[*entry.postings, *added], tags=tags)
        # "Shell Beach Cafe" holds a payee's name, and is somebody else.
        is_raw = is_bank_text(query.payee or query.narration) and best.own and best.chance >= SURE
        if payee and (ranking.match.score == SAME or is_raw):
            entry = self._with_payee(entry, payee, ranking)
        return entry, case

    def _paid_from(
        self, query: PartialEntry, meaning: Meanings, ranking: Ranking, known: Sequence[str]
    ) -> Ranking:
        """The category is given, and what is missing is the account that paid."""
        assert query.account is not None
        category = self.predictor.named(replace(query, account=None), meaning, query.account)
        allowed = self.predictor.chart.usable(query.day, query.currency, known)
        wallets = habits.usual_wallets(self.predictor, category, query.day, allowed)
        guesses = [
            replace(self.predictor.named(query, meaning, account), chance=chance)
            for account, chance in wallets
        ]
        return replace(ranking, guesses=guesses or ranking.guesses)

    def _with_payee(
        self, entry: data.Transaction, payee: str, ranking: Ranking
    ) -> data.Transaction:
        spellings = self.predictor.precedents.payees
        if any(entry.payee in spellings[key] for key in ranking.match.keys if entry.payee):
            return entry
        kept = {BANK_TEXT: entry.payee} if entry.payee else {}
        return entry._replace(payee=payee, meta=kept | entry.meta)
