"""The options and help of `beancount-rag review`."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import Any

import click

from beancount_rag.cli.options import day_option, mongo_option, settings_options
from beancount_rag.cli.terminal import running
from beancount_rag.settings import Settings
from beancount_rag.text.periods import Period

#: How many ids each action takes, at least and at most.
_ACTIONS: dict[str, tuple[int, int | None]] = {
    "list": (0, 0),
    "walk": (0, 0),
    "show": (1, None),
    "fix": (1, None),
    "dismiss": (1, None),
    "snooze": (1, None),
    "reopen": (1, None),
    "confirm": (1, 1),
    "undo": (0, 0),
}
_ONLY_WITH = {
    "--kind": ("list", "walk"),
    "--aside": ("list",),
    "--until": ("snooze",),
    "--yes": ("fix",),
    "--other": ("show", "fix"),
    "--reading": ("confirm",),
    "--query": ("confirm",),
    "--account": ("confirm", "show", "fix"),
    "--from": ("confirm",),
    "--to": ("confirm",),
    "--json": tuple(action for action in _ACTIONS if action != "walk"),
}


def _check_together(action: str, ids: tuple[str, ...], given: dict[str, object]) -> None:
    least, most = _ACTIONS[action]
    if not least <= len(ids) <= (len(ids) if most is None else most):
        wanted = {0: "no id", 1: "exactly one id", None: "one or more ids"}[most]
        raise click.UsageError(f"{action} takes {wanted}.")
    for name, value in given.items():
        if value and action not in _ONLY_WITH[name]:
            raise click.UsageError(f"{name} cannot be used with {action}.")


@click.command(
    short_help="Go through what the audit found and the doubtful answers.",
    epilog="Exit status: 0 if it ran, whatever is open; 1 if some of several fixes were left out;"
    " 2 if it could not run, or was refused.",
)
@click.argument("ledger")
@click.argument("action", type=click.Choice(list(_ACTIONS)), default="list", metavar="[ACTION]")
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--kind", "kinds", multiple=True, metavar="KIND", help="Only items of this kind.")
@click.option("--aside", is_flag=True, help="List what is dismissed or snoozed instead.")
@day_option("--until", purpose="The day a snoozed item comes back.  [default: in a week]")
@click.option("--yes", is_flag=True, help="Apply a fix without asking.")
@click.option("--other", is_flag=True, help="Of a duplicate, delete the copy that its fix keeps.")
@click.option(
    "--reading",
    type=click.IntRange(1),
    metavar="N",
    help="Confirm reading N, as `show` numbers them.",
)
@click.option(
    "--query", metavar="QUERY", help="Confirm this query, in text or JSON, as the reading."
)
@click.option(
    "--account",
    "accounts",
    multiple=True,
    metavar="NAME",
    help="Book an import's doubtful row to this account. Or confirm the reading with it for its"
    " topic, and repeat it for more.",
)
@day_option("--from", "first", purpose="Confirm the reading with a period from this day.")
@day_option("--to", "last", purpose="Confirm the reading with a period up to this day.")
@day_option("--today", purpose="The day that snoozes count from.  [default: today]")
@settings_options
@mongo_option
def review(
    *,
    ledger: str,
    action: str,
    ids: tuple[str, ...],
    as_json: bool,
    kinds: tuple[str, ...],
    aside: bool,
    until: date | None,
    yes: bool,
    other: bool,
    reading: int | None,
    query: str | None,
    accounts: tuple[str, ...],
    first: date | None,
    last: date | None,
    today: date | None,
    **tuning: Any,
) -> None:
    """Review the queue of the Beancount file LEDGER: audit findings and doubtful answers.

    \b
      list           what is open, worst first (the default)
      walk           one item after another, with a key for each decision
      show ID...     an item in full: its entry, its precedents and its fix, or its readings
      fix ID...      show the diff, ask, and then change those entries' lines
      dismiss ID...  it is fine as it is: for good
      snooze ID...   not now
      reopen ID...   lift a dismissal or a snooze
      confirm ID     read a doubtful question this way from now on, or add a doubtful draft
      undo           take back the latest of these, here or in Fava

    The first few characters of an id will do. Only fix, undo and adding a draft change the ledger.

    \b
      beancount-rag review main.beancount
      beancount-rag review main.beancount fix 3f2a
      beancount-rag review main.beancount confirm 91c0 --reading 2
      beancount-rag review main.beancount confirm 91c0 --query 'spending in last month | sum'
    """
    given = {"--kind": kinds, "--aside": aside, "--until": until, "--yes": yes, "--json": as_json}
    changes = {"--reading": reading, "--account": accounts, "--from": first, "--to": last}
    _check_together(
        action, ids, {**given, **changes, "--other": other, "--query": query is not None}
    )
    if query is not None and reading:
        raise click.UsageError("--reading cannot be used with --query.")
    if action != "confirm" and len(accounts) + other > 1:
        raise click.UsageError(f"{action} takes either --other or one --account.")
    today = today or date.today()
    if until and until <= today:
        raise click.UsageError(f"--until {until} is not after today.")

    with running() as output:
        from beancount_rag.cli.review.run import ReviewRun
        from beancount_rag.cli.review.walk import walk
        from beancount_rag.review.items import OTHER, TO
        from beancount_rag.review.session import snooze_end

        path = Path(ledger).expanduser()
        # A reading by an LLM is in the queue already.
        settings = Settings(prose=False, llm_url="", **tuning)
        work = ReviewRun(path, today, settings, output, as_json=as_json)
        option = TO + accounts[0] if accounts else OTHER * other
        match action:
            case "list":
                work.overview(kinds, aside=aside)
            case "walk":
                walk(work, kinds)
            case "show":
                work.show(work.items(ids, option))
            case "fix":
                if not work.fix(ids, option, agreed=yes):
                    raise SystemExit(1)
            case "dismiss":
                work.tell(work.session.dismiss(work.items(ids)))
            case "snooze":
                work.tell(work.session.snooze(work.items(ids), until or snooze_end(today)))
            case "reopen":
                work.tell(work.session.reopen(work.items(ids)))
            case "confirm":
                period = Period(first, last) if first or last else None
                work.confirm(work.items(ids)[0], reading, accounts, period, query)
            case "undo":
                work.undo()
