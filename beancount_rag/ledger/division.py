"""Finding a division by zero before Beancount's parser does: it crashes the whole process."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

from beancount.parser import lexer, parser

#: Kind, line number, text and value.
Token = tuple[str, int, bytes, Any]

# A slash before a bracket or a zero, but not those of 2024/01/05 or 1/0.5.
_SUSPECT = re.compile(rb"/[-+ \t\r]*+(?:\(|0(?:,*+0)*+(?:\.0*+)?+(?![0-9]))")
_ARITHMETIC = {"NUMBER", "PLUS", "MINUS", "ASTERISK", "SLASH", "LPAREN", "RPAREN"}


def _divisor(tokens: Sequence[Token], slash: int) -> bytes:
    """The signed number or the bracket after the slash. Empty if there is no such thing."""
    depth = 0
    for end in range(slash + 1, len(tokens)):
        kind = tokens[end][0]
        if kind not in _ARITHMETIC:
            break
        depth += (kind == "LPAREN") - (kind == "RPAREN")
        if depth <= 0 and kind not in ("PLUS", "MINUS"):
            return b" ".join(token[2] for token in tokens[slash + 1 : end + 1])
    return b""


@lru_cache(maxsize=1024)
def _is_zero(expression: bytes) -> bool:
    entries: Any = parser.parse_string(b'2000-01-01 custom "" %b\n' % expression)[0]
    return any(part.value == 0 for entry in entries for part in entry.values)


def _divides_by_zero(tokens: Sequence[Token]) -> bool:
    # From the right, so that a divisor's own divisions are known to be safe when it is parsed.
    slashes = (at for at in reversed(range(len(tokens))) if tokens[at][0] == "SLASH")
    return any(_is_zero(_divisor(tokens, at)) for at in slashes)


def _suspect_lines(content: bytes) -> Iterator[bytes]:
    end = 0
    while found := _SUSPECT.search(content, end):
        end = content.find(b"\n", found.start()) + 1 or len(content)
        yield content[content.rfind(b"\n", 0, found.start()) + 1 : end]


def _may_divide_by_zero(line: bytes) -> bool:
    if _divides_by_zero(list(lexer.lex_iter_string(line))):
        return True
    # The line may begin inside a string.
    tokens = list(lexer.lex_iter_string(b'"' + line))
    return all(token[0] != "error" for token in tokens) and _divides_by_zero(tokens)


def line_dividing_by_zero(content: bytes) -> int | None:
    """The number of the first such line. Strings, comments and headings do not count."""
    if not any(map(_may_divide_by_zero, _suspect_lines(content))):
        return None
    # Only the whole file tells where its strings end.
    for lineno, tokens in groupby(lexer.lex_iter_string(content), key=lambda token: token[1]):
        if _divides_by_zero(list(tokens)):
            return int(lineno)
    return None
