"""The options and help of `beancount-rag mcp`."""

from __future__ import annotations

import os
import sys
from datetime import date
from pathlib import Path
from typing import Any

import click

from beancount_rag.cli.options import day_option, mongo_uri_option, settings_options
from beancount_rag.cli.terminal import ended_by_ctrl_c, running
from beancount_rag.settings import Settings


@click.command(short_help="Serve a ledger to an assistant over MCP.")
@click.argument("ledger")
@click.option(
    "--allow-queue",
    is_flag=True,
    help="Let the client put drafts and fixes in the review queue, for you to accept.",
)
@day_option("--today", purpose="The day for calls that name none.  [default: today]")
@settings_options
@mongo_uri_option
def mcp(*, ledger: str, allow_queue: bool, today: date | None, **tuning: Any) -> None:
    """Serve the Beancount file LEDGER by the Model Context Protocol, on standard input and output.

    An assistant starts this command itself, and can then query, search and audit the ledger. It
    can never change it. A hosted assistant sends all that it asks for to its provider.

    \b
      beancount-rag mcp /home/me/books/main.beancount
    """
    with running():
        from beancount_rag.ledger.files import check_readable

        # The client writes its own sentences, and reads a question as well as any second model.
        settings = Settings(prose=False, llm_url="", **tuning)
        path = Path(ledger).expanduser().absolute()
        check_readable(path)
        from beancount_rag.mcp.served import Served
        from beancount_rag.mcp.server import build_server

        server = build_server(Served(path, settings, today), allow_queue=allow_queue)
    with ended_by_ctrl_c():
        server.run()
    # Python aborts if it shuts down while a model is loading on another thread.
    sys.stderr.flush()
    os._exit(0)
