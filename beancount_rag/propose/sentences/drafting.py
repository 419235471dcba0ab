"""Makes an entry of a sentence. It is sure only if every likely reading gives the same one."""

from __future__ import annotations

from collections.abc import Iterator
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
from beancount_rag.propose.sentences.itemised import itemised
from beancount_rag.propose.sentences.known_words import mentions, with_known_words
from beancount_rag.propose.sentences.linking import Booked, Linkers
from beancount_rag.propose.sentences.naming import with_kind, with_parties
from beancount_rag.propose.sentences.payers import Payer, payer_of
from beancount_rag.propose.sentences.payments import Payment
from beancount_rag.propose.sentences.reading import (
    Reading,
    first_reading,
    rivals_of,
    tagged_text,
    unfamiliar,
    without_marks,
)
from beancount_rag.propose.sentences.replies import Replies, without_replies
from beancount_rag.propose.sentences.statement import (
    NO_STATEMENTS,
    NOTHING,
    OUTGOING,
    TRADES,
    Statement,
)
from beancount_rag.propose.sentences.telling import MAX_SENTENCE, is_asking
from beancount_rag.propose.sentences.trades import Trade
from beancount_rag.propose.sentences.transfers import Transfer, as_transfer
from beancount_rag.propose.sentences.weighing import Attempt, weighed
from beancount_rag.text.normalise import normalise
from beancount_rag.text.words import is_cjk

_EXAMPLE = "“paid Lyft 12.40 from checking yesterday”"
#: From these chances it is a doubt that no money moved, and that it is no statement.
_UNREAL, _ASKING = 0.2, 0.5
#: From this chance that no money moved, an unfamiliar word may be what says so.
_MAY_DENY = 0.05


def _booked(
    said: Statement, replies: Replies, linkers: Linkers, case: Case
) -> tuple[Statement, Booked]:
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
    return said, itemised(said, linkers, case) or Payment(said, linkers, case).booked()


def _attempt(reading: Reading, payer: Payer, replies: Replies, linkers: Linkers) -> Attempt:
    made = Attempt(reading)
    try:
        said = payer.applied(composed(reading, replies, made.case, made.limits))
        said = with_kind(with_parties(said, linkers, made.case), linkers)
        made.result = _booked(said, replies, linkers, made.case)
    except DraftError as error:
        made.result = error
    return made


def _doubts_of_text(best: Reading, payer: Payer) -> Iterator[str]:
    """What speaks against there being any entry, and words that are not accounted for."""
    read, text = best.tagged, best.tagged.question.text
    if is_asking(text) or sum(read.classes[kind] for kind in NO_STATEMENTS) >= _ASKING:
        yield "It reads like a question."
    # A terse note has no verb, and no word to spare.
    is_terse = best.kind == "noted" and "count" not in read.tags and not any(map(is_cjk, text))
    may_deny = read.classes[NOTHING] > _MAY_DENY or is_terse
    terms = [end + 1 for _, end in cues(text, "terms")]  # the 30 of "due in 30 days"
    strange = [
        word.text
        for word in (read.question.words[at] for at in unfamiliar(read))
        if may_deny or any(map(str.isdigit, word.text))
        if not (word.start in terms and best.kind in ("invoiced", "billed"))
    ]
    if read.classes[NOTHING] >= _UNREAL:
        yield "It reads as if none of your money has moved."
    elif strange:
        yield f"“{' '.join(strange)}” was not understood."
    is_owed = payer.claim or best.kind in ("invoiced", "billed", "borrowed", "lent")
    if cues(text, "claim") and not (is_owed or cues(text, "paid")):
        yield "It reads like a claim. Say who owes it, or that it was paid."
    if cues(text, "unpaid") and not is_owed:
        yield "It reads as if it is still to be paid."
    if payer.doubt:
        yield payer.doubt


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

        def tag(words: str) -> Tagged | None:
            read = tagged_text(words, today, self._books, self._names, self._models)
            return read and with_known_words(read, taught)

        if not (read := tag(text)):
            return no_draft(f"The sentence has too many words to be read. Try {_EXAMPLE}.")
        linkers = Linkers(self._predictor, self._scorer, self._names, taught)
        payer = Payer(read) if replies.paid_from else payer_of(read, linkers, tag)
        best, rivalry = weighed(
            first_reading(payer.read),
            lambda reading: [*mentions(reading, linkers), *rivals_of(reading)],
            lambda reading: _attempt(reading, payer, replies, linkers),
        )
        case, limits = best.case, best.limits
        doubts = [*_doubts_of_text(best.reading, payer), *limits.doubts, *case.doubts, *rivalry]
        case.doubts, case.needs = [*dict.fromkeys(doubts)], limits.needs + case.needs
        try:
            if isinstance(best.result, DraftError):
                raise best.result
            entry = self._transaction(*best.result, linkers.parties.has_payees, tags, links)
            check_digits(entry)
        except MissingError as error:
            return no_draft(" ".join([*case.doubts, error.need.question]), [error.need], case.cited)
        except DraftError as error:
            return no_draft(" ".join([*case.doubts, str(error)]))
        if original := Originals(self._books).originals([entry])[0]:
            case.note_duplicate(original)
        return judged(entry, case, self._checker, self._min_use)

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
