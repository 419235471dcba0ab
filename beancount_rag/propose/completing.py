"""Completes half-booked transactions, such as an importer makes of a bank statement."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from beancount.core import data, flags

from beancount_rag.errors import DraftError
from beancount_rag.history.accounts.circumstances import recurring
from beancount_rag.history.accounts.prediction import AccountPredictor
from beancount_rag.history.duplicates.originals import Originals, Repeat
from beancount_rag.models.scorer import Scorer
from beancount_rag.propose.checking import Checker, check_digits
from beancount_rag.propose.draft import SURE, UNATTENDED_LEVELS, Draft, no_draft
from beancount_rag.propose.halves import Half, half_of, without_stock_notes
from beancount_rag.propose.invoices import OpenInvoices, Settling
from beancount_rag.propose.judging import Case, judged
from beancount_rag.propose.other_side import OtherSide, with_legs, with_payee
from beancount_rag.propose.splits import Legs
from beancount_rag.reflection import Citation, Reflection

#: By a row's place: its whole entry, and what speaks for and against that.
Worked = dict[int, tuple[data.Transaction, Case]]

_COMPLETE = "The entry is complete as it is."


def _settled(half: Half, found: Settling, invoices: OpenInvoices) -> tuple[data.Transaction, Case]:
    """The payment, with the links or the number of what it settles."""
    legs: Legs = defaultdict(Decimal)
    for invoice, part in found.parts:
        legs[invoice.leg.account, invoice.leg.currency] -= part.copy_sign(invoice.leg.number)
    first, settled = found.parts[0][0], [invoice.leg.transaction for invoice, _ in found.parts]
    entry = with_legs(half, legs, first.leg.account)
    links = frozenset(entry.links or ()).union(*(one.links or () for one in settled))
    number = {} if settled[1:] or first.leg.transaction.links else first.numbering
    entry = entry._replace(links=links, meta=number | entry.meta)
    case = Case(
        found.reason,
        doubts=[found.doubt] if found.doubt else [],
        cited=[Citation(one, 1.0) for one in settled[:5]],
        guesses=[(first.leg.account, 1.0)],
        known_merchant=True,
        levels=UNATTENDED_LEVELS,
    )
    payee = invoices.payee_of(first)
    return (with_payee(entry, payee) if payee and not found.doubt else entry), case


def _note(case: Case, repeat: Repeat) -> None:
    original = repeat.original
    if repeat.is_sure:
        case.note_duplicate(original)
    else:
        name = original.payee or original.narration
        case.doubts.append(
            f"It may be the entry of {original.date}, “{name}”, which is for as much."
        )


class Completer:
    """Finds the missing side of transactions."""

    def __init__(
        self, predictor: AccountPredictor, scorer: Scorer, checker: Checker, min_use: int
    ) -> None:
        self._predictor, self._other_side = predictor, OtherSide(predictor, scorer)
        self._checker, self._min_use = checker, min_use

    def complete(self, entries: Sequence[data.Transaction], seen: Originals) -> list[Draft]:
        """One draft for each entry, in order."""
        drafts: dict[int, Draft] = {}
        halves, worked = {}, Worked()
        for place, entry in enumerate(entries):
            try:
                check_digits(entry)
                if half := half_of(entry, self._predictor.chart.books):
                    halves[place] = half
                else:
                    drafts[place] = self._as_it_is(entry)
            except DraftError as error:
                drafts[place] = no_draft(str(error))
        telling = without_stock_notes(halves, self._predictor.chart.books)
        statement = [half.query for half in telling.values()]
        meanings, charges = self._predictor.meanings(statement), recurring(statement)
        for (place, half), meaning in zip(telling.items(), meanings, strict=True):
            try:
                worked[place] = self._other_side.of(half, meaning, charges)
            except DraftError as error:
                drafts[place] = no_draft(str(error))
        whole = {place: draft.transaction for place, draft in drafts.items()}
        for place, (entry, case) in worked.items():
            # A mere guess at the other side is no reason to take an entry for a new one.
            is_guess = case.chance < SURE and not case.known_merchant
            whole[place] = halves[place].entry if is_guess else entry
        repeats = dict(zip(whole, seen.repeats(list(whole.values())), strict=True))
        new = {p: halves[p] for p in worked if not ((repeat := repeats[p]) and repeat.is_sure)}
        self._settle_invoices(new, worked)
        for place, repeat in repeats.items():
            if repeat:
                _note(worked.setdefault(place, (entries[place], Case(_COMPLETE)))[1], repeat)
        for place, (entry, case) in worked.items():
            draft = judged(entry, case, self._checker, self._min_use)
            if place not in halves and draft.transaction and (booked := whole[place]):
                # Its text stays as typed, and its postings have every amount filled in.
                filled = draft.transaction._replace(postings=booked.postings)
                draft = replace(draft, transaction=filled)
            drafts[place] = draft
        return [drafts[place] for place in range(len(entries))]

    def _settle_invoices(self, halves: Mapping[int, Half], worked: Worked) -> None:
        invoices = OpenInvoices(self._predictor.chart)
        for place, half in sorted(halves.items(), key=lambda item: item[1].query.day):
            query, case = half.query, worked[place][1]
            if found := invoices.settle(query):
                worked[place] = _settled(half, found, invoices)
            elif doubt := invoices.doubt_of(case.guesses[0][0], query):
                case.doubts.append(doubt)

    def _as_it_is(self, entry: data.Transaction) -> Draft:
        source = self._checker.as_text(entry)
        booked = self._checker.checked(source)._replace(meta=entry.meta)
        flagged = entry.flag == flags.FLAG_WARNING
        reflection = Reflection(False, None, "full", 3 if flagged else 5)
        return Draft(
            "flagged" if flagged else "answered", _COMPLETE, reflection, booked, source, 1.0
        )
