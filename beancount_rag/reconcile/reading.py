"""From a file's bytes to its statements, in whichever format it is."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path

from beancount_rag.collector import collector_paused
from beancount_rag.errors import StatementError
from beancount_rag.ledger.encodings import guessed_encoding
from beancount_rag.reconcile.evidence import Evidence
from beancount_rag.reconcile.statement import MAX_MEGABYTES, Layout, Reading, check_size
from beancount_rag.reconcile.tables.accounts import read_table
from beancount_rag.reconcile.tables.grid import grid_of
from beancount_rag.reconcile.tables.table import signature_of

#: The signature under which an encoding is remembered. A file's own is known only once decoded.
ENCODING = "encoding"
_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a spreadsheet or a ZIP archive",
    b"\xd0\xcf\x11\xe0": "a spreadsheet",
    b"!Type:": "in QIF",
}
_OFX = re.compile(r"\s*(?:OFXHEADER|<OFX>|<\?xml[^>]*>\s*<\??OFX)", re.IGNORECASE)


def content_of(file: Path) -> bytes:
    """The bytes of a statement's file. Raises StatementError if it is unreadable or too large."""
    try:
        with file.open("rb") as stream:
            content = stream.read(MAX_MEGABYTES * 1_000_000 + 1)
    except OSError as error:
        raise StatementError(f"Cannot read the statement {file}: {error.strerror}.") from error
    check_size(len(content))
    return content


#: Beside the encodings of ledgers.
_OF_BANKS = ("utf-8-sig", "utf-16-le", "utf-16-be")


def _decoded(content: bytes, named: str | None) -> tuple[str, str]:
    for mark, kind in _OTHER_FORMATS.items():
        if content.startswith(mark):
            raise StatementError(f"The statement is {kind}. Download or save it as CSV or OFX.")
    encoding = named or guessed_encoding(content, *_OF_BANKS)
    if not encoding:
        raise StatementError("The statement is no text. Download it as CSV, OFX or CAMT.053.")
    try:
        return content.decode(encoding, "replace").removeprefix("\ufeff"), encoding
    except (LookupError, UnicodeError) as error:
        raise StatementError(f"“{encoding}” is not the name of an encoding.") from error


@collector_paused()
def read(
    content: bytes,
    evidence: Evidence,
    given: Layout,
    remembered: Callable[[str], Layout],
    today: date,
) -> Reading:
    """A file's statements, with its own signs. `remembered` gives the layout of a signature."""
    check_size(len(content))
    text, encoding = _decoded(content, named := given.encoding)
    # The bank may have turned to Unicode since its encoding was named.
    is_open = not (named or text.isascii() or encoding.lower().startswith("utf"))
    if is_open and (named := remembered(ENCODING).encoding):
        text, encoding = _decoded(content, named)
    if _OFX.match(text):
        from beancount_rag.reconcile.formats.ofx import read_ofx

        reading = read_ofx(text)
    elif text.lstrip().startswith("<"):
        from beancount_rag.reconcile.formats.camt import read_camt

        reading = read_camt(text)
    else:
        grid = grid_of(text)
        reading = read_table(grid, given, remembered(signature_of(grid)), evidence, today)
    if text.isascii():
        return reading
    layout = replace(reading.layout, encoding=named)
    return replace(reading, facts=[*reading.facts, ("Encoding", encoding)], layout=layout)
