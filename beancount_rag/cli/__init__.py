"""The `beancount-rag` command. Anything slow to import waits until a command runs."""

import click

from beancount_rag.cli import ask, audit, mcp, mirror, propose, query, reconcile, report, review
from beancount_rag.cli.terminal import Commands

__all__ = ["main"]


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="beancount-rag", message="%(prog)s %(version)s")
def main() -> None:
    """Ask a Beancount ledger questions in your own words, and get checked figures.

    Everything runs on this machine. The first run downloads a language model (480 MB).

    \b
      beancount-rag ask main.beancount "how much did I spend eating out last quarter?"
      beancount-rag ask --help
    """


main.add_command(ask.ask)
main.add_command(audit.audit)
main.add_command(mcp.mcp)
main.add_command(mirror.mirror)
main.add_command(propose.propose)
main.add_command(query.query)
main.add_command(reconcile.reconcile)
main.add_command(report.report)
main.add_command(review.review)
