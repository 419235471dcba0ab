"""Makes an entry of a sentence. It is sure only if every likely reading gives the same one."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from functools import cached_property

from beancount.core import data

from beancount_rag.ask.parse.tagged import Tagged
from beancount_rag.errors import DraftError
from beancount_rag.history.accounts.prediction import AccountPredictor
from beancount_rag.history.duplicates.originals import Originals
from beancount_rag.history.taught import Taught
from beancount_rag.index.names import Names
from beancount_rag.models.loading import Models
from beancount_rag.models.scorer import Scorer
from beancount_rag.propose import habits
from beancount_rag.propose.checking import Checker, check_digits
from beancount_rag.propose.draft import Draft, MissingError, no_draft
from beancount_rag.propose.judging import Case, in_usual_order, judged
from beancount_rag.propose.sentences.composing import composed
from beancount_rag.propose.sentences.cues import cues
from beancount_rag.propose.sentences.linking import Booked, Linkers
from beancount_rag.propose.sentences.naming import claimant, earner, is_with_supplier, with_parties
from beancount_rag.propose.sentences.payments import Payment
from beancount_rag.propose.sentences.reading import (
    Reading,
    readings,
    tagged_text,
    without_marks,
)
from beancount_rag.propose.sentences.replies import Replies, without_replies
from beancount_rag.propose.sentences.retagging import unfamiliar
from beancount_rag.propose.sentences.statement import (
    NO_STATEMENTS,
    NOTHING,
    OUTGOING,
    TRADES,
    Statement,
)
from beancount_rag.propose.sentences.telling import MAX_SENTENCE
from beancount_rag.propose.sentences.trades import Trade
from beancount_rag.propose.sentences.transfers import Transfer, as_transfer
from beancount_rag.text.normalise import normalise
from beancount_rag.text.words import is_cjk

_EXAMPLE = "“paid Lyft 12.40 from checking yesterday”"
#: From these chances it is a doubt that no money moved, and that it is no statement.
_UNREAL, _ASKING = 0.2, 0.5
#: A reading that gives another entry is a doubt. One that is itself in doubt is, from this chance.
_STILL_LIKELY = 0.4
_MEANS = {
    "noted": "a payment",
    "spent": "a payment",
    "received": "money that came in",
    "refund": "a refund",
    "moved": "a transfer",
    "withdrew": "a withdrawal",
    "deposited": "a deposit",
    "invoiced": "an invoice that you sent",
    "billed": "a bill that is unpaid",
    "lent": "a loan that you gave",
    "borrowed": "a debt of yours",
    "collected": "a loan that was paid back",
    "repaid": "a debt that you paid back",
    "bought": "a trade",
    "sold": "a trade",
}


def _booked(
    reading: Reading, replies: Replies, linkers: Linkers, case: Case
) -> tuple[Statement, Booked]:
    said = with_parties(composed(reading, replies, case), claimant(reading, linkers), linkers, case)
    is_incoming = OUTGOING.get(said.kind) is False or said.kind == "sold"
    if replies.paid_from:
        paid = (replies.paid_from,)
        # ", paid from checking" may be the sentence's own words, which say that money left.
        is_target = is_incoming and (":" in replies.paid_from or said.kind != "received")
        sides = ((), paid) if is_target else (paid, () if is_incoming else said.target)
        said = replace(said, source=sides[0], target=sides[1])
    if said.kind in TRADES:
        return said, Trade(said, linkers, case).booked()
    if moved := as_transfer(said, linkers):
        return moved, Transfer(moved, linkers, case).booked()
    return said, Payment(said, linkers, case).booked()


def _notice_unpaid(text: str, said: Statement, case: Case) -> None:
    """Money that is only asked for has not moved, and a refund needs a word that says so."""
    is_owed = said.kind in ("invoiced", "billed", "borrowed", "lent")
    if cues(text, "claim") and not (is_owed or cues(text, "paid")):
        case.doubts.append("It reads like a claim. Say who owes it, or that it was paid.")
    elif said.kind == "refund" and not cues(text, "back"):
        case.doubts.append("It is taken for a refund, though no word says that money came back.")


def _outcome(said: Statement, booked: Booked) -> tuple[date, set[tuple[str, object]]]:
    return said.day, {(posting.account, posting.units) for posting in booked.postings}


def _doubt_of(rival: Reading, outcome: object, replies: Replies, linkers: Linkers) -> str | None:
    """What to say of another reading, unless it gives the same entry or an odd one."""
    doubt = f"It is not clear what “{rival.differing}” means here."
    doubt = doubt if rival.differing else f"It may also mean {_MEANS[rival.kind]}."
    if any(span.tag == "cannot" and span.text in rival.differing for span in rival.tagged.spans):
        return doubt
    case = Case()
    try:
        said, booked = _booked(rival, replies, linkers, case)
    except DraftError:
        return doubt if rival.chance >= _STILL_LIKELY else None
    if rival.kind == "noted" and not rival.differing and case.doubts:
        return None  # it names no direction, and the ledger knows of none either
    is_from_shop = rival.kind == "received" and booked.guess.account in linkers.books.under(
        "expenses"
    )
    sides = [(one.debit, one.credit) for one in booked.guess.own]
    is_never_billed = sides and not any(map(linkers.debts.has_invoice, sides))
    is_unlike = is_from_shop or (rival.kind == "billed" and is_never_billed)
    is_odd = case.needs or case.doubts or (is_unlike and not rival.differing)
    is_other = _outcome(said, booked) != outcome
    return doubt if is_other and (rival.chance >= _STILL_LIKELY or not is_odd) else None


class Drafter:
    """Drafts entries from sentences, for one version of a ledger."""

    def __init__(
        self,
        predictor: AccountPredictor,
        scorer: Scorer,
        checker: Checker,
        models: Models,
        min_use: int,
    ) -> None:
        self._predictor, self._books, self._scorer = predictor, predictor.chart.books, scorer
        self._checker, self._models, self._min_use = checker, models, min_use

    @cached_property
    def _names(self) -> Names:
        return self._books.derived("names", lambda: Names(self._books))

    def draft(self, sentence: str, today: date, taught: Taught) -> Draft:
        """The draft of the likeliest reading, with a doubt for each rival that differs."""
        if len(sentence) > MAX_SENTENCE:
            length = len(sentence)
            return no_draft(f"The sentence has {length:,} characters. The limit is {MAX_SENTENCE}.")
        text, replies = without_replies(normalise(sentence))
        text, tags, links = without_marks(text, self._books)
        if not any(character.isalnum() for character in text):
            return no_draft(f"The sentence is empty. Try {_EXAMPLE}.")
        if not (read := tagged_text(text, today, self._books, self._names, self._models)):
            return no_draft(f"The sentence has too many words to be read. Try {_EXAMPLE}.")
        linkers = Linkers(self._predictor, self._scorer, self._names, taught)
        (best, *rivals), case = self._readings(read, taught, linkers), Case()
        read = best.tagged
        if text.endswith("?") or sum(read.classes[kind] for kind in NO_STATEMENTS) >= _ASKING:
            case.doubts.append("It reads like a question.")
        # That somebody else paid is news to books that keep what they owe that person.
        if read.classes[NOTHING] >= _UNREAL and not claimant(best, linkers):
            case.doubts.append("It reads as if none of your money has moved.")
        elif strange := unfamiliar(best.tagged):
            case.doubts.append(f"“{' '.join(strange)}” was not understood.")
        try:
            said, booked = _booked(best, replies, linkers, case)
            entry = self._transaction(said, booked, linkers.parties.has_payees, tags, links)
            check_digits(entry)
        except MissingError as error:
            return no_draft(" ".join([*case.doubts, error.need.question]), [error.need], case.cited)
        except DraftError as error:
            return no_draft(" ".join([*case.doubts, str(error)]))
        _notice_unpaid(text, said, case)
        doubts = (_doubt_of(rival, _outcome(said, booked), replies, linkers) for rival in rivals)
        case.doubts = [*dict.fromkeys([*case.doubts, *filter(None, doubts)])]
        if original := Originals(self._books).originals([entry])[0]:
            case.note_duplicate(original)
        return judged(entry, case, self._checker, self._min_use)

    def _readings(self, read: Tagged, taught: Taught, linkers: Linkers) -> list[Reading]:
        """In the light of who the sentence names. What one of the owners did, "I" did."""
        first, question = readings(read, taught)[0], read.question
        if name := earner(first, linkers):
            own = ("我" if is_cjk(name) else "I") + question.text.removeprefix(name)
            read = tagged_text(own, question.today, self._books, self._names, self._models) or read
            first = readings(read, taught)[0]
        return readings(read, taught, is_with_supplier=is_with_supplier(first, linkers))

    def _transaction(
        self, said: Statement, booked: Booked, has_payees: bool, tags: set[str], links: set[str]
    ) -> data.Transaction:
        guess, payee, narration = booked.guess, booked.payee, said.narration
        if not has_payees:
            payee, narration = "", ": ".join(filter(None, [payee, narration]))
        # "Salary" says no more than the account does, and the ledger's word for it is "Payroll".
        is_redundant = not booked.payee and len(narration.split()) == 1
        if guess.own and has_payees and not payee and not said.items[1:]:
            payee = habits.sole_payee(guess.own)
        if not narration or is_redundant:
            narration = booked.narration or habits.usual_narration(guess.own, said.day) or narration
        if habits.capitalises(guess.others):
            narration = narration[:1].upper() + narration[1:]
        return data.Transaction(
            data.new_metadata("<draft>", 0),
            said.day,
            "*",
            payee or None,
            narration,
            frozenset(tags | habits.usual_tags(self._predictor, guess.own, said.day)),
            frozenset(links or booked.links),
            in_usual_order(booked.postings, guess),
        )
