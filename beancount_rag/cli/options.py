"""Options that are not one command's own."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

import click

from beancount_rag.cli.terminal import CannotRunError
from beancount_rag.settings import Settings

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


def _refuse_mongo(context: click.Context, parameter: click.Parameter, uri: str | None) -> None:
    # The URI may hold a password, so no message repeats it.
    if uri is not None:
        raise CannotRunError(
            "MongoDB is not available in this release."
            " Leave out --mongo-uri to use the embedded store."
        )


mongo_option = click.option(
    "--mongo-uri",
    metavar="URI",
    callback=_refuse_mongo,
    expose_value=False,
    help="Not available in this release: the embedded store is used.",
)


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
    ]
    for option in reversed(options):
        command = option(command)
    return command
