"""Questions about a sentence, and the replies that are added to its end and overrule it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import date

from beancount_rag.propose.draft import Need

#: The words that open each reply, and what must follow for it to be one.
_OPENING = re.compile(
    r'(?:^|,) ?(?:"(?P<item>[^"]+)" (?=booked))?'
    r"(?P<key>amount(?= \D{0,4}\d)|dated|booked to|owed on|paid from(?=(?: [^\s,]+){1,3}(?:,|$))) "
)
_MOST_CHOICES = 8


@dataclass
class Replies:
    """The latest reply of each kind, as it was typed."""

    amount: str = ""
    dated: str = ""
    paid_from: str = ""
    owed_on: str = ""
    #: By `item_key`, and under "" for a sentence with one item.
    booked_to: dict[str, str] = field(default_factory=dict)


def item_key(words: str) -> str:
    """An item's words, as a reply quotes them."""
    return " ".join(re.sub(r'["{}]', " ", words).casefold().split())


def _is_reply(found: re.Match[str], rest: str) -> bool:
    """In "rent, paid from checking 980" and "amount 12 at Lyft" the sentence goes on."""
    value = rest.partition(", ")[0]
    if found["key"] == "paid from" and ":" not in value:
        return not re.search(r"(?<!\w)\d", value)
    return found["key"] != "amount" or len(value.split()) <= 2


def without_replies(text: str) -> tuple[str, Replies]:
    """A normalised sentence as it was first said, and the replies since."""
    every = [
        found
        for found in _OPENING.finditer(text)
        if found.start()
        and text.count('"', 0, found.start()) != 1
        and _is_reply(found, text[found.end() :])
    ]
    replies, kept = Replies(), text[: every[0].start()] if every else text
    for found, following in zip(every, [*every[1:], None], strict=False):
        value, comma, rest = text[found.end() : following and following.start()].partition(", ")
        if found["key"] == "dated" and rest[:4].isdigit() and not rest[4:]:  # "Jan 3, 2026"
            value, comma, rest = value + comma + rest, "", ""
        kept += comma + rest
        if found["key"] == "booked to":
            replies.booked_to[item_key(found["item"] or "")] = value.strip(" .")
        else:
            setattr(replies, found["key"].replace(" ", "_"), value.strip())
    return kept, replies


def need_amount(question: str, choices: Iterable[object] = (), currency: str = "") -> Need:
    """A question about the amount. With a `currency`, the reply is in that."""
    wording = f", amount {{}} {currency}".rstrip()
    return Need("amount", question, [*dict.fromkeys(map(str, choices))], wording)


def need_day(question: str, choices: Collection[date] = ()) -> Need:
    """A question about the day."""
    return Need("date", question, [day.isoformat() for day in sorted(choices)], ", dated {}")


def need_account(question: str, choices: Iterable[str] = (), item: str = "") -> Need:
    """A question about the account. With an `item`, the reply is for that one alone."""
    wording = f', "{item_key(item)}" booked to {{}}' if item_key(item) else ", booked to {}"
    return Need("account", question, [*dict.fromkeys(choices)][:_MOST_CHOICES], wording)


def need_wallet(question: str, choices: Iterable[str] = ()) -> Need:
    """A question about the account that paid or received."""
    return Need("paid-from", question, [*choices][:_MOST_CHOICES], ", paid from {}")


def need_debt(question: str, choices: Iterable[str] = ()) -> Need:
    """A question about the account that holds what is owed."""
    return Need("owed-on", question, [*choices][:_MOST_CHOICES], ", owed on {}")
