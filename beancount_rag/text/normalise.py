"""One spelling for text that looks the same, so that the readers need to know only that one."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping

# These come before NFKC, which would split the acute accent into a space and a combining mark.
_LOOKALIKES = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc\u00b4", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u00ab\u00bb", '"')
    | dict.fromkeys("\u200b\u200c", " ")  # zero-width space and non-joiner
)
_ARABIC_SCRIPT = str.maketrans(
    {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)}
    | {"\u066b": ".", "\u066c": ",", "\u060c": ",", "\u061b": ";", "\u061f": "?", "\u066a": "%"}
    | {"\u064a": "\u06cc", "\u0649": "\u06cc", "\u0643": "\u06a9"}  # yeh and kaf
    | {"\u0640": ""}  # tatweel only stretches a word
)
_INVISIBLE = ("Cc", "Cf", "Cs")
#: Control characters drive a terminal, and directional overrides can reorder a figure's digits.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def _replaced(text: str, table: Mapping[int, str]) -> str:
    """As `str.translate`, which is far slower on a long text that is not ASCII."""
    for old, new in table.items():
        text = text.replace(chr(old), new)
    return text


def normalise(text: str) -> str:
    """`text` with plain digits, quotes and spaces and nothing invisible. Case is kept."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split())
    visible = _replaced(text, _LOOKALIKES)
    for char in set(visible):
        if not char.isspace() and unicodedata.category(char) in _INVISIBLE:
            visible = visible.replace(char, "")
    plain = _replaced(unicodedata.normalize("NFKC", visible), _LOOKALIKES | _ARABIC_SCRIPT)
    return " ".join(unicodedata.normalize("NFC", plain).split())
