"""Prints answers for people, as JSON or as CSV, with their warnings on standard error."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from beancount_rag.ask.answer import ROWS_CUT, Answer
from beancount_rag.ask.tell.export import to_csv
from beancount_rag.cli.bars import Bars
from beancount_rag.cli.readable import readable
from beancount_rag.cli.terminal import Output, printable, warn
from beancount_rag.requests.answer import ReportAnswer

Form = Literal["readable", "json", "csv"]


def _lost_in_csv(answer: Answer) -> list[str]:
    """What bears on the figures, but has no place in a table of them."""
    lost = [note for note in answer.notes if not note.endswith(ROWS_CUT)]
    if answer.status == "flagged":
        lost.append(f"The answer is doubtful. {answer.reading.text if answer.reading else ''}")
    return lost


def _csv(answer: Answer) -> str:
    return answer.to_csv() if isinstance(answer, ReportAnswer) else to_csv(answer)


@dataclass
class AnswerPrinter:
    """Gives each warning once."""

    output: Output
    bars: Bars
    form: Form
    _warnings: set[str] = field(default_factory=set)

    def show(self, answer: Answer, early: Answer | None = None) -> None:
        """`early` is what has been shown of it already."""
        for warning in [*answer.warnings, *(_lost_in_csv(answer) if self.form == "csv" else ())]:
            if warning not in self._warnings:
                self._warnings.add(warning)
                self.bars.clear()
                warn(warning)
        if self.form == "json":
            self.output.write_json(answer.to_json())
        elif self.form == "readable" and isinstance(answer, ReportAnswer):
            self.output.write("".join(f"{printable(line)}\n" for line in answer.to_lines()))
        elif self.form == "readable":
            self.output.write(readable(answer, early, colour=self.output.is_terminal))
        elif self.output.is_terminal:
            self.output.write("\n".join(map(printable, _csv(answer).split("\r\n"))))
        else:
            self.output.write(_csv(answer))
