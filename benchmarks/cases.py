"""Question sets with expected answers, and what counts as meeting them."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from beancount_rag.ask.answer import Answer
from beancount_rag.cli.options import all_options
from beancount_rag.query.result import Row
from beancount_rag.text.money import Amounts

Expected = dict[str, Any]
CITATIONS_READ = 10

_EXISTING = click.Path(exists=True, path_type=Path)
#: Gives a command the file of questions, and the folder of their ledgers.
question_set = all_options(
    click.argument("questions", type=_EXISTING),
    click.option("--ledgers", type=_EXISTING, help="[default: beside QUESTIONS]"),
)


@dataclass(frozen=True)
class Case:
    """One question of a set, with its ledger and its day."""

    ledger: Path
    question: str
    today: date
    history: list[str]
    #: Any one of these makes an answer right.
    expected: list[Expected]


def read_cases(questions: Path, ledgers: Path) -> list[Case]:
    """The questions of a JSON Lines file, whose ledgers are in the folder `ledgers`."""
    lines = map(json.loads, questions.read_text(encoding="utf-8").splitlines())
    return [
        Case(
            ledgers / c["ledger"],
            c["question"],
            date.fromisoformat(c["today"]),
            c.get("history", []),
            c["expect"],
        )
        for c in lines
    ]


def _gap(got: Decimal, wanted: object, expected: Expected) -> Decimal:
    number = Decimal(str(wanted))
    return abs(got - number if expected.get("signed") else abs(got) - abs(number))


def _amounts_agree(got: Amounts | None, wanted: dict[str, str], expected: Expected) -> bool:
    """To the cent, or to six significant digits."""

    def agree(unit: str) -> bool:
        size = abs(Decimal(wanted.get(unit, 0)))
        rounding = Decimal("0.0051") / (1 if size * 10 >= 1 else 10)
        gap = _gap((got or {}).get(unit, Decimal(0)), wanted.get(unit, 0), expected)
        return gap <= max(rounding, min(size / 10**6, Decimal("0.5")))

    return got is not None and all(map(agree, {*got, *wanted}))


def _bare(name: str | None) -> str:
    return (name or "").lstrip("#^").casefold()


def _rows_agree(answer: Answer, expected: Expected) -> bool:
    def agree(row: Row, wanted: Expected) -> bool:
        figures = "amounts" not in wanted or _amounts_agree(
            row.amounts, wanted["amounts"], expected
        )
        return figures and _bare(row.label) == _bare(wanted["label"])

    rows, wanted = answer.rows, expected["rows"]
    if len(rows) < len(wanted) or (expected.get("exact") and len(rows) > len(wanted)):
        return False
    if expected.get("ordered"):
        return all(map(agree, rows, wanted))
    return all(any(agree(row, one) for row in rows) for one in wanted)


def _claims_nothing(answer: Answer) -> bool:
    figures = [
        *(answer.amounts or {}).values(),
        *(n for r in answer.rows for n in r.amounts.values()),
    ]
    if answer.yes or answer.count or answer.percent or any(figures):
        return False
    said_none = (answer.amounts, answer.count, answer.yes) != (None, None, None)
    return said_none or not (answer.date or answer.name or answer.rows)


def _checks(answer: Answer, expected: Expected) -> Iterator[bool]:
    for key, wanted in expected.items():
        match key:
            case "amounts":
                yield _amounts_agree(answer.amounts, wanted, expected)
            case "count":
                yield answer.count == Decimal(str(wanted))
            case "yes":
                yield answer.yes == wanted
            case "date":
                yield str(answer.date) == wanted
            case "name":
                yield _bare(answer.name) == _bare(wanted)
            case "percent":
                yield (
                    answer.percent is not None and _gap(answer.percent, wanted, expected) * 10 <= 1
                )
            case "rows":
                yield _rows_agree(answer, expected)
            case "entries":
                cited = answer.entries[:CITATIONS_READ]
                yield set(wanted) <= {f"{Path(c.filename).name}:{c.lineno}" for c in cited}
            case "nothing":
                yield _claims_nothing(answer)


def outcome(answer: Answer, case: Case) -> str:
    """Right, wrong, or withheld: then a mistake is caught, and a right answer doubted."""
    fits = any(all(_checks(answer, expected)) for expected in case.expected)
    if answer.status == "answered":
        return "right" if fits else "wrong"
    if any("nothing" in expected for expected in case.expected):
        return "right"
    return "doubted" if fits else "caught"
