"""The store's two formats: TOML for what people edit, JSON Lines for what the program logs."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from typing import Any

VERSION = 1
#: The one field of a line that stands where the record with this id was.
REMOVED = "removed"

Record = dict[str, Any]

# Left by git where the store's .gitattributes did not apply. Both sides are kept.
_CONFLICT = re.compile(
    r"^<{7}[^\n]*(?P<ours>.*?)(?:^\|{7}.*?)?^={7}(?P<theirs>.*?)^>{7}[^\n]*",
    re.MULTILINE | re.DOTALL,
)


class ContentError(Exception):
    """A file's text makes no sense. The message says why; `Folder` adds which file."""


def _check_version(header: Mapping[str, Any], example: str) -> None:
    version = header.get("version")
    if type(version) is not int or version < 1:
        raise ContentError(f"it must begin with the line {example}")
    if version > VERSION:
        raise ContentError(
            f"it has version {version} and this release reads up to {VERSION}:"
            " upgrade beancount-rag"
        )


def parse_toml(text: str, keys: Collection[str]) -> Record:
    """Any key outside `keys` is refused, since a misspelt one would silently do nothing."""
    if not text.strip():
        return {}
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ContentError(f"it is not valid TOML: {error}") from error
    _check_version(document, f"version = {VERSION}")
    if unknown := [key for key in document if key != "version" and key not in keys]:
        raise ContentError(f"it has “{unknown[0]}”, where only {' and '.join(keys)} can be")
    return document


def _record(line: str, number: int) -> Record:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise ContentError(f"line {number} is not valid JSON") from error
    if not isinstance(record, dict):
        raise ContentError(f"line {number} is not a JSON object")
    return record


def parse_lines(text: str, fields: Mapping[str, type], *, removals: bool = False) -> list[Record]:
    """The records after the version line. Each has `fields`, and keeps any others it has."""
    if "<<<<<<<" in text:
        text = _CONFLICT.sub(r"\g<ours>\g<theirs>", text)
    # Not splitlines, which also splits at characters that a JSON string may hold.
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        return []
    _check_version(_record(lines[0][1], lines[0][0]), json.dumps({"version": VERSION}))
    records = []
    for number, line in lines[1:]:
        record = _record(line, number)
        if record.keys() == {"version"}:  # two branches each began the file
            _check_version(record, json.dumps({"version": VERSION}))
            continue
        is_removal = removals and record.keys() == {REMOVED}
        for name, kind in ({REMOVED: str} if is_removal else fields).items():
            if not isinstance(record.get(name), kind):
                raise ContentError(f"line {number} has no valid “{name}”")
        records.append(record)
    return records


def render_lines(records: Sequence[Record]) -> str:
    """The records as JSON Lines, after the version line."""
    everything = [{"version": VERSION}, *records]
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in everything)
