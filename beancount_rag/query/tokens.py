"""The words and signs of a query's text."""

from __future__ import annotations

import re
from typing import NamedTuple

from beancount_rag.errors import QueryError, without_passwords

MAX_CHARACTERS = 100_000

_TOKEN = re.compile(
    r"""
      (?P<space>\s+)
    | (?P<string>"(?:[^"\\]|\\.)*"|'[^']*')
    | (?P<period>FY\d{4}(?:-Q[1-4])?\b|\d{4}-(?:Q[1-4]|W\d\d|\d\d(?:-\d\d)?)\b)
    | (?P<number>\d+(?:\.\d+)?)
    | (?P<mark>[#^][\w/.-]*\w)
    | (?P<name>(?:[^\W\d][\w-]*|\*)(?::[\w*-]*[\w*])+|[A-Z](?:[\w'.-]*\w)?)
    | (?P<word>[a-z][a-z_]*)
    | (?P<sign>\.\.|<=|>=|!=|[-+*/=<>|(),\[\]%])
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """A word or sign of a query, and where it starts."""

    kind: str
    text: str
    start: int


class Tokens:
    """A query's tokens, with a position among them."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise QueryError(f"The query is too long. The limit is {MAX_CHARACTERS:,} characters.")
        self._text, self._at = text, 0
        self._tokens: list[Token] = []
        position = 0
        while position < len(text):
            if not (found := _TOKEN.match(text, position)):
                hint = "this cannot be read. Put names and texts in double quotes"
                raise self.error(hint, Token("", "", position))
            if found.lastgroup != "space":
                self._tokens.append(Token(str(found.lastgroup), found[0], position))
            position = found.end()
        self._tokens.append(Token("end", "", len(text)))

    def peek(self, ahead: int = 0) -> Token:
        """The next token, or one further on, without taking it."""
        return self._tokens[min(self._at + ahead, len(self._tokens) - 1)]

    def take(self) -> Token:
        """Returns the next token, and moves past it."""
        token = self.peek()
        self._at += 1
        return token

    def accept(self, *texts: str) -> str | None:
        """Takes the next token if it is one of these, and returns its text."""
        return self.take().text if self.peek().text in texts else None

    def expect(self, text: str) -> None:
        """Takes the next token, which must be this. Raises QueryError."""
        if not self.accept(text):
            raise self.error(f"expected {text}")

    def error(self, problem: str, token: Token | None = None) -> QueryError:
        """An error that points at a token, by default the next."""
        start = (token or self.peek()).start
        place = f"character {start + 1}, “{without_passwords(self._text)[start : start + 24]}”"
        return QueryError(f"At {place if start < len(self._text) else 'the end'}: {problem}.")
