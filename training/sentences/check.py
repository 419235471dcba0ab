"""Print the faulty lines of these files of sentences, or of all, and count the classes."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

import click

from training.sentences.corpus import FOLDER, SCHEME
from training.tagging.markup import read_lines


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(files: tuple[Path, ...]) -> None:
    try:
        lines = read_lines(files or sorted(FOLDER.glob("*.txt")), SCHEME)
    except ValueError as faults:
        raise click.ClickException(f"\n{faults}") from None
    counts = Counter(line.kind for line in lines).most_common()
    click.echo(f"{len(lines)} sentences: {', '.join(f'{n} {kind}' for kind, n in counts)}")


if __name__ == "__main__":
    main()
