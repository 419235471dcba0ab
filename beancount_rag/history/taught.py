"""What the owner has said about their own ledger."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from beancount_rag.text.words import key_terms

ACCOUNT_ROLES = ("cash", "investments", "receivable", "payable", "clearing", "tax")
ALIAS_SOURCES = ("accounts", "payees", "tags")


@dataclass(frozen=True)
class Alias:
    """What a phrase stands for: names from one of ALIAS_SOURCES. Accounts include children."""

    source: str
    names: tuple[str, ...]


def alias_key(phrase: str) -> tuple[str, ...]:
    """Phrases with the same key are the same alias: "Cabs" and "the cab"."""
    return key_terms(phrase)


@dataclass(frozen=True)
class Taught:
    """The owner's aliases, and the roles that they gave to accounts."""

    aliases: Mapping[str, Alias] = field(default_factory=dict)
    #: One of ACCOUNT_ROLES for an account and its children.
    roles: Mapping[str, str] = field(default_factory=dict)

    def alias(self, phrase: str) -> Alias | None:
        """A role's name is an alias too, for the accounts that were given that role."""
        key = alias_key(phrase)
        with_role = tuple(account for account, role in self.roles.items() if alias_key(role) == key)
        aliases = (alias for words, alias in self.aliases.items() if alias_key(words) == key)
        return next(aliases, Alias("accounts", with_role) if with_role else None)
