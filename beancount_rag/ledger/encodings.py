"""Ledgers that an editor saved as something other than the plain UTF-8 that Beancount reads."""

from __future__ import annotations

import codecs
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from beancount import loader
from beancount.core import data
from beancount.ops import validation
from beancount.parser import booking, parser
from beancount.utils.encryption import is_encrypted_file

# Western text has an accent here and there. Whole words of high bytes are another alphabet's.
# A detector such as chardet does worse: in a ledger it takes a Russian payee for Latin-1.
_ANOTHER_ALPHABET = re.compile(rb"[\x80-\xff]{4}")
_WESTERN = "beancount_rag.western"
_FREE_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"?|;.*')
_ACCENTED_MARK = re.compile(r"(?<!\S)[#^]\S*[^\s\x00-\x7f]\S*")
_LOOKALIKE = re.compile("[\u00a0\u2000-\u201f\u202f\u2212\u3000\ufeff]")


def _as_western(error: UnicodeError) -> tuple[str, int]:
    """Bytes that are not UTF-8, as Windows' Latin-1. One file may hold both."""
    if isinstance(error, UnicodeDecodeError):
        content, start, end = error.object, error.start, error.end
        if not _ANOTHER_ALPHABET.search(content, start - 3, start + 4):
            with suppress(UnicodeDecodeError):
                return content[start:end].decode("cp1252"), end
    raise error


codecs.register_error(_WESTERN, _as_western)


def decoded(content: bytes) -> str:
    """The text of UTF-8, UTF-16 or Latin-1. Raises a ValueError that names the cause."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16") if is_wide else content.decode("utf-8-sig", _WESTERN)
    except UnicodeDecodeError as error:
        if is_wide:
            raise ValueError(f"it is damaged UTF-16 ({error.reason})") from error
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is in another encoding, and not Latin-1 either") from error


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
    return None if mended == content else f"{file.name} is not UTF-8 text: save it as UTF-8."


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
