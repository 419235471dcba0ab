"""`beancount-rag review LEDGER walk`: one item after another, with the page's keys."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence

import click

from beancount_rag.cli import item_output
from beancount_rag.cli.review.run import ReviewRun
from beancount_rag.cli.terminal import CannotRunError, warn
from beancount_rag.errors import BeancountRagError, ReviewError
from beancount_rag.reflection import Json
from beancount_rag.review.finding import Finding, Place
from beancount_rag.review.items import OTHER, TO, Item, Listing
from beancount_rag.review.session import snooze_end

_MOVES = {"j": 1, "\x1b[B": 1, "k": -1, "\x1b[A": -1}


def _edit(place: Place) -> None:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        subprocess.run([*shlex.split(editor), f"+{place.lineno}", place.filename], check=False)
    except (OSError, ValueError) as error:
        raise ReviewError(f"Cannot start the editor “{editor}”. Set EDITOR.") from error


def _key() -> str:
    try:
        return click.getchar()
    except (EOFError, KeyboardInterrupt):
        return "q"


def _is_confirmable(shown: Json) -> bool:
    return "readings" in shown or "entry" in shown


def _shown(work: ReviewRun, item: Item, found: Listing) -> Json:
    try:
        record, lines = work.shown(item, found)
    except BeancountRagError as error:
        warn(str(error))
        record, lines = {}, list(item_output.brief(item, found))
    keys = ["a apply"] * ("seen" in record)
    keys += ["o other copy"] * ("keeps" in record)
    keys += ["a confirm"] * _is_confirmable(record)
    keys += [f"1-{len(record['readings'])} pick"] if "readings" in record else []
    keys += [f"1-{len(record['guesses'])} account"] if record.get("guesses") else []
    keys += ["d dismiss", "s snooze", *["e edit"] * isinstance(item.subject, Finding)]
    work.say(
        [*lines, click.style("  ".join([*keys, "j next  k previous  u undo  q quit"]), dim=True)]
    )
    return record


def _decide(work: ReviewRun, item: Item, key: str, shown: Json, option: str) -> None:
    if key == "a" and "seen" in shown:
        work.tell(work.session.fix([item.id + option], shown["seen"], work.today))
    elif key == "a" and _is_confirmable(shown):
        work.confirm(item, None)
    elif key == "d":
        work.tell(work.session.dismiss([item]))
    elif key == "s":
        work.tell(work.session.snooze([item], snooze_end(work.today)))
    elif key == "e" and isinstance(item.subject, Finding):
        _edit(item.subject.place)
    elif key in tuple("123456789") and "readings" in shown:
        work.confirm(item, int(key))


def _option(key: str, shown: Json, option: str) -> str:
    """What this key asks for in place of the item's own fix."""
    if key == "o" and "keeps" in shown:
        return "" if option else OTHER
    guesses = {str(n): guess["account"] for n, guess in enumerate(shown.get("guesses", ()), 1)}
    return TO + guesses[key] if key in guesses else ""


def walk(work: ReviewRun, kinds: Sequence[str]) -> None:
    """Shows the open items one by one, and acts on each key until the user quits."""
    if not sys.stdin.isatty():
        raise CannotRunError("walk needs a terminal. A script can use the other actions.")
    at, is_first, options = 0, True, dict[str, str]()
    while True:
        found = work.listing()
        if found.faults:
            raise CannotRunError(" ".join(found.faults))
        items = [item for item in found.open if not kinds or item.kind in kinds]
        at, shown = max(0, min(at, len(items) - 1)), {}
        option = options.get(items[at].id, "") if items else ""
        if items:
            work.say(["", click.style(f"{at + 1} of {len(items):,}", bold=True)])
            shown = _shown(work, found.items([items[at].id + option])[0], found)
        elif is_first:
            return work.say([item_output.overview(found)])
        else:
            work.say(["", "That was the last.  u undo  q quit"])
        key, is_first = _key(), False
        if key in ("q", "") or (not items and key != "u"):
            return None
        options = {}
        try:
            if items and (asked := _option(key, shown, option)):
                options = {found.items([items[at].id + asked])[0].id: asked}
            if key in _MOVES:
                at += _MOVES[key]
            elif key == "u":
                work.undo()
            else:
                _decide(work, items[at], key, shown, option)
        except BeancountRagError as error:
            warn(str(error))
