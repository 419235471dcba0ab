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

MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
#: Not Cyrillic, Greek or Big5, for which chardet takes a lone accent among much ASCII.
_USUAL = ("utf-8", "utf-16", "cp1252", "cp1256", "gb18030", "cp932", "cp949")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_FREE_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"?|;.*')
_ACCENTED_MARK = re.compile(r"(?<!\S)[#^]\S*[^\s\x00-\x7f]\S*")
_LOOKALIKE = re.compile("[\u00a0\u2000-\u201f\u202f\u2212\u3000\ufeff]")


def guessed_encoding(content: bytes, *others: str) -> str | None:
    """chardet's choice among the usual encodings and `others`. None if it is no text."""
    import chardet  # a tenth of a second, which few ledgers need

    among, whole = [*_USUAL, *others], len(content) + 1
    found = chardet.detect(
        content, max_bytes=whole, include_encodings=among, no_match_encoding="utf-8"
    )
    return found["encoding"]


def encoding_of(content: bytes) -> str:
    """UTF-8, or else chardet's guess. Raises a ValueError that names the cause."""
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
    else:
        return "utf-8"
    # Any other encoding would garble the UTF-8, which Beancount reads as it is.
    accented = _NOT_ASCII.findall(content.decode(errors="replace"))
    if 2 * accented.count("\ufffd") <= len(accented) and not content.startswith(MARKS[1:]):
        raise ValueError(f"line {line} is in another encoding than the rest")
    if not (encoding := guessed_encoding(content)):
        raise ValueError(f"line {line} is in no encoding that can be told")
    return encoding


def decoded(content: bytes) -> str:
    """The text, without a byte-order mark. Raises a ValueError that names the cause."""
    encoding = encoding_of(content)
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise ValueError(f"it is damaged {encoding} ({error.reason})") from error


def as_utf8(content: bytes) -> bytes:
    """Mended, or as it is if it cannot be decoded: Beancount still reads its other entries."""
    try:
        return decoded(content).encode()
    except ValueError:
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
    try:
        mended = decoded(content).encode()
    except ValueError as error:
        return f"{file.name} is not UTF-8 text: {error}. Save it as UTF-8."
    if content.startswith(codecs.BOM_UTF8):
        return f"{file.name} starts with a byte-order mark: save it as UTF-8 without one."
    if mended != content:
        guess = encoding_of(content)
        return f"{file.name} is not UTF-8 text, and is taken to be {guess}: save it as UTF-8."
    return None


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
