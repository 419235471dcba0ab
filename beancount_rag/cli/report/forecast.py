"""The options and help of `beancount-rag report forecast`."""

from __future__ import annotations

from typing import Any

import click

from beancount_rag.cli.report.options import report_options, show


def _pairs(_: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[list[str]]:
    if not all("=" in text for text in given):
        raise click.BadParameter(f"Write it as {option.metavar}.")
    return [text.split("=", 1) for text in given]


@click.command(short_help="Estimate cash by day, what is due and how long it lasts.")
@click.option(
    "--question",
    type=click.Choice(["due", "runway", "lowest", "balance"]),
    help="What the summary answers.  [default: a little of each]",
)
@click.option("--afford", "amount", metavar="AMOUNT", help="Ask whether this much can be spent.")
@click.option("--days", type=int, metavar="N", help="Look so far ahead, up to 730.  [default: 90]")
@click.option("--period", metavar="PERIOD", help="A day or a period, such as 2026-03, instead.")
@click.option(
    "--account",
    "accounts",
    multiple=True,
    metavar="NAME",
    help="Forecast this one. Repeatable.  [default: all cash]",
)
@click.option("--drop", multiple=True, metavar="KEY", help="Leave an assumption out.")
@click.option("--keep", multiple=True, metavar="KEY", help="Count one that is left out.")
@click.option(
    "--change", multiple=True, metavar="KEY=AMOUNT", callback=_pairs, help="Assume this amount."
)
@click.option(
    "--move", multiple=True, metavar="KEY=DAY", callback=_pairs, help="Expect it on, or from, DAY."
)
@report_options
def forecast(**options: Any) -> None:
    """Estimate the months ahead from the Beancount file LEDGER.

    The report lists its assumptions, each with the KEY that drops or changes it.

    \b
      beancount-rag report forecast main.beancount --question due --days 30
      beancount-rag report forecast main.beancount --afford 3000 --period 2026-03
      beancount-rag report forecast main.beancount --question runway --drop other-income
    """
    own = ("question", "amount", "days", "period", "accounts", "drop", "keep", "change", "move")
    request = {name: options.pop(name) for name in own}
    show({"report": "forecast", **request}, **options)
