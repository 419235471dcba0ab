"""Which of a duplicate's two copies a fix deletes: the one that says less, or the user's choice."""

from __future__ import annotations

import re
from dataclasses import replace

from beancount.core import data

from beancount_rag.errors import ReviewError
from beancount_rag.review import entry_text, kinds
from beancount_rag.review.finding import DeleteEntry, Finding, Place
from beancount_rag.review.places import Places

_NAMES_A_DOCUMENT = re.compile(r"document|receipt|invoice|attach|scan")


def has_two_copies(finding: Finding) -> bool:
    """Whether the finding is a duplicate whose fix deletes one of its two copies."""
    is_deletion = finding.fix is not None and finding.fix.edits == (DeleteEntry(),)
    is_pair = finding.needs_related and bool(finding.related)
    return finding.kind == kinds.DUPLICATE and is_deletion and is_pair


def copies_of(finding: Finding) -> list[Finding]:
    """The single duplicates, if the finding is a statement that was imported twice."""
    return list(filter(has_two_copies, finding.parts))


def kept_copy(finding: Finding) -> Place:
    """The copy of a duplicate that its fix keeps."""
    return finding.place if finding.fix and finding.fix.on_related else finding.related[0]


def _richness(place: Place, places: Places) -> tuple[int, int]:
    """How many things its owner added to the entry, and how many that an importer may have."""
    entry = places.entry_at(place)
    if not isinstance(entry, data.Transaction):
        return 0, 0
    metas = [entry.meta, *(posting.meta or {} for posting in entry.postings)]
    keys = [k for m in metas for k in m if k not in ("filename", "lineno") and k[:1] != "_"]
    documents = sum(bool(_NAMES_A_DOCUMENT.search(key.casefold())) for key in keys)
    comments = entry_text.comment_count(places.lines_of(place.filename), place.lineno - 1)
    added = len(entry.tags or ()) + len(entry.links or ()) + documents + comments
    worded = bool(entry.payee) + bool(entry.narration)
    return added, len(keys) - documents + worded + len(entry.postings)


def deleting_other(finding: Finding) -> Finding:
    """The finding with a fix that deletes the copy which its own fix keeps."""
    if not finding.fix or not has_two_copies(finding):
        raise ReviewError(f"Finding {finding.id} is no duplicate, so it has no other copy.")
    own, other = ((p.date, p.filename, p.lineno) for p in (finding.place, finding.related[0]))
    label = f"Delete the {'earlier' if other < own else 'later'} copy"
    if finding.fix.on_related:
        label = "Delete this entry"
    fix = replace(finding.fix, label=label, on_related=not finding.fix.on_related)
    return replace(finding, fix=fix)


def keeping_richer(finding: Finding, places: Places) -> Finding:
    """The finding with a fix that keeps the copy that says more, as the files now are."""
    if finding.parts:
        return replace(finding, parts=tuple(keeping_richer(p, places) for p in finding.parts))
    if not finding.fix or not has_two_copies(finding) or finding.fix.reason == "unbooked":
        return finding
    own, other = (_richness(place, places) for place in (finding.place, finding.related[0]))
    is_richer = own[0] > other[0] if finding.fix.reason == "imported" else own > other
    return deleting_other(finding) if is_richer else finding
