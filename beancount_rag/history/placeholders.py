"""Which accounts only stand in for one that is yet to be chosen."""

from __future__ import annotations

import re

from beancount_rag.ledger.books import BALANCE_ROOTS, Books

# "Misc" and "Other" are not among them: those are what their owner decided on.
_NAME = re.compile(
    "un(?:categori[sz]ed|classified|known|sorted|assigned|allocated|identified|specified|filed)"
    "|uncat|fixme|todo|tbd|xxx+|placeholder|suspense|imbalance|nocategory|needsreview"
    "|to(?:be)?(?:review|sort|classify|classified|categori[sz]e|assign|check|determine)(?:e?d)?"
    "|unbekannt|unklar|ungekl(?:ä|ae)rt|unkategorisiert|nichtzugeordnet"
    "|inconnue?s?|[aà]classer|nonclass[ée]e?s?|desconocidos?|sin(?:clasificar|categor[ií]a)"
    "|未分类|未分類|待分类|待分類|未知|نامشخص"
)
_SUFFIX = re.compile("(?:accounts?|expenses?|income|[a-z]{3})?")


def is_placeholder(account: str, books: Books) -> bool:
    """Whether an account is named like a placeholder. The ledger need not have it."""
    for part in account.casefold().split(":")[1:]:
        first, _, rest = part.partition("-")
        # "To be confirmed", but a bank as well.
        if part == "tbc" and books.root(account) not in BALANCE_ROOTS:
            return True
        if _NAME.fullmatch(part.replace("-", "")) or (
            _NAME.fullmatch(first) and _SUFFIX.fullmatch(rest)
        ):
            return True
    return False
