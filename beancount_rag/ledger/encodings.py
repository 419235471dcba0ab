"""Ledgers that an editor saved as something other than the plain UTF-8 that Beancount reads."""

from __future__ import annotations

import codecs
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from beancount import loader
from beancount.core import data
from beancount.ops import validation
from beancount.parser import booking, parser
from beancount.utils.encryption import is_encrypted_file

# Western text has an accent here and there. Whole words of high bytes are another alphabet's.
_ANOTHER_ALPHABET = re.compile(rb"[\x80-\xff]{4}")
_FREE_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"?|;.*')
_ACCENTED_MARK = re.compile(r"(?<!\S)[#^]\S*[^\s\x00-\x7f]\S*")
_LOOKALIKE = re.compile("[\u00a0\u2000-\u201f\u202f\u2212\u3000\ufeff]")


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def as_utf8(content: bytes) -> bytes:
    """Mends a byte-order mark, UTF-16 and Latin-1. What cannot be told is left as it is."""
    try:
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return content.decode("utf-16").encode()
        content = content.removeprefix(codecs.BOM_UTF8)
        if _is_utf8(content):
            return content
        # Line by line, since a file that two editors have saved may hold both.
        lines = content.splitlines(keepends=True)
        foreign = {line for line in lines if not _is_utf8(line)}
        if any(map(_ANOTHER_ALPHABET.search, foreign)):
            return content
        return b"".join(ln.decode("cp1252").encode() if ln in foreign else ln for ln in lines)
    except UnicodeDecodeError:
        return content


def load_mended(
    files: Sequence[Path], unmatched: Sequence[str], read: Callable[[Path], bytes] = Path.read_bytes
) -> tuple[Any, Any, Any]:
    """Entries, errors and options, from mended copies in memory. The main file comes first."""
    parsed = [parser.parse_string(as_utf8(read(file)), str(file)) for file in files]
    entries = sorted((entry for part in parsed for entry in part[0]), key=data.entry_sortkey)
    errors: list[Any] = [error for part in parsed for error in part[1]]
    nowhere = data.new_metadata("<load>", 0)
    errors += [loader.LoadError(nowhere, f'No file matches "{name}"') for name in unmatched]
    options = loader.aggregate_options_map(parsed[0][2], [part[2] for part in parsed[1:]])
    options["include"] = sorted(map(str, files))
    entries, unbooked = booking.book(entries, options)
    search_path = sys.path[:]
    sys.path[:0] = options.get("pythonpath", [])
    try:
        entries, errors = loader.run_transformations(entries, errors + unbooked, options, None)
    finally:
        sys.path[:] = search_path
    return entries, errors + validation.validate(entries, options), options


def fault(file: Path) -> str | None:
    """What keeps Beancount, and so Fava, from reading a file whole."""
    try:
        content = b"" if is_encrypted_file(file) else file.read_bytes()
    except OSError:
        return None
    if content.startswith(codecs.BOM_UTF8):
        return f"{file.name} starts with a byte-order mark: save it as UTF-8 without one."
    return None if _is_utf8(content) else f"{file.name} is not UTF-8 text: save it as UTF-8."


def stray_character(file: Path, lineno: int) -> str | None:
    """What looks right in a line with an error, but is not what Beancount takes."""
    try:
        if is_encrypted_file(file):
            return None
        line = as_utf8(file.read_bytes()).split(b"\n", lineno)[lineno - 1].decode()
    except (OSError, IndexError, UnicodeDecodeError):
        return None
    code = _FREE_TEXT.sub(" ", line)
    if found := _LOOKALIKE.search(code):
        name = unicodedata.name(found[0]).lower()
        return f"That line has the character U+{ord(found[0]):04X} ({name}): type it again."
    if found := _ACCENTED_MARK.search(code):
        return f"A tag or link can have only the letters A to Z, unlike {found[0]}."
    return None


def other_spellings(name: str, known: Iterable[str]) -> list[str]:
    """Those that look the same as `name`, since é can be stored as one character or as two."""
    if name.isascii():
        return []
    composed = unicodedata.normalize("NFC", name)
    return [k for k in known if k != name and unicodedata.normalize("NFC", k) == composed]
