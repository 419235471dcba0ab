"""Carries what Beancount's parser forgets through to a draft: comments, and amounts as typed.

It travels in metadata under keys that are never printed. So `@@ 31.00 USD` stays a total.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from beancount.core import data

#: An entry's comment lines above it, and the comment at the end of its first line.
_ABOVE, _BESIDE = "__above__", "__beside__"
#: The comments below an entry's first line or a posting, and all that follows a posting's account.
_BELOW, _AS_TYPED = "__below__", "__as_typed__"

_CODE = re.compile(r'(?:[^";]|"(?:[^"\\]|\\.)*"?)*')
_METADATA = re.compile(r"\s+[a-z][\w-]*:")


def split_comment(line: str) -> tuple[str, str]:
    """A line's code and its comment. A semicolon in a string starts none."""
    code = _CODE.match(line)
    end = code.end() if code else 0
    return line[:end], line[end:].rstrip()


def ends_in_a_string(code: str) -> bool:
    """Whether a line's code leaves a string open, which then runs on in the next line."""
    return re.sub(r"\\.", "", code).count('"') % 2 == 1


def with_typed_text(
    entry: data.Transaction, lines: Sequence[str], above: Sequence[str]
) -> data.Transaction:
    """The entry that was parsed from `lines`, with their comments and amounts noted in it."""
    metas = [dict(entry.meta), *(dict(posting.meta or {}) for posting in entry.postings)]
    places = {meta["lineno"]: place for place, meta in enumerate(metas)}
    meta, in_string = metas[0], False
    meta[_ABOVE] = list(above)
    for lineno, line in enumerate(lines, 1):
        code, comment = split_comment('"' * in_string + line)
        in_string = ends_in_a_string(code)
        if lineno == 1:
            meta[_BESIDE] = comment
        elif place := places.get(lineno):
            meta = metas[place]
            meta[_AS_TYPED] = line.partition(entry.postings[place - 1].account)[2].strip()
        elif comment:
            meta.setdefault(_BELOW, []).append(comment)
    postings = [p._replace(meta=own) for p, own in zip(entry.postings, metas[1:], strict=True)]
    return entry._replace(meta=metas[0], postings=postings)


def handed_on(replaced: Sequence[data.Posting]) -> data.Meta:
    """The metadata and comments of placeholder postings, for the posting that replaces them."""
    meta: data.Meta = {}
    comments = []
    for own in (posting.meta or {} for posting in replaced):
        meta |= {key: value for key, value in own.items() if not key.startswith("__")}
        comments += [split_comment(own.get(_AS_TYPED, ""))[1], *own.get(_BELOW, ())]
    return meta | ({_BELOW: [*filter(None, comments)]} if any(comments) else {})


def restored(entry: data.Transaction, printed: Sequence[str], indent: str) -> Iterator[str]:
    """The printed lines of an entry, with its comments and its amounts as they were typed."""
    yield from entry.meta.get(_ABOVE, ())
    yield f"{printed[0].rstrip()} {entry.meta.get(_BESIDE, '')}"
    yield from (indent + comment for comment in entry.meta.get(_BELOW, ()))
    postings = iter(entry.postings)
    for line in printed[1:]:
        if _METADATA.match(line):
            yield line
            continue
        posting = next(postings)
        meta, start = posting.meta or {}, "".join(line.partition(posting.account)[:2])
        yield f"{start}  {meta[_AS_TYPED]}" if _AS_TYPED in meta else line
        yield from (indent + comment for comment in meta.get(_BELOW, ()))
