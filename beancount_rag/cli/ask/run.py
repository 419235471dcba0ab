"""The work of `beancount-rag ask`. Importing this is slow."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from beancount_rag.ask.answer import Answer, declined
from beancount_rag.ask.correction import Correction
from beancount_rag.ask.flagging import confirm, flag
from beancount_rag.ask.lessons import lesson
from beancount_rag.assistant import Assistant
from beancount_rag.cli.answer_output import AnswerPrinter
from beancount_rag.cli.ask.batch import Asked, BadLine
from beancount_rag.cli.terminal import printable, unexpected
from beancount_rag.errors import BeancountRagError, CorrectionError, StoreError
from beancount_rag.store import Store


def _warned(answer: Answer, warning: str) -> Answer:
    return replace(answer, warnings=[*answer.warnings, warning])


@dataclass
class AskRun:
    """Answers the questions of one command, and queues those that are doubtful."""

    assistant: Assistant
    store: Store
    printer: AnswerPrinter
    record: bool

    def one(self, asked: Asked, correction: Correction | None, *, remember: bool) -> None:
        """Prints one answer. On a terminal it does not wait for a large ledger's index."""
        is_watched = self.printer.form == "readable" and self.printer.output.is_terminal
        if not is_watched and not self.assistant.is_indexed and self._searches(asked):
            self.assistant.index()
        shown: list[Answer] = []

        def show_early(early: Answer) -> None:
            if self.printer.form == "readable" and not remember:
                self.printer.bars.clear()
                self.printer.show(early, *shown[-1:])
                shown.append(early)

        def before_llm(own: Answer) -> None:
            show_early(own)
            self.printer.bars("Asking the language model", 0, None)

        answer = self._answer(asked, correction, show_early, before_llm)
        if correction and remember and correction.query is not None:
            answer = self._confirmed(answer, asked)
        elif correction and remember:
            answer = self._taught(answer, correction)
        self.printer.bars.clear()
        self.printer.show(answer, *shown[-1:])
        if is_watched:
            self.assistant.index()

    def _searches(self, asked: Asked) -> bool:
        if asked.history or self.assistant.has_llm:
            return True
        return self.assistant.ask(asked.question, today=asked.today).reflection.retrieve

    def many(self, lines: Sequence[Asked | BadLine]) -> None:
        """Prints an answer to each line. A bad line is declined, and the rest go on."""
        for done, line in enumerate(lines):
            # On a terminal the answers themselves show the progress, and a bar would garble them.
            if not self.printer.output.is_terminal:
                self.printer.bars("Answering", done, len(lines))
            answer = self._answer_or_decline(line)
            if self.printer.output.is_terminal:
                self.printer.bars.clear()
            if self.printer.form == "readable":
                heading = printable(line.question[:200]) if isinstance(line, Asked) else "?"
                self.printer.output.write("\n" * bool(done) + f"> {heading}\n")
            self.printer.show(answer)

    def _answer_or_decline(self, line: Asked | BadLine) -> Answer:
        if isinstance(line, BadLine):
            return declined(line.reason)
        try:
            return self._answer(line)
        except BeancountRagError:
            raise  # it is about the ledger or the models, so no later line would fare better
        except Exception as error:
            return _warned(declined("The question could not be answered."), unexpected(error))

    def _answer(
        self,
        asked: Asked,
        correction: Correction | None = None,
        before_prose: Callable[[Answer], object] | None = None,
        before_llm: Callable[[Answer], object] | None = None,
    ) -> Answer:
        answer = self.assistant.ask(
            asked.question,
            today=asked.today,
            history=asked.history,
            correction=correction,
            before_prose=before_prose,
            before_llm=before_llm,
        )
        # The queue holds no corrections, so a corrected answer could not be had again from it.
        if self.record and answer.status == "flagged" and not (correction or answer.is_request):
            try:
                flag(self.store, asked.question, asked.today, asked.history, answer)
            except StoreError as error:
                return _warned(answer, f"Not queued for review. {error}")
        return answer

    def _confirmed(self, answer: Answer, asked: Asked) -> Answer:
        if answer.reading is None:
            return _warned(answer, "Nothing was remembered: the query has no answer.")
        confirm(self.store, asked.question, asked.today, asked.history, answer.reading)
        note = f"From now on the question is read this way. See {self.store.path}."
        return replace(answer, notes=[*answer.notes, note])

    def _taught(self, answer: Answer, correction: Correction) -> Answer:
        try:
            phrase, alias = lesson(answer, correction.accounts)
        except CorrectionError as error:
            return _warned(answer, f"Nothing was remembered: {error}.")
        self.store.teach(phrase, alias)
        note = f"From now on “{phrase}” means {', '.join(alias.names)}. See {self.store.path}."
        return replace(answer, notes=[*answer.notes, note])
