"""Options that are not one command's own."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from functools import wraps
from inspect import getfullargspec, unwrap
from pathlib import Path
from typing import Any, TypeVar, cast

import click

from beancount_rag.settings import Settings, mongo_uri

Command = TypeVar("Command", bound=Callable[..., Any])


def parse_day(text: str) -> date:
    day = date.fromisoformat(text)
    if day.isoformat() != text:
        raise ValueError(text)
    return day


def _day(context: click.Context, parameter: click.Parameter, text: str | None) -> date | None:
    try:
        return None if text is None else parse_day(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not a date written as YYYY-MM-DD.") from None


def day_option(*names: str, purpose: str) -> Callable[[Command], Command]:
    return click.option(*names, metavar="YYYY-MM-DD", callback=_day, help=purpose)


#: For a command that passes `mongo_uri` on to `Settings` itself.
mongo_uri_option = click.option(
    "--mongo-uri",
    metavar="URI",
    help="Keep the ledger's mirror on this MongoDB, such as mongodb://localhost."
    "  [default: BEANCOUNT_RAG_MONGO_URI, or else the embedded store]",
)


def mongo_option(command: Command) -> Command:
    """Gives a command `--mongo-uri`, and keeps the mirror of its `ledger` argument in step.

    The mirror is synced before it runs, and again afterwards if it changed the ledger. A command
    that gathers its settings with `**` finds `mongo_uri` among them, and others get no parameter.
    """
    takes_settings = getfullargspec(unwrap(command)).varkw is not None

    @wraps(command)
    def mirrored(*args: Any, **kwargs: Any) -> Any:
        given = kwargs["mongo_uri"] if takes_settings else kwargs.pop("mongo_uri")
        uri = mongo_uri(Settings(mongo_uri=given))
        if uri is None:
            return command(*args, **kwargs)
        from beancount_rag.cli.mirroring import kept_in_step

        with kept_in_step(Path(kwargs["ledger"]).expanduser(), uri):
            return command(*args, **kwargs)

    return cast(Command, mongo_uri_option(mirrored))


def _number(
    name: str, kind: click.FloatRange | click.IntRange, purpose: str
) -> Callable[[Command], Command]:
    default = getattr(Settings, name.removeprefix("--").replace("-", "_"))
    return click.option(
        name, type=kind, default=default, show_default=True, metavar="N", help=purpose
    )


def settings_options(command: Command) -> Command:
    """One option for each field of `Settings`, passed under the field's name."""
    weight = click.FloatRange(0, 100)
    options: list[Callable[[Command], Command]] = [
        _number("--min-use", click.IntRange(1, 5), "Flag an answer whose IsUse is lower."),
        _number(
            "--gate-threshold",
            click.FloatRange(0, 1),
            "Search the entries' text when the gate is this sure that it is needed:"
            " 0 is always, 1 never.",
        ),
        _number("--weight-rel", weight, "Weight of IsRel (relevance) in ranking the readings."),
        _number("--weight-sup", weight, "Weight of IsSup (support)."),
        _number("--weight-use", weight, "Weight of IsUse (usefulness)."),
        click.option(
            "--no-correction",
            "correct_retrieval",
            flag_value=False,
            default=True,
            help="Do not widen a search that finds nothing relevant.",
        ),
        click.option(
            "--encoder",
            metavar="FOLDER",
            help="A folder that holds the language model, in place of the download.",
        ),
        click.option(
            "--router",
            metavar="FOLDER",
            help="A folder that holds a router fine-tuned on your reviewed questions.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command
