"""Which names are one party: those that differ only in spelling, never in a number or a word."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from itertools import zip_longest

from rapidfuzz.distance import OSA

from beancount_rag.ledger.books import Books
from beancount_rag.text.name_words import Words, is_bank_text, significant, without_processor
from beancount_rag.text.normalise import normalise
from beancount_rag.text.words import MOST_TEXTS, fold, is_cjk, terms

#: A reference after a star has a digit in it: "*2K4". "UBER *EATS" is not "UBER *TRIP".
_REFERENCE = re.compile(r"\* ?[A-Z]*\d.*|\.com\b", re.I)
#: A branch or terminal. A person writes one as "#0423", and a bank any way at all.
_BRANCH = re.compile(r"(?<=\s)(?:# ?\d{3,}|\d[\d-]{4,})(?!\S)")
_BRANCH_IN_CAPITALS = re.compile(r"(?<=\s)(?:# ?\d+|(?=(?:[A-Z-]*\d){3})\d[\w-]*)(?!\S)")
#: After these, a number of any length says who is meant.
_NUMBERED = re.compile(
    r"\b(?:donor|member|sponsor|patron|backer|supporter|anon(?:ymous)?|customer|client|patient"
    r"|student|pupil|tenant|guest|employee|contractor|vendor|supplier|user|unit|flat|apt|apartment"
    r"|suite|room|lot|plot|troop|local|district|account|acct|loan|spender(?:in)?|mitglied"
    r"|kunde|kundin|mieter(?:in)?|wohnung|konto|membre|donateur|locataire|socio|cliente|donante)"
    r"\W*(?:(?:no|nr|id|number)\W*)?$",
    re.I,
)
_NUMBER, _YEAR = re.compile(r"\d+"), re.compile(r"(?:19|20)\d\d")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")
#: Words shorter than this are often one letter apart, and so are initials of this length.
_SHORT = 4
#: No name is longer, and a longer start of a narration is not worth counting.
_NAME_WORDS = 5


def _without_bank_noise(name: str) -> str:
    text = _REFERENCE.sub("", without_processor(name))
    branch = _BRANCH_IN_CAPITALS if text.isupper() and not is_cjk(text) else _BRANCH
    return branch.sub(lambda m: m[0] if _NUMBERED.search(text, 0, m.start()) else "", text)


@lru_cache(maxsize=MOST_TEXTS)
def party_key(name: str) -> str:
    """A key that is equal for names that differ in case, accents, punctuation or bank noise."""
    text = _without_bank_noise(name)
    return " ".join(["".join(terms(text)) or name, *_NUMBER.findall(text)])


@lru_cache(maxsize=MOST_TEXTS)
def numbers_of(name: str) -> Words:
    """The numbers that say which party is meant. A bank's references and a year say nothing."""
    text = _without_bank_noise(name)
    is_raw = is_bank_text(name)
    return tuple(
        found[0]
        for found in _NUMBER.finditer(text)
        if _NUMBERED.search(text, 0, found.start()) or not (is_raw or _YEAR.fullmatch(found[0]))
    )


def are_numbered_apart(name: str, other: str) -> bool:
    """Whether two names have different numbers, as "Donor 10" and "Donor 11" do."""
    ours, theirs = numbers_of(name), numbers_of(other)
    return bool(ours and theirs) and ours != theirs


def usual_spellings(books: Books) -> dict[str, str]:
    """Each payee with the commonest spelling of its party.

    A typing slip stays a party of its own here: the audit asks about it, and no total assumes it.
    """
    return books.derived("spellings", lambda: _usual_spellings(books))


def _usual_spellings(books: Books) -> dict[str, str]:
    spellings = defaultdict(list)
    for payee, _ in Counter(e.payee for e in books.transactions if e.payee).most_common():
        spellings[party_key(payee)].append(payee)
    return {payee: group[0] for group in spellings.values() for payee in group}


def may_be_misspelling(typed: str, usual: str) -> bool:
    """Whether `typed` is one slip from `usual`, and the slip makes no other number or word."""
    if _NUMBER.findall(typed) != _NUMBER.findall(usual):
        return False
    ours, theirs = (_WORD.findall(normalise(name).replace("'", "")) for name in (typed, usual))
    letters = [fold("".join(words)) for words in (ours, theirs)]
    if letters[0] == letters[1]:
        return True
    if OSA.distance(*(" ".join(name.casefold().split()) for name in (typed, usual))) > 1:
        return False
    is_swap, is_as_long = sorted(letters[0]) == sorted(letters[1]), len({*map(len, letters)}) == 1
    if is_cjk(usual) and (is_swap or len(ours) != len(theirs)):
        return is_swap or len(letters[1]) >= _SHORT
    pairs = zip_longest(ours, theirs, fillvalue="")
    changed = next(((a, b) for a, b in pairs if a.casefold() != b.casefold()), ("", ""))
    if any(map(is_cjk, changed)):
        # One character is a word: 招商银行 and 工商银行 are two banks.
        return not all(map(is_cjk, changed))
    longest = max(map(len, changed))
    # In a name that is all capitals, only the first word is taken for initials.
    is_initials = all(map(str.isupper, changed)) and (
        not usual.isupper() or changed[1] == theirs[0]
    )
    if is_initials and longest <= _SHORT:
        return False
    return longest >= _SHORT or (longest == _SHORT - 1 and (is_swap or not is_as_long))


def parties_in(narrations: Mapping[Words, Counter[str]]) -> dict[Words, Words]:
    """For each narration, given the accounts it was booked to, the start that acts as its payee.

    That is the shortest start which mostly means one account: "farm boy", but not "pos debit".
    """
    booked: dict[Words, Counter[str]] = defaultdict(Counter)
    for narration, accounts in narrations.items():
        for size in range(1, min(len(narration), _NAME_WORDS) + 1):
            counts = booked[narration[:size]]
            for account, count in accounts.items():
                counts[account] += count

    @cache
    def is_name(start: Words) -> bool:
        counts = booked[start]
        return bool(significant(start)) and 3 * max(counts.values()) >= 2 * counts.total() > 2

    def party(narration: Words) -> Words:
        starts = (narration[:size] for size in range(1, min(len(narration), _NAME_WORDS) + 1))
        return next(filter(is_name, starts), narration)

    return {narration: party(narration) for narration in narrations}
