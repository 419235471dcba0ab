"""The tools that put something in the review queue. Their docstrings are for the client's model."""

import datetime
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

from mcp.types import CallToolResult
from pydantic import BaseModel, Field

from beancount_rag.errors import DraftError, ReviewError
from beancount_rag.mcp.arguments import Sentence, Today
from beancount_rag.mcp.results import result
from beancount_rag.mcp.served import Served
from beancount_rag.review import finding

QUEUED = "It awaits the owner's review. The ledger has not changed."
UNCHECKED = "Written by an assistant. Beancount takes it, and nothing else was checked."

Line = Annotated[str, Field(min_length=1, max_length=500, pattern=r"^[^\x00-\x1f\x7f]*$")]
Number = Annotated[str, Field(pattern=r"^-?[0-9]{1,18}(\.[0-9]{1,18})?$")]


class PostingChange(BaseModel, extra="forbid"):
    """A new account or number for one posting."""

    index: Annotated[int, Field(ge=0, description="0 is the entry's first posting.")]
    account: Line | None = None
    number: Number | None = None


class Changes(BaseModel, extra="forbid"):
    """What is to change. All else stays as it is."""

    postings: Annotated[list[PostingChange], Field(max_length=20)] = []
    date: datetime.date | None = None
    payee: Line | None = None
    narration: Line | None = None
    clear_flags: bool = False
    delete: bool = False

    def fix(self, entry: Any, accounts: list[str]) -> finding.Fix:
        """Raises ReviewError for changes that do not suit the entry."""
        edits: list[tuple[str, finding.Edit]] = []
        for change in self.postings:
            if change.index >= len(entry.postings):
                raise ReviewError(f"The entry's postings are 0 to {len(entry.postings) - 1}.")
            if account := change.account:
                if account not in accounts:
                    raise ReviewError(f"The ledger has no account {account}. `names` lists them.")
                edits.append((f"move to {account}", finding.SetAccount(change.index, account)))
            if number := change.number:
                edits.append((f"book {number}", finding.SetNumber(change.index, Decimal(number))))
        if self.date:
            edits.append((f"date it {self.date}", finding.SetDate(self.date)))
        if self.payee:
            edits.append(("change the payee", finding.SetPayee(self.payee)))
        if self.narration:
            edits.append(("change the narration", finding.SetNarration(self.narration)))
        if self.clear_flags:
            edits.append(("clear the flag", finding.ClearFlags()))
        if self.delete == bool(edits):
            raise ReviewError("Give either `delete` or some other change.")
        labels, made = zip(*edits or [("delete the entry", finding.DeleteEntry())], strict=True)
        label = ", ".join(labels)
        return finding.Fix(label[0].upper() + label[1:], made)


@dataclass(frozen=True)
class QueueingTools:
    """They write to the store beside the ledger, and never to the ledger."""

    served: Served

    def queue_draft(
        self,
        sentence: Annotated[Sentence, Field(min_length=1, max_length=500)],
        entry: Annotated[str, Field(description="Your own transaction, as Beancount text.")] = "",
        today: Today = None,
    ) -> CallToolResult:
        """Puts a new transaction in the review queue, for the owner to accept or dismiss.

        It is the one that `draft` makes of `sentence`, unless you give your own `entry`.
        """
        with self.served.turn() as assistant:
            from beancount_rag.propose.checking import Checker
            from beancount_rag.review import queued
            from beancount_rag.store import Store

            snapshot, day = assistant.snapshot(), self.served.today(today)
            if entry:
                checker = Checker(snapshot.books)
                text = checker.as_text(checker.checked(entry))
                # By its text too, or a second entry could take the place of one being reviewed.
                own = queued.draft_id(f"{sentence}\n{text}", day)
                row = queued.QueuedDraft(own, sentence, day, text, UNCHECKED, 3)
            else:
                draft = self.served.proposer(snapshot).propose(
                    sentence, day, Store(self.served.path)
                )
                if draft.entry is None:
                    raise DraftError(f"Nothing was queued. {draft.text}")
                row = draft.queued(queued.draft_id(sentence, day), sentence, day)
            queued.table(Store(self.served.path)).put({row.id: row})
            return result({"id": row.id, "entry": row.entry, "text": f"{row.text} {QUEUED}"})

    def queue_fix(
        self, filename: str, lineno: int, changes: Changes, reason: Line
    ) -> CallToolResult:
        """Puts a change to one transaction in the review queue, for the owner to accept or dismiss.

        `filename` and `lineno` are as another tool cited them. The owner reads `reason`.
        """
        with self.served.turn() as assistant:
            from beancount_rag.review import diff, suggested
            from beancount_rag.review.fixing import changes_for
            from beancount_rag.review.item_json import hunks_json
            from beancount_rag.review.places import Places, position
            from beancount_rag.store import Store

            books = assistant.snapshot().books
            at = (one for one in books.transactions if position(one.meta) == (filename, lineno))
            if (entry := next(at, None)) is None:
                raise ReviewError("No transaction begins on that line. Look it up again.")
            places, fix = Places(books.entries), changes.fix(entry, books.accounts)
            row = suggested.Suggestion.of(places.of(entry), reason, fix, places)
            hunks = diff.hunks(changes_for([*filter(None, [row.finding(places)])], places))
            if not hunks:
                raise ReviewError("That would change nothing.")
            suggested.table(Store(self.served.path)).put({row.id: row})
            return result({"id": row.id, "diff": hunks_json(hunks), "text": QUEUED})
