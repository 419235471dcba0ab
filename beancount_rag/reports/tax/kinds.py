"""Which accounts hold wages, taxes, dividends, interest and gains."""

from __future__ import annotations

from dataclasses import dataclass

from beancount_rag.history.roles import AccountProfiles
from beancount_rag.history.taught import Taught
from beancount_rag.ledger.books import Books, Root
from beancount_rag.query import tree
from beancount_rag.query.parts import exactly
from beancount_rag.query.tree import Expression


@dataclass(frozen=True)
class Kinds:
    """The accounts of each kind: by their names, unless the owner has taught the word."""

    wages: frozenset[str]
    taxes: frozenset[str]
    dividends: frozenset[str]
    interest: frozenset[str]
    gains: frozenset[str]

    @classmethod
    def of(cls, books: Books, profiles: AccountProfiles, taught: Taught) -> Kinds:
        """The kinds of a ledger's accounts."""

        def accounts(word: str, root: Root, *concepts: str) -> frozenset[str]:
            alias, used = taught.alias(word), books.under(root).intersection(books.legs_in)
            named = alias.names if alias and alias.source == "accounts" else ()
            return (books.with_children(named) & used) or (profiles.of_kind(*concepts) & used)

        pay = ("employment.salary", "employment.bonus", "employment.stock")
        return cls(
            accounts("wages", "income", *pay),
            accounts("taxes", "expenses", "taxes"),
            accounts("dividends", "income", "investment-income.dividends"),
            accounts("interest", "income", "investment-income.interest"),
            accounts("gains", "income", "investment-income.gains"),
        )


def among(accounts: frozenset[str], books: Books) -> Expression:
    """The condition that a posting is to just one of these accounts, of which there are some."""
    names = books.abridged(accounts)
    if books.with_children(names).intersection(books.legs_in) <= accounts:
        return tree.named("account", names)
    return exactly(accounts)
