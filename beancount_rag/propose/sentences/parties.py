"""Takes out of a statement the merchant or person that it is about."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date

from beancount_rag.history.accounts.prediction import AccountPredictor
from beancount_rag.history.merchants import SAME, SHORTENED
from beancount_rag.history.precedents.similarity import PartialEntry
from beancount_rag.models.meanings import SORTS
from beancount_rag.propose import habits
from beancount_rag.propose.sentences.scan import Run, Scan
from beancount_rag.text.dates.tokens import is_han, tokenise
from beancount_rag.text.normalise import normalise
from beancount_rag.text.words import is_filler, terms

_LONGEST = 12


class Parties:
    def __init__(self, predictor: AccountPredictor) -> None:
        self._predictor = predictor
        every = predictor.precedents.all
        payees = {precedent.entry.payee for precedent in every}
        self._names = {
            tuple(token.word for token in tokenise(normalise(name))) for name in payees if name
        }
        latest = [bool(precedent.entry.payee) for precedent in every[-200:]]
        #: If not, the merchant stays in the narration.
        self.has_payees = 3 * sum(latest) >= len(latest)

    def spelt_out(self, scan: Scan) -> list[Run]:
        """The ledger's payees, where the sentence has them word for word."""
        found, at = [], 0
        while at < len(scan.words):
            ends = range(min(at + _LONGEST, len(scan.words)), at, -1)
            runs = (Run(at, end) for end in ends if tuple(scan.words[at:end]) in self._names)
            run = next((run for run in runs if scan.is_free(*run) and scan.opens(at)), None)
            words = scan.words[slice(*run)] if run else []
            is_name = not all(is_filler(word) or word.isdigit() for word in words)
            if run and (is_name or (len(words) > 1 and is_han(words[0]))) and scan.closes(run.end):
                found.append(run)
                at = run.end
            else:
                at += 1
        return found

    def _phrases(self, scan: Scan) -> Iterator[tuple[str, Run]]:
        """The unread stretches between prepositions, each with the preposition before it."""
        for at, end in scan.free_runs():
            link, start = "", at
            while at <= end:
                found = scan.phrase(at, "link") if at < end else None
                found = (
                    None if found and found[0] == "of" and at > start else found
                )  # Bank of Cyprus
                if found or at == end or scan.is_break(at):
                    if (run := scan.trimmed(Run(start, at))).at < run.end:
                        yield link, run
                    link, start = found or ("", at + 1)
                at = found[1] if found else at + 1

    def _capitalised(self, scan: Scan, at: int, end: int) -> int:
        """The end of the name that starts at `at`: "Joe's Pizzeria" in "Joe's Pizzeria lunch"."""
        stop = at
        while stop < end and scan.is_free(stop):
            runs_on = scan.touches(stop) or scan.word(stop) in "&*" or scan.word(stop).isdigit()
            if not (scan.is_capital(stop) or (stop > at and runs_on)):
                break
            stop += 1
        return stop

    def _sorts(self, said: str) -> dict[str, float]:
        """The chances that the words are a category, an item, a merchant, or none of these."""
        sorts = self._predictor.meanings([PartialEntry(date.min, said)])[0].sorts[0]
        return dict(zip(SORTS, sorts.tolist(), strict=True))

    def _rank(self, scan: Scan, name: Run) -> int | None:
        """How good a payee these words make, where no preposition says that they are one."""
        said, chart = scan.said(*name), self._predictor.chart
        match = self._predictor.precedents.merchants.match(said)
        if match.score == SAME:
            return 2
        if (chart.path_words.cover(terms(said)).phrase[chart.is_flow] > 0.8).any():
            return None  # "paid Rent 980"
        sorts = self._sorts(said)
        is_common = sorts["category"] + sorts["item"] > 0.5
        if match.score == SHORTENED and (scan.is_capital(name.at) or not is_common):
            return 3
        if scan.is_capital(name.at):
            # The first word of a sentence has a capital anyway.
            is_name = not is_common or any(map(scan.is_capital, range(max(name.at, 1), name.end)))
        else:
            is_name = sorts["merchant"] > 0.75 or ("'s " in said and sorts["merchant"] > 0.2)
        return 4 if is_name else None

    @staticmethod
    def _is_paid_to(scan: Scan, at: int) -> bool:
        is_paid = any(value == "out" for i in range(at) for value, _ in scan.find(i, "verb"))
        return is_paid and not any(link == "for" and r.at < at for link, r in scan.phrases("link"))

    def _candidates(self, scan: Scan, quoted: Sequence[Run]) -> Iterator[tuple[int, Run]]:
        """Each with its rank, of which the lowest wins."""
        for at, end in self.spelt_out(scan):
            link = (scan.before(at, "link") or ("", at))[0]
            # "Uber Eats" is not Uber, and in "dinner with Sam" Sam was not paid.
            longer = self._capitalised(scan, at, scan.clause(at).end) if scan.is_capital(at) else 0
            first = at
            while first > 1 and scan.is_capital(first - 1) and scan.is_capital(at):
                first -= 1
            if link != "with":
                yield {"at": 0, "for": 5}.get(link, 1), Run(first, max(end, longer))
        for link, (at, end) in self._phrases(scan):
            if link == "with" or scan.word(at).isdigit():
                continue
            if Run(at, end) in quoted:
                link = (scan.before(at - 1, "link") or ("", at))[0]
                yield from [(0, Run(at, end))] if link in ("at", "to") else []
                continue
            capitals = self._capitalised(scan, at, end)
            name = Run(at, capitals if capitals > at else end)
            if link == "at":
                yield 0, name
            elif link == "to" and scan.is_free(at - 2) and not self._is_paid_to(scan, at):
                continue  # "a ticket to Hamburg"
            elif link != "for" and (rank := self._rank(scan, name)):
                yield rank, name

    def take(self, scan: Scan, quoted: Sequence[Run]) -> str:
        """The payee as the ledger spells it, or as the sentence does if it is a new one."""
        if not self.has_payees or not (found := list(self._candidates(scan, quoted))):
            return ""
        at, end = min(found, key=lambda one: (one[0], one[1].at, -one[1].end))[1]
        said = scan.said(at, end)
        link = scan.before(at, "link")
        scan.take(link[1] if link else at, end)
        match = self._predictor.precedents.merchants.match(said)
        spellings = [self._predictor.precedents.payees[key] for key in match.keys]
        if match.score in (SAME, SHORTENED) and match.end - match.start >= len(said.split()) - 1:
            is_own = (
                match.score == SAME and not said.islower() and any(said in s for s in spellings)
            )
            return said if is_own else habits.usual_payee(self._predictor, match, said) or said
        return said
