"""`beancount-rag mirror`."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from beancount_rag import settings
from beancount_rag.cli.options import day_option, mongo_uri_option
from beancount_rag.cli.terminal import printable, running, warn

if TYPE_CHECKING:
    from beancount_rag.query.mirror.mongo import MongoMirror


def _report(synced: MongoMirror) -> dict[str, Any]:
    collections = {}
    for name, count in synced.documents.counts.items():
        added, removed = synced.synced.written.get(name, (0, 0))
        collections[name] = {"documents": count, "added": added, "removed": removed}
    place = synced.place
    return {"database": place.database.name, "name": place.name, "collections": collections}


def _readable(report: dict[str, Any], hosts: str) -> str:
    name, collections = report["name"], report["collections"]
    changed = any(counts["added"] or counts["removed"] for counts in collections.values())
    state = "Synced" if changed else "Already up to date"
    width = len(name) + 1 + max(map(len, collections))
    lines = [printable(f"{state}: database {report['database']} at {hosts}"), ""]
    lines.append(f"{'collection':{width}}{'documents':>11}{'added':>11}{'removed':>11}")
    for collection, counts in collections.items():
        figures = "".join(f"{count:11,}" for count in counts.values())
        lines.append(f"{f'{name}.{collection}':{width}}{figures}")
    return "\n".join(lines) + "\n"


@click.command(short_help="Copy a ledger to MongoDB, or bring the copy up to date.")
@click.argument("ledger")
@mongo_uri_option
@click.option("--json", "as_json", is_flag=True, help="Print what was written as a JSON object.")
@day_option("--today", purpose="Taken as by every command. The mirror holds all dates.")
def mirror(*, ledger: str, mongo_uri: str | None, as_json: bool, today: date | None) -> None:
    """Write the Beancount file LEDGER to MongoDB, as collections that you can query yourself.

    Every document is compared and only what differs is written, so this also mends a mirror that
    was changed by hand. The ledger, and all else on the server, is left as it is.

    \b
      beancount-rag mirror main.beancount --mongo-uri mongodb://localhost
    """
    uri = settings.mongo_uri(settings.Settings(mongo_uri=mongo_uri))
    if uri is None:
        raise click.UsageError("Name the server with --mongo-uri or BEANCOUNT_RAG_MONGO_URI.")
    with running() as output:
        from beancount_rag.cli.mirror_sync import mirrored
        from beancount_rag.ledger.files import error_warning

        loaded, synced = mirrored(Path(ledger).expanduser(), uri, thorough=True)
        if warning := error_warning(loaded.books):
            warn(warning)
        if as_json:
            output.write_json(_report(synced))
        else:
            output.write(_readable(_report(synced), synced.server.hosts))
