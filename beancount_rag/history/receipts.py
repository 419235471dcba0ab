"""Whether a transaction has a receipt, in any of the ways in which ledgers record one."""

from __future__ import annotations

import re
from datetime import date

from beancount.core import data

from beancount_rag.ledger.books import FLOW_ROOTS, Books
from beancount_rag.ledger.legs import user_metadata

#: Fava links the keys that start with "document".
_KEY = re.compile("document|receipt|attachment|voucher|beleg|quittung|justificatif|recibo", re.I)
_FILE = re.compile(r".+\.(?:pdf|png|jpe?g|gif|tiff?|heic|webp|eml)", re.I)
_NOTHING = re.compile(
    r"\W*(?:no|none|n/?a|false|missing|lost|todo|tbd|pending|nein|fehlt)?\W*", re.I
)


def _names_one(key: str, value: object) -> bool:
    if _KEY.match(key):
        return not _NOTHING.fullmatch(str(value))
    return isinstance(value, str) and bool(_FILE.fullmatch(value))


def _filed(books: Books) -> set[str | tuple[str, date]]:
    """The links of `document` directives, and their days under income and expense accounts."""
    documents = books.of_type(data.Document)
    days = ((one.account, one.date) for one in documents if books.root(one.account) in FLOW_ROOTS)
    return {*days, *(link for one in documents for link in one.links or ())}


def is_documented(entry: data.Transaction, books: Books) -> bool:
    """Whether its metadata names a receipt, or a `document` directive belongs to it."""
    metadata = map(user_metadata, [entry.meta, *(posting.meta for posting in entry.postings)])
    if any(_names_one(*pair) for own in metadata for pair in own.items()):
        return True
    marks = [*(entry.links or ()), *((posting.account, entry.date) for posting in entry.postings)]
    return not books.derived("filed documents", lambda: _filed(books)).isdisjoint(marks)
