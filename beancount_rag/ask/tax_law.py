"""Finds the terms in a question that only tax law can settle, so that no entry can answer it.

The tagger of requests knows such questions by their wording. It misses a term of law in an ordinary
question, as in "total of qualified dividends".
"""

from __future__ import annotations

import re

from beancount.core import data

from beancount_rag.ledger.books import Books
from beancount_rag.text.words import terms

_TERM = re.compile(
    r"\b(?:wash[- ]?(?:sales?|sell\w*|trades?)|superficial loss\w*|bed[- ]and[- ]breakfasting"
    r"|tax (?:bracket|band)s?|marginal (?:tax )?rate|(?:taxable|adjusted gross) income"
    r"|(?:non-?)?qualified dividends?|standard deduction|alternative minimum tax"
    r"|underpayment penalty|safe harbou?r|capital gains? tax(?:es)?(?=.*\b(?:owe|due)\b)"
    r"|(?<=\bowe )capital gains? tax(?:es)?|spekulationsfrist|zu versteuernde\w* einkommen"
    r"|revenu imposable|tranche d'imposition|base imponible)\b",
    re.IGNORECASE,
)
#: "For my tax bracket, what did I earn?" only says why it is asked.
_PURPOSE = re.compile(r"(?:for|to|because|since|before|as) [^,:.?]*[,:.](?=\s*\w)", re.IGNORECASE)


def _is_written(term: str, books: Books) -> bool:
    """Whether the owner uses these words, in an account, a tag, a narration or a note."""
    wanted, first = {*terms(term)}, term[:4].casefold()
    notes = (note.comment for note in books.of_type(data.Note))
    narrations = {entry.narration or "" for entry in books.transactions}
    texts = (*books.accounts, *map(str, books.index("tags").having), *notes, *narrations)
    return any(wanted.issubset(terms(text)) for text in texts if first in text.casefold())


def term_of_tax_law(question: str, books: Books) -> str | None:
    """The first such term, unless the ledger has it too, and so may hold what is asked."""
    purpose = _PURPOSE.match(question)
    found = (match[0] for match in _TERM.finditer(question, purpose.end() if purpose else 0))
    return next((term for term in found if not _is_written(term, books)), None)
