"""Which postings the bank bears out, by a passing assertion or by a running balance."""

from __future__ import annotations

from datetime import date

from beancount_rag.history.proof.asserted import assertions_of
from beancount_rag.history.proof.noted import noted_statements
from beancount_rag.history.proof.running import RunningBalance
from beancount_rag.ledger.books import Books
from beancount_rag.ledger.legs import Leg


class Proof:
    """A ledger's assertions and running balances."""

    def __init__(self, books: Books) -> None:
        self.assertions = assertions_of(books)
        running = map(RunningBalance, noted_statements(books))
        self.running = {(one.account, one.currency): one for one in running}

    @classmethod
    def of(cls, books: Books) -> Proof:
        """The proof of these books, worked out once."""
        return books.derived("proof", lambda: cls(books))

    def proves(self, leg: Leg) -> bool:
        """Whether just this amount went through the posting's account, and only once."""
        running = self.running.get((leg.account, leg.currency))
        is_noted = running is not None and leg.transaction_id in running.proved
        return bool(leg.number) and (is_noted or self.assertions.proves(leg))

    def is_complete(self, account: str, currency: str, day: date) -> bool:
        """Whether the bank had nothing on that day that the books lack."""
        running = self.running.get((account, currency))
        is_noted = running is not None and day.toordinal() in running.days
        return is_noted or bool(self.assertions.covering(account, currency, day))
