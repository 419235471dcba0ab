"""Options that are not one command's own."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from functools import reduce, wraps
from inspect import getfullargspec, unwrap
from pathlib import Path
from typing import Any, TypeVar, cast

import click

from beancount_rag.settings import Settings, mongo_uri

Command = TypeVar("Command", bound=Callable[..., Any])


def parse_day(text: str) -> date:
    """A date written exactly as YYYY-MM-DD. Raises ValueError."""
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
    """An option whose value is such a date."""
    return click.option(*names, metavar="YYYY-MM-DD", callback=_day, help=purpose)


today_option = day_option(
    "--today", purpose='The day that "last month" counts from.  [default: today]'
)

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
        from beancount_rag.cli.mirror_sync import kept_in_step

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


def all_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator. The help lists them in this order."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def _off(name: str, setting: str, purpose: str) -> Callable[[Command], Command]:
    return click.option(name, setting, flag_value=False, default=True, help=purpose)


def _folder(name: str, holding: str) -> Callable[[Command], Command]:
    return click.option(name, metavar="FOLDER", help=f"A folder that holds {holding}.")


def model_options(min_use: str) -> Callable[[Command], Command]:
    """The settings that every command with a model has. `min_use` is that option's help."""
    return all_options(
        _number("--min-use", click.IntRange(1, 5), min_use),
        _folder("--encoder", "the language model, in place of the download"),
        click.option("--gpu", is_flag=True, help="Index on a CUDA or Apple GPU, if there is one."),
    )


def settings_options(command: Command) -> Command:
    """The fields of `Settings` that bear on how a question is read, each under its own name."""
    weight = click.FloatRange(0, 100)
    return all_options(
        model_options("Flag an answer whose IsUse is lower."),
        _number(
            "--gate-threshold",
            click.FloatRange(0, 1),
            "Search the entries' text when the gate is this sure that it is needed:"
            " 0 is always, 1 never.",
        ),
        _number("--weight-rel", weight, "Weight of IsRel (relevance) in ranking the readings."),
        _number("--weight-sup", weight, "Weight of IsSup (support)."),
        _number("--weight-use", weight, "Weight of IsUse (usefulness)."),
        _off(
            "--no-correction",
            "correct_retrieval",
            "Do not widen a search that finds nothing relevant.",
        ),
        _folder("--router", "a router fine-tuned on your reviewed questions"),
    )(command)


def llm_options(command: Command) -> Command:
    """The settings of the user's own LLM."""
    return all_options(
        click.option(
            "--llm-url",
            metavar="URL",
            help="Ask the LLM behind this OpenAI-compatible API, such as"
            " http://localhost:11434/v1, for a query when the built-in parser is unsure.",
        ),
        click.option("--llm-model", metavar="NAME", help="The name that its server knows it by."),
        click.option("--llm-always", is_flag=True, help="Have it read every question."),
        _number("--llm-timeout", click.FloatRange(1, 500), "Seconds to wait for it."),
        click.option(
            "--allow-remote-llm",
            is_flag=True,
            help="Let it be on another machine, which then gets questions and the ledger's names.",
        ),
    )(command)


def prose_options(command: Command) -> Command:
    """The settings for the sentences of an open question."""
    return all_options(
        _off("--no-prose", "prose", "Answer an open question with its entries alone."),
        click.option(
            "--full-support-only", is_flag=True, help="Keep only fully supported sentences."
        ),
        click.option(
            "--generate",
            is_flag=True,
            help="Let Self-RAG's generator write the sentences. Needs the `generator` extra.",
        ),
        _folder("--generator", "the writing model of --generate, in place of the download"),
    )(command)
