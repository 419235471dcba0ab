"""Takes out of a statement what is written in Beancount's own notation."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from beancount_rag.ledger.books import ROOTS, Books
from beancount_rag.propose.draft import MissingError, Need
from beancount_rag.propose.sentences.scan import Run, Scan

BOOKED_TO, PAID_FROM, OWED_ON = ", booked to {}", ", paid from {}", ", owed on {}"

_QUOTED = re.compile(r'"[^"]*[^\s"][^"]*"')
_MARK = re.compile(r"(?<!\S)([#^])([A-Za-z0-9_/.-]*[A-Za-z0-9])(?!\w)")
_ACCOUNT = re.compile(r"(?<![\w:])[^\W\d_][\w-]*(?::[\w-]+)+")


@dataclass
class Marks:
    tags: set[str] = field(default_factory=set)
    links: set[str] = field(default_factory=set)
    #: Full account names, by the word before each: from, to, account, owed-on or none.
    accounts: dict[str, str] = field(default_factory=dict)
    #: Words in quotes stay as they are, whatever dates and amounts they hold.
    quoted: list[Run] = field(default_factory=list)


def _account(said: str, books: Books) -> str | None:
    """By its full name, or by the end of it."""
    wanted = f":{said.casefold()}"
    fitting = [name for name in books.accounts if f":{name.casefold()}".endswith(wanted)]
    if len(fitting) == 1:
        return fitting[0]
    if fitting or said.partition(":")[0] in (books.options[f"name_{root}"] for root in ROOTS):
        question = f"The ledger has no account {said}. Open it first, or name another."
        raise MissingError(Need("account", f"Which {said}?" if fitting else question))
    return None


def take_marks(scan: Scan, books: Books) -> Marks:
    marks = Marks()
    for found in _QUOTED.finditer(scan.text):
        at, end = scan.run_of(*found.span())
        scan.take(at, at + 1)
        scan.take(end - 1, end)
        scan.shielded.update(range(at, end))
        marks.quoted.append(Run(at + 1, end - 1))
    for found in _MARK.finditer(scan.unread_text()):
        sign, name = found.groups()
        run = scan.run_of(*found.span())
        if sign == "#" and name.isdigit() and name not in books.index("tags").having:
            scan.shielded.update(range(*run))  # "order #1234"
            continue
        (marks.tags if sign == "#" else marks.links).add(name)
        scan.take(*run)
    for found in _ACCOUNT.finditer(scan.unread_text()):
        if account := _account(found[0], books):
            at, end = scan.run_of(*found.span())
            role, start = scan.before(at, "reply") or scan.before(at, "link") or ("", at)
            is_flow = books.root(account) in ("expenses", "income") and role != "owed-on"
            role = (
                "account" if is_flow else role if role in ("to", "account", "owed-on") else "from"
            )
            marks.accounts[role] = account
            scan.take(start, end)
    return marks
