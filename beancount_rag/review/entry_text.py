"""An entry as its file spells it, and edits that keep its comments and its columns."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

_STRING = r'"(?:[^"\\]|\\.)*"'
_DATE = re.compile(r"\d{4,}([-/])\d+[-/]\d+")
_HEAD = re.compile(
    rf"{_DATE.pattern}[ \t]*(?P<flag>txn|\S)[ \t]*"
    rf"(?:(?P<first>{_STRING})[ \t|]*?(?P<second>{_STRING})?(?![ \t|]*\"))?",
    re.DOTALL,
)
_POSTING = re.compile(
    r"[ \t]+(?P<flag>(?:[!*&#?%]|[A-Z](?=[ \t]))[ \t]*)?"
    r"(?P<account>[^\s:;\"a-z][^\s;\"]*:[^\s;\"]+)"
    r"(?P<gap>[ \t]*)(?P<number>[-+(\d.](?:[-+*/()\d.,\t ]*[\d.)])?)?"
)
_PIECE = re.compile(r'\\.|[";]')


def statements(lines: Sequence[str], first: int) -> Iterator[range]:
    """The indexes of the entry that begins at `first`, a statement at a time.

    A statement is one line, or more where a string runs on.
    """
    start, in_string = first, False
    for index in range(first, len(lines)):
        line = lines[index]
        if index > first and not in_string and not (line[:1] in " \t" and line.strip()):
            return
        for piece in _PIECE.findall(line):
            if piece == ";" and not in_string:
                break
            in_string ^= piece == '"'
        if not in_string:
            yield range(start, index + 1)
            start = index + 1


def span(lines: Sequence[str], first: int) -> range:
    """The indexes of the lines of the entry that begins at `first`."""
    return range(first, max((part.stop for part in statements(lines, first)), default=first))


def comment_count(lines: Sequence[str], first: int) -> int:
    """The comments that would go with the entry that begins at `first`."""
    if not 0 <= first < len(lines):
        return 0
    parts = ("\n".join(lines[part.start : part.stop]) for part in statements(lines, first))
    return sum(";" in re.sub(_STRING, "", part, flags=re.DOTALL) for part in parts)


def quoted(text: str) -> str:
    """The text as a Beancount string on one line."""
    return '"' + " ".join(text.split()).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _matched(pattern: re.Pattern[str], text: str) -> re.Match[str]:
    if match := pattern.match(text):
        return match
    raise ValueError(text)


def _with(match: re.Match[str], group: str, text: str) -> str:
    return match.string[: match.start(group)] + text + match.string[match.end(group) :]


def with_date(head: str, day: str) -> str:
    """An entry's first line with another ISO date, in its own separators."""
    match = _matched(_DATE, head)
    return day.replace("-", match[1]) + head[match.end() :]


def with_flag(head: str, flag: str) -> str:
    """A transaction's first line with another flag."""
    return _with(_matched(_HEAD, head), "flag", flag)


def with_payee(head: str, payee: str) -> str:
    """A transaction's first line with this payee, whether or not it had one."""
    match = _matched(_HEAD, head)
    if match["second"]:
        return _with(match, "first", quoted(payee))
    if match["first"]:
        return _with(match, "first", f"{quoted(payee)} {match['first']}")
    return _with(match, "flag", f'{match["flag"]} {quoted(payee)} ""')


def with_narration(head: str, narration: str) -> str:
    """A transaction's first line with this narration, whether or not it had one."""
    match = _matched(_HEAD, head)
    if match["first"]:
        return _with(match, "second" if match["second"] else "first", quoted(narration))
    return _with(match, "flag", f"{match['flag']} {quoted(narration)}")


def key_of(line: str) -> str:
    """The key of a line of metadata."""
    return line.partition(":")[0].strip()


def account_of(line: str) -> str | None:
    """The account of a posting's line, or None if the line is no posting."""
    match = _POSTING.match(line)
    return match["account"] if match else None


def _respaced(match: re.Match[str], flag: str, account: str, number: str) -> str:
    """The gap takes up the difference, so that whatever follows keeps its column."""
    line, gap = match.string, match["gap"]
    indent, rest = line[: len(line) - len(line.lstrip())], line[match.end() :]
    grown = len(indent + flag + account + gap + number) - match.end()
    if (number or rest) and gap and "\t" not in gap:
        gap = " " * max(min(len(gap), 2), len(gap) - grown)
    return indent + flag + account + gap + number + rest


def with_account(line: str, account: str) -> str:
    """A posting's line with another account."""
    match = _matched(_POSTING, line)
    return _respaced(match, match["flag"] or "", account, match["number"] or "")


def with_number(line: str, number: Decimal) -> str:
    """A posting's line with another number. One that leaves its amount out stays so."""
    match = _matched(_POSTING, line)
    if not match["number"]:
        return line
    written = f"{number:,f}" if "," in match["number"] else f"{number:f}"
    return _respaced(match, match["flag"] or "", match["account"], written)


def has_total(line: str) -> bool:
    """Whether the posting's price or cost is given for all its units together."""
    return any(sign in line.partition(";")[0] for sign in ("@@", "{{"))


def without_flag(line: str) -> str:
    """A posting's line without its `!`."""
    match = _matched(_POSTING, line)
    if (match["flag"] or "").strip() != "!":
        return line
    return _respaced(match, "", match["account"], match["number"] or "")
