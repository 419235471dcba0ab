"""The text of audit.toml: checks switched off or tuned, for the ledger or for an account."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from beancount.core.account import parents

from beancount_rag.review import kinds
from beancount_rag.store.folder import ContentError
from beancount_rag.store.formats import parse_toml

FILE = "audit.toml"
_CHECKS = frozenset(kinds.FINDINGS + kinds.REMINDERS)
_RANGES = {
    "min_use": (1, 5),
    "duplicate_days": (0, 60),
    "price_jump_percent": (1, 1000),
    "assertion_days": (1, 36500),
    "price_days": (1, 36500),
    "open_days": (1, 36500),
    "old_days": (1, 36500),
}
_KEYS = ("off", "on", "placeholder", *_RANGES)


@dataclass(frozen=True)
class Limits:
    """The settings of the checks, for the ledger or for an account."""

    off: frozenset[str] = frozenset()
    #: An entry with a lower IsUse is queued.
    min_use: float = 4
    duplicate_days: float = 7
    price_jump_percent: float = 20
    assertion_days: float = 90
    price_days: float = 35
    open_days: float = 90
    old_days: float = 365
    #: None leaves it to the account's name.
    placeholder: bool | None = None

    def under(self, table: Mapping[str, Any]) -> Limits:
        """These limits, overridden by a table of audit.toml."""

        def named(key: str) -> frozenset[str]:
            return _CHECKS if "all" in table.get(key, ()) else frozenset(table.get(key, ()))

        values = {key: value for key, value in table.items() if key not in ("off", "on")}
        return replace(self, off=(self.off | named("off")) - named("on"), **values)


@dataclass
class Tuning:
    """The ledger's limits, and the tables that override them for some accounts."""

    general: Limits = field(default_factory=Limits)
    accounts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    #: The folder in which new statements are looked for, from the ledger's own.
    statements: str | None = None
    _known: dict[str, Limits] = field(default_factory=dict)

    def of(self, accounts: Iterable[str]) -> Limits:
        """The limits for an entry on these accounts. A deeper account's table wins."""
        if not self.accounts:
            return self.general
        tuned = {name for account in accounts for name in parents(account) if name in self.accounts}
        names = sorted(tuned, key=lambda name: (name.count(":"), name))
        key = " ".join(names)
        if key not in self._known:
            limits = self.general
            for name in names:
                limits = limits.under(self.accounts[name])
            self._known[key] = limits
        return self._known[key]


def _checked(table: object, where: str) -> Mapping[str, Any]:
    if not isinstance(table, dict):
        raise ContentError(f'the settings{where} must be a table, as in [accounts."Assets:Cash"]')
    for key, value in table.items():
        if key not in _KEYS:
            raise ContentError(f"“{key}”{where} is not one of {', '.join(_KEYS)}")
        if key in _RANGES:
            low, high = _RANGES[key]
            if type(value) not in (int, float) or math.isnan(value) or not low <= value <= high:
                raise ContentError(f"{key}{where} must be a number from {low} to {high}")
        elif key == "placeholder":
            if not isinstance(value, bool) or not where:
                raise ContentError("placeholder must be true or false, in an account's table")
        elif not isinstance(value, list):
            raise ContentError(f'{key}{where} must be a list, as in ["duplicate"]')
        elif unknown := [name for name in value if str(name) not in {"all", *_CHECKS}]:
            raise ContentError(
                f"“{unknown[0]}”{where} is no check. They are all, {', '.join(sorted(_CHECKS))}"
            )
    return table


def parse(text: str, min_use: int = 4) -> Tuning:
    """The file's text as a value. Raises ContentError."""
    document = parse_toml(text, ("accounts", "statements", *_KEYS))
    accounts = document.get("accounts", {})
    if not isinstance(accounts, dict):
        raise ContentError('accounts must hold tables, as in [accounts."Assets:Cash"]')
    if not isinstance(statements := document.get("statements"), str | None):
        raise ContentError('statements must be the name of a folder, as in "statements"')
    general = {key: value for key, value in document.items() if key in _KEYS}
    return Tuning(
        Limits(min_use=min_use).under(_checked(general, "")),
        {name: _checked(table, f" of {name}") for name, table in accounts.items()},
        statements,
    )
