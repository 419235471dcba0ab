"""What the tests of drafts share."""

from functools import cache

from beancount import loader
from proposal_ledger import TODAY, habits

from beancount_rag import Settings
from beancount_rag.ledger.books import Books
from beancount_rag.propose.checking import parse


@cache
def proposer(text=None):
    from beancount_rag.propose.proposer import Proposer

    books = Books(*loader.load_string(text or habits()))
    assert not books.errors
    return Proposer(books, Settings())


def say(sentence, ledger=None):
    return proposer(ledger).propose(sentence, TODAY)


def complete(*halves, ledger=None):
    entries, errors = parse("\n".join(halves), proposer(ledger).books)
    assert not errors
    return proposer(ledger).complete(entries)


def half(name, amount, account="Liabilities:Visa", day="2026-01-08", narration=""):
    return f'{day} * "{name}" "{narration}"\n  {account} {amount} USD\n'


def booked(draft):
    assert draft.transaction, draft.text
    return {p.account: str(p.units.number) for p in draft.transaction.postings}
