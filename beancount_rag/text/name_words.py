"""The words of a payee or narration, without what banks add to them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from beancount_rag.text.dates.names import NAMES
from beancount_rag.text.dates.tokens import fold
from beancount_rag.text.normalise import normalise
from beancount_rag.text.words import FILLERS, MOST_TEXTS, key_terms

Words = tuple[str, ...]

_WORD = re.compile(r"[^\W_]+")
_LETTERS = re.compile(r"[^\W\d]+")
_HAN_OR_RUN = re.compile(r"[\u3400-\u9fff]|[^\u3400-\u9fff]+")
_PROCESSOR = re.compile(
    r"\b(?:sq|tst|paypal|pp|sp|zettle_?|iz|sumup|dd|py|stripe) ?\* ?(?=\w)"
    r"|^(?:支付宝|财付通|微信支付|消费) ?[-:] ?(?=\w)",
    re.IGNORECASE,
)
_BANK_PREFIX = re.compile(
    r"^(?:(?:pos|ach|checkcard|chkcard|(?:debit|check) card|card (?:payment|purchase)(?: to)?"
    r"|(?:recurring )?(?:purchase|payment) authorized on|direct debit(?: to)?"
    r"|standing order(?: to)?|visa (?:debit|purchase)|contactless|eftpos|debit|purchase|sepa"
    r"|lastschrift|kartenzahlung|dauerauftrag|paiement|cb|prlv|compra(?: en)?|www|the)"
    r"\b[\s\d/.:#-]*)+(?=[^\W\d])"
)
_LEGAL_FORM = re.compile(
    "inc|llc|llp|ltd|limited|plc|pty|gmbh|ag|kg|sas?|sarl|sl|bv|co|corp|com|net|org|de"
)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "'": ""})
_BRANCH_RUN_IN = re.compile(r"(?<=^[a-z]{4})([a-z]*)\d{3,}$")
_BANK_MARK = re.compile(
    r"\b[A-Z]{3,}\b\W+[A-Z]{3,}\b|[A-Z]{2} ?[*#]|[a-z] ?\*[A-Z\d]"
    r"|\b(?!19|20)\d{4,}\b|\d{5}"
)
_REFERENCE = re.compile(r"[a-z]*\d[a-z]*\d[a-z\d]*")
_VOWELS = re.compile(r"(?<=.)[aeiou]")
_LONGEST_TEXT = 40


def split_words(text: str) -> list[str]:
    """The runs of letters and digits, without case, accents or apostrophes."""
    return [fold(word) for word in _WORD.findall(normalise(text).lower().translate(_UMLAUTS))]


_MONTHS = frozenset(
    word
    for key, names in NAMES.items()
    if key.startswith("month:")
    for word in _LETTERS.findall(" ".join(split_words(names)))
)


def without_processor(text: str) -> str:
    """The text without a card processor's prefix, such as "SQ *"."""
    return _PROCESSOR.sub("", normalise(text))


def without_bank_words(text: str) -> str:
    """The text in lower case, without a processor's prefix or a bank's, such as "POS DEBIT"."""
    return _BANK_PREFIX.sub("", without_processor(text).lower())


def _is_reference(word: str) -> bool:
    return word.isdigit() or sum(map(str.isdigit, word)) > 2


@lru_cache(maxsize=MOST_TEXTS)
def name_words(text: str) -> Words:
    """The words that name the merchant, without references or legal forms."""
    words = [w for run in split_words(without_bank_words(text)) for w in _HAN_OR_RUN.findall(run)]
    # Banks run the branch number into the name: "TESCO3021".
    bare = [_BRANCH_RUN_IN.sub(r"\1", word) for word in words]
    kept = [word for word in bare if not _is_reference(word)] or words
    rest = (word for word in kept[1:] if not _LEGAL_FORM.fullmatch(word))
    return (*kept[:1], *rest)[:_LONGEST_TEXT]


def name_key(text: str) -> str:
    """The name's words run together, so that spacing makes no difference."""
    return "".join(name_words(text))


@lru_cache(maxsize=MOST_TEXTS)
def undated_words(text: str) -> Words:
    """The words without numbers or months: "Rent, March 2024" has the same as April's."""
    found = _LETTERS.findall(_REFERENCE.sub(" ", " ".join(split_words(text))))
    return tuple([word for word in found if word not in _MONTHS] or found)


def search_terms(text: str) -> frozenset[str]:
    """The terms by which like entries are found: stems, without fillers or numbers."""
    plain = without_bank_words(text) if is_bank_text(text) else text
    found = key_terms(plain)
    return frozenset(term for term in found if not any(map(str.isdigit, term)))


def significant(words: Iterable[str]) -> set[str]:
    """The words that are no fillers."""
    return {word for word in words if len(word) > 1 and word not in FILLERS}


def is_bank_text(text: str, payee: str | None = None) -> bool:
    """Whether a bank wrote the text: it has references, or it (or else `payee`) is in capitals."""
    name = text if payee is None else payee
    capitals = sum(map(str.isupper, name))
    is_shouted = capitals >= 4 and capitals > 2 * sum(map(str.islower, name))
    return is_shouted or bool(_BANK_MARK.search(text))


def name_alike(text: Words, other: Words, name: Words) -> bool:
    """Whether `other` has a word of `text`, or has `name` run together or cut short."""
    if not significant(text).isdisjoint(other):
        return True
    squeezed, own = "".join(other), "".join(name)
    starts = {own[:5], _VOWELS.sub("", own)[:4], *(w[:4] for w in significant(name) if len(w) > 3)}
    return any(
        len(start) >= (3 if start.isascii() else 2) and start in squeezed for start in starts
    )
