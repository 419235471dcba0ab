"""The parts of a bank's wording: the merchant's name, and the references and places after it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from beancount_rag.text.name_words import Words, is_bank_text, name_words, without_bank_words
from beancount_rag.text.words import MOST_TEXTS, is_filler

#: Words that statements put beside any merchant's name.
_STOCK = re.compile(
    "stores?|shop|market|mkt|mktp|mktpl|mktplace|marketplace|whse|stn|online|web|internet|mobile|app|www"
    "|pay|payments?|pmts?|pymt|epay|e?payroll|autopay|bill|billpay|billing|purchase|order|sale"
    "|subscription|subscr|membership|monthly|recurring|renewal|refund|return|reversal|credit|debit"
    "|deposit|dep|dir|direct|des|ppd|ccd|ach|pos|id|ref|card|visa|transfer|xfer|pending|help"
    "|trip|ride|invoice|inv|thank|thanks|us|usa|uk|gb|eu|intl|international|europe|nv|ab|oy|srl"
    r"|mon|tue|wed|thu|fri|sat|sun|\d+[ap]m"
    "|markt|filiale?|fil|sagt|danke|karte|kartenzahlung|lastschrift|gutschrift|ueberweisung|rechnung"
    "|zahlung|einkauf|gehalt|lohn|carte|virement|vir|achat|facture|magasin|tarjeta|pago|recibo"
    "|transferencia|tienda|[订单支付消费退款店]"
)
#: A branch, a date, a phone number or a reference, but not the "3D" or "7" of a name.
_NUMBER = re.compile(
    r"#\s?\d|\s?\*\s?(?=\w*\d)|(?<=\s)(?![a-z]{4})[^\s*#]*\d[^\s\d]*\d|(?<=[a-z]{4})\d{3}"
)
_DOMAIN = re.compile(r"\S*\.(?:com|net|org|io|co|de|fr|uk)\b\S*")
#: A town's name has a word, or two if it begins with one of these.
_TOWN = re.compile(
    r"(?:\b(?:los|las|la|el|san|santa|st|saint|fort|ft|new|north|south|east|west|palo|bad) )?"
    r"[^\W\d]+ [a-z]{2}$"
)


class BankWording(NamedTuple):
    """A bank's text, parted into the name and what follows it."""

    #: Up to the first number, or through a web address.
    head: str
    #: The words after that, and whether they are only a place or an address.
    tail: Words
    is_placed: bool


def is_stock(word: str) -> bool:
    """Whether a statement may put this word beside any name."""
    return bool(_STOCK.fullmatch(word)) or is_filler(word) or len(word) == word.isascii()


@lru_cache(maxsize=MOST_TEXTS)
def parted(text: str) -> BankWording:
    """A bank's text in its parts."""
    plain = without_bank_words(text)
    number, domain = _NUMBER.search(plain), _DOMAIN.search(plain)
    ends = [number.start()] if number else []
    if domain:
        ends.append(domain.start() or plain.index("."))
    end = min(ends, default=len(plain))
    rest = " ".join(w for w in _DOMAIN.sub(" ", plain[end:]).split() if not re.search(r"[\d*]", w))
    tail = name_words(rest)
    is_placed = all(map(is_stock, tail)) or (len(tail) <= 4 and len(tail[-1]) == 2)
    return BankWording(plain[:end], tail, is_placed)


def bare_name(text: str) -> str:
    """The name without its branch, reference and town, as in "HOME DEPOT 1950 CHICAGO IL"."""
    if not is_bank_text(text):
        return text
    head, _, is_placed = parted(text)
    return head if is_placed and not all(map(is_stock, name_words(head))) else text


def town_of(head: str) -> Words:
    """The last words, if they may be a town and its state or country."""
    found = _TOWN.search(head.strip())
    return tuple(found[0].split()) if found else ()
