"""Which accounts only stand in for one that is yet to be chosen."""

from __future__ import annotations

import re

from beancount_rag.audit.tuning import Tuning

# "Misc" and "Other" are not among them: those are what their owner decided on.
_NAME = re.compile(
    "un(?:categori[sz]ed|classified|known|sorted|assigned|allocated|identified|specified|filed)"
    "|uncat|fixme|todo|tbd|tbc|xxx+|placeholder|suspense|imbalance|nocategory|needsreview"
    "|to(?:be)?(?:review|sort|classify|classified|categori[sz]e|assign|check|determine)(?:e?d)?"
    "|unbekannt|unklar|ungekl(?:ä|ae)rt|unkategorisiert|nichtzugeordnet"
    "|inconnue?s?|[aà]classer|nonclass[ée]e?s?|desconocidos?|sin(?:clasificar|categor[ií]a)"
    "|未分类|未分類|待分类|待分類|未知|نامشخص"
)
_SUFFIX = re.compile("(?:accounts?|expenses?|income|[a-z]{3})?")


def is_placeholder(account: str, tuning: Tuning) -> bool:
    declared = tuning.of([account]).placeholder
    if declared is not None:
        return declared
    for part in account.casefold().split(":")[1:]:
        first, _, rest = part.partition("-")
        if _NAME.fullmatch(part.replace("-", "")) or (
            _NAME.fullmatch(first) and _SUFFIX.fullmatch(rest)
        ):
            return True
    return False
