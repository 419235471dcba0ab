"""The queue as the page shows it: plain text and, under incognito, masked."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from flask import url_for

from beancount_rag.errors import WriteError
from beancount_rag.ledger.draft_marks import guesses_of
from beancount_rag.ledger.source import Change
from beancount_rag.reflection import Citation
from beancount_rag.review import diff
from beancount_rag.review.batches import Batch
from beancount_rag.review.copies import copies_of, has_two_copies, kept_copy
from beancount_rag.review.finding import Finding, Place, Reminder, SetAccount
from beancount_rag.review.imported import doubtful_row, guessed_account
from beancount_rag.review.items import Item, Listing
from beancount_rag.review.places import Places
from beancount_rag.review.queued import QueuedDraft
from beancount_rag.review.session import fix_for
from beancount_rag.store import Flagged
from fava_ext.evidence import account_link, cited, context_link, file_name, source_link
from fava_ext.incognito import Mask
from fava_ext.responses import Json

MOST_CITED = 100
_POINT = re.compile(r"[:;] \((\d)\) ")


def _outline(message: str) -> list[str]:
    """The message up to its numbered points, such as rival explanations, and then those."""
    lead, *rest = _POINT.split(message)
    is_list = rest[2:] and rest[::2] == [str(n) for n in range(1, len(rest) // 2 + 1)]
    return [f"{lead}:", *rest[1::2]] if is_list else [message]


def _row(item: Item, found: Listing, new: frozenset[str], mask: Mask) -> Json:
    subject = item.subject
    decision = found.decisions[item.id] if found.is_aside(item) else None
    account = subject.account if isinstance(subject, Reminder) else None
    lead, *points = map(mask, _outline(item.message))
    return {
        "id": item.id,
        "kind": item.kind,
        "title": mask(item.title),
        "message": mask(item.message),
        "outline": {"lead": lead, "points": points} if points else None,
        "date": item.date and item.date.isoformat(),
        "is_use": item.is_use,
        "is_new": item.id in new,
        "has_fix": isinstance(subject, Finding) and subject.fix is not None,
        "until": decision and decision.until and decision.until.isoformat(),
        "account": account_link(account) if account else None,
    }


def overview(found: Listing, mask: Mask) -> Json:
    """The queue's lists, with a row for each item."""
    report, before = found.report, found.accepted_before
    new = report.marked_new if report else frozenset()
    groups = {"items": found.open, "reminders": found.reminders, "aside": found.aside}
    return {name: [_row(i, found, new, mask) for i in items] for name, items in groups.items()} | {
        "accepted": before and {"before": before.isoformat(), "count": len(found.accepted)},
        "audit": report
        and {
            "at": report.at.isoformat(),
            "notes": list(map(mask, report.notes)),
            "new": len({item.id for item in found.open}.intersection(report.new)),
        },
        "accounts": sorted(found.places.accounts) if found.places.unchecked_drafts else [],
        "faults": list(map(mask, found.faults)),
    }


def journal_marks(items: Sequence[Item], places: Places, mask: Mask) -> dict[str, str]:
    """The findings' messages, by the link that their entry has in Fava's journal."""
    messages = defaultdict(list)
    for item in items:
        if isinstance(item.subject, Finding) and (entry := places.entry_at(item.subject.place)):
            messages[context_link(entry)].append(mask(item.message))
    return {link: " ".join(own) for link, own in messages.items()}


def _hunk(hunk: diff.Hunk, mask: Mask) -> Json:
    lines = [{"sign": ln.sign, "text": mask(ln.text), "lineno": ln.lineno} for ln in hunk.lines]
    return {"file": file_name(hunk.filename), "lines": lines}


def batch_preview(batch: Batch, mask: Mask) -> Json:
    """The diff of a batch, with the items that it leaves out and why."""
    left_out = [
        {"id": item.id, "title": mask(f"{item.date or ''} {item.title}".strip()), "why": mask(why)}
        for item, why in batch.left_out
    ]
    ids = [item.id for item in batch.items]
    return preview(batch.changes, mask) | {"ids": ids, "left_out": left_out}


def preview(changes: Sequence[Change], mask: Mask) -> Json:
    """The diff of some changes, and the fingerprint by which the user agrees to it."""
    hunks = [_hunk(hunk, mask) for hunk in diff.hunks(changes)]
    return {"hunks": hunks, "seen": diff.fingerprint(changes)}


def _cited(place: Place, places: Places, mask: Mask, is_rel: float | None = None) -> Json | None:
    entry = places.entry_at(place)
    if entry is None:
        return None
    shown = cited(Citation(entry), mask) | {"is_rel": is_rel}
    return shown if hasattr(entry, "postings") else shown | {"description": mask(place.summary)}


def _excerpt(place: Place, mask: Mask) -> list[Json]:
    return [_hunk(hunk, mask)] if (hunk := diff.excerpt(place)) else []


def _fix(item: Item, places: Places, mask: Mask) -> Json:
    """A finding's diff, or else its entry as it stands."""
    finding = item.subject
    assert isinstance(finding, Finding)
    shown: Json = {"id": item.id}
    if has_two_copies(finding):
        shown["kept"] = _excerpt(kept_copy(finding), mask)
    try:
        if finding.fix:
            return shown | preview(fix_for([item], places), mask) | {"fix": mask(finding.fix.label)}
    except WriteError as error:
        shown["problem"] = mask(str(error))
    return shown | {"hunks": _excerpt(finding.fixed_place, mask)}


def _finding(item: Item, finding: Finding, places: Places, mask: Mask) -> Json:
    entry = places.entry_at(finding.place)
    related = (_cited(place, places, mask) for place in finding.related)
    if copies := copies_of(finding):
        related = (_cited(kept_copy(part), places, mask) for part in copies[:MOST_CITED])
    precedents = (_cited(p.place, places, mask, p.is_rel) for p in finding.precedents)
    card: Json = {
        "type": "finding",
        "source": source_link(finding.filename, finding.lineno),
        "context": context_link(entry) if entry else None,
        "related": list(filter(None, related)),
        "precedents": list(filter(None, precedents)),
        "is_sup": finding.is_sup,
        "is_related_kept": bool(copies),
        "has_two_copies": has_two_copies(finding),
    }
    if row := doubtful_row(finding, places):
        edits = finding.fix.edits if finding.fix else ()
        picked = (edit.account for edit in edits if isinstance(edit, SetAccount))
        guesses = [{"account": name, "chance": chance} for name, chance in guesses_of(row)]
        card["guesses"] = guesses or [{"account": guessed_account(row)}]
        card["account"] = next(picked, guessed_account(row))
    return card | _fix(item, places, mask)


def _ask_url(asked: Json, texts: Sequence[str], mask: Mask) -> str | None:
    """None where the address would give away a figure that is masked."""
    is_hidden = any(mask(text) != text for text in texts)
    return None if is_hidden else url_for("extension_report", extension_name="Ask", **asked)


def _answer(doubt: Flagged, mask: Mask) -> Json:
    asked = {"q": doubt.question, "after": list(doubt.history)}
    url = _ask_url(asked, [doubt.question, *doubt.history], mask)
    return {"type": "answer", "history": list(map(mask, doubt.history)), "url": url}


def _draft(draft: QueuedDraft, mask: Mask) -> Json:
    url = _ask_url({"q": draft.sentence, "as": "entry", "draft": draft.id}, [draft.sentence], mask)
    return {"type": "draft", "entry": mask(draft.entry), "url": url}


def card(item: Item, places: Places, mask: Mask) -> Json:
    """What an item shows when it is the current one. review-cards.js draws it by its type."""
    match item.subject:
        case Finding() as finding:
            return _finding(item, finding, places, mask)
        case Flagged() as doubt:
            return _answer(doubt, mask)
        case QueuedDraft() as draft:
            return _draft(draft, mask)
        case Reminder():
            return {"type": "reminder"}
