"""An example ledger to try questions on: `python -m beancount_rag.example FOLDER`."""

from __future__ import annotations

import hashlib
import io
import random
from datetime import date, timedelta
from pathlib import Path

import click
from beancount.scripts.example import write_example_file

NAME = "example.beancount"
_BIRTH = date(1988, 4, 9)
_SAVINGS = "Assets:US:Ally:Savings"
_BUDGETS = {
    "Expenses:Food:Groceries": '"monthly" 220.00 USD',
    "Expenses:Food:Restaurant": '"monthly" 350.00 USD',
    "Expenses:Transport:Tram": '"monthly" 120.00 USD',
    "Expenses:Shopping": '"yearly" 1500.00 USD',
}
#: Days before today, payee, narration, account under Expenses, amount.
_PURCHASES = (
    (640, "Northside Cycles", "Commuter bicycle and helmet", "Shopping:Sports", "689.00"),
    (505, "Oak & Linen", "Sofa for the living room", "Shopping:Furniture", "1149.00"),
    (410, "Bright Smile Dental", "Crown on a lower molar", "Health:Dental:Treatment", "820.00"),
    (290, "Circuit Corner", "New laptop", "Shopping:Electronics", "1399.00"),
    (205, "Petal Pushers", "Flowers for Mum's birthday", "Gifts", "54.50"),
    (130, "Ace Plumbing", "Fixed the leaking kitchen tap", "Home:Repairs", "185.00"),
    (75, "City Food Bank", "Donation", "Charity", "150.00"),
    (33, "Circuit Corner", "Noise-cancelling headphones", "Shopping:Electronics", "249.99"),
    (6, "Trailhead Outfitters", "Hiking boots", "Shopping:Sports", "164.95"),
)


def _generated(first: date, today: date) -> str:
    """Beancount's own example, which draws on the global random generator."""
    text, state = io.StringIO(), random.getstate()
    random.seed(1)
    try:
        write_example_file(_BIRTH, first, today, True, text)
    finally:
        random.setstate(state)
    return text.getvalue()


def _additions(first: date, today: date) -> str:
    """They are paid from an account of their own, so the generated balances still hold."""
    accounts = {f"Expenses:{purchase[3]}" for purchase in _PURCHASES} | {"Expenses:Shopping"}
    lines = ["* Budgets and one-off purchases", ""]
    lines += [f"{first} open {account}" for account in sorted({_SAVINGS, *accounts})]
    lines += [f'{first} custom "budget" {account} {limit}' for account, limit in _BUDGETS.items()]
    lines += ["", f'{first} * "Opening balance for savings"']
    lines += [f"  {_SAVINGS}  12000.00 USD", "  Equity:Opening-Balances"]
    for days_ago, payee, narration, account, amount in _PURCHASES:
        lines += ["", f'{today - timedelta(days=days_ago)} * "{payee}" "{narration}"']
        lines += [f"  Expenses:{account}  {amount} USD", f"  {_SAVINGS}"]
    return "\n".join([*lines, ""])


def ledger_text(today: date) -> str:
    """About three years of a household's books, up to `today`."""
    first = date((today - timedelta(days=915)).year, 1, 1)
    extension = '2020-01-01 custom "fava-extension" "fava_ext"\n'
    return "\n".join([extension, _generated(first, today), _additions(first, today)])


def _sealed(body: bytes, today: date) -> bytes:
    """The first line tells an untouched example from a file that someone has worked on."""
    return f"; Example for {today}, {hashlib.sha256(body).hexdigest()}\n".encode() + body


def _written_on(content: bytes) -> date | None:
    """The day for which this example was written, unless it is anything else by now."""
    seal, _, body = content.partition(b"\n")
    try:
        day = date.fromisoformat(seal.removeprefix(b"; Example for ")[:10].decode())
    except ValueError:
        return None
    return day if content == _sealed(body, day) else None


def write_example(folder: Path, today: date) -> Path:
    """Writes the example, or brings an untouched one up to date. Any other file is kept."""
    path = folder / NAME
    if path.exists():
        written = _written_on(path.read_bytes())
        if written is None:
            click.echo(f"{path} is not an untouched example, so it is left as it is.", err=True)
        if written in (None, today):
            return path
    folder.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_sealed(ledger_text(today).encode(), today))
    return path


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """Write an example ledger that reaches today into FOLDER, and print its path."""
    try:
        click.echo(write_example(folder.absolute(), date.today()))
    except OSError as error:
        raise click.ClickException(f"Cannot write to {folder}: {error.strerror}.") from error


if __name__ == "__main__":
    main()
