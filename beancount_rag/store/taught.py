"""The text of taught.toml: aliases and account roles."""

from __future__ import annotations

from functools import lru_cache
from types import MappingProxyType
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from beancount_rag.history.taught import ACCOUNT_ROLES, ALIAS_SOURCES, Alias, Taught, alias_key
from beancount_rag.store.folder import ContentError
from beancount_rag.store.formats import VERSION, parse_toml

_TEMPLATE = f"""\
# What beancount-rag has been taught about this ledger. Edit it freely: comments are kept.
version = {VERSION}

[roles]
# An account, with its children, is one of: {", ".join(ACCOUNT_ROLES)}.
# "Assets:Clients" = "receivable"

[aliases]
# Your words for accounts, payees or tags.
# cabs = {{ accounts = ["Expenses:Transport:Taxi"] }}
"""


def _table(document: dict[str, Any], name: str) -> dict[str, Any]:
    table = document.get(name, {})
    if not isinstance(table, dict):
        raise ContentError(f"{name} must be a table, written [{name}]")
    return table


def checked_alias(phrase: str, meaning: object) -> Alias:
    """`meaning` is as in the file: {"accounts": [...]}."""
    if not alias_key(phrase):
        raise ContentError(f"the alias “{phrase}” has no words")
    if not isinstance(meaning, dict) or len(meaning) != 1 or meaning.keys() - ALIAS_SOURCES:
        raise ContentError(
            f"the alias “{phrase}” needs exactly one of {', '.join(ALIAS_SOURCES)},"
            ' as in { accounts = ["Expenses:Taxi"] }'
        )
    [(source, given)] = meaning.items()
    names = given if isinstance(given, list) else [given]
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise ContentError(f"the {source} of the alias “{phrase}” must be one or more names")
    return Alias(source, tuple(n.removeprefix("#") if source == "tags" else n for n in names))


@lru_cache(maxsize=16)
def parse(text: str) -> Taught:
    """The file's text as a value. Raises ContentError."""
    document = parse_toml(text, ("aliases", "roles"))
    aliases = {p: checked_alias(p, meaning) for p, meaning in _table(document, "aliases").items()}
    roles = _table(document, "roles")
    for account, role in roles.items():
        if role not in ACCOUNT_ROLES:
            raise ContentError(f"the role of {account} must be one of {', '.join(ACCOUNT_ROLES)}")
    return Taught(MappingProxyType(aliases), MappingProxyType(roles))


def with_alias(text: str, phrase: str, alias: Alias | None) -> str | None:
    """`text` in which `phrase` means `alias`, or nothing. None if it does already."""
    before = parse(text)
    if before.alias(phrase) == alias:
        return None
    spellings = [words for words in before.aliases if alias_key(words) == alias_key(phrase)]
    wanted = {words: old for words, old in before.aliases.items() if words not in spellings}
    if alias:
        # Written over its first spelling, the alias keeps its place and its comment.
        phrase = spellings.pop(0) if spellings else phrase
        wanted[phrase] = alias
    try:
        edited = _edited(text if text.strip() else _TEMPLATE, spellings, phrase, alias)
        if parse(edited) == Taught(MappingProxyType(wanted), before.roles):
            return edited
    except (TOMLKitError, ValueError, ContentError):
        pass
    raise ContentError("its aliases cannot be edited as laid out: put them under one [aliases]")


def _edited(text: str, removed: list[str], phrase: str, alias: Alias | None) -> str:
    document: Any = tomlkit.parse(text)
    if "aliases" not in document:
        document["aliases"] = tomlkit.table()
    for words in removed:
        del document["aliases"][words]
    if alias and phrase in document["aliases"]:
        meaning = document["aliases"][phrase]
        meaning[alias.source] = list(alias.names)
        for source in meaning.keys() - {alias.source}:
            del meaning[source]
    elif alias:
        meaning = tomlkit.inline_table()
        meaning[alias.source] = list(alias.names)
        document["aliases"][phrase] = meaning
    return tomlkit.dumps(document)
