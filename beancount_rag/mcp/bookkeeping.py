"""The tools that audit and draft. Their docstrings are what the client's model reads."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from mcp.types import CallToolResult

from beancount_rag.mcp.arguments import Offset, Sentence, Today
from beancount_rag.mcp.results import page, result
from beancount_rag.mcp.served import Served
from beancount_rag.reflection import Json

if TYPE_CHECKING:
    from beancount_rag.review.items import Item, Listing

ITEMS_A_PAGE, REMINDERS, PLACES = 25, 20, 3


def _listed(name: str, items: "list[Item]", found: "Listing", offset: int) -> Json:
    from beancount_rag.review.item_json import item_json
    from beancount_rag.review.queued import QueuedDraft

    def record(item: "Item") -> Json:
        own = item_json(item, found)
        own |= {key: own[key][:PLACES] for key in ("related", "precedents") if key in own}
        return own | ({"entry": item.subject.entry} if type(item.subject) is QueuedDraft else {})

    shown = page(name, items, offset, ITEMS_A_PAGE)
    return shown | {
        name: [*map(record, shown[name])],
        "reminders": [item.message for item in found.reminders[:REMINDERS]],
        "reminder_count": len(found.reminders),
        "warnings": found.faults,
    }


@dataclass(frozen=True)
class BookkeepingTools:
    """The tools of the audit, the review queue and drafts. None of them writes."""

    served: Served

    def audit(self, today: Today = None, offset: Offset = 0) -> CallToolResult:
        """Checks the ledger for mistakes: duplicates, wrong accounts, slipped decimals, reversed
        signs, missing payments, failed assertions and more. The worst come first, each with its
        file and line. What the owner has dismissed is left out. It records nothing.
        """
        with self.served.turn() as assistant:
            from beancount_rag.audit.run import audit_ledger
            from beancount_rag.review.items import listing
            from beancount_rag.review.places import Places
            from beancount_rag.review.queue import TrialQueue

            books, day = assistant.snapshot().books, self.served.today(today)
            queue = TrialQueue(self.served.path)
            report = audit_ledger(queue.ledger, books, day, self.served.settings, trial=queue)
            found, own = listing(queue, Places(books.entries, books.errors), day), {*report.ids}
            findings = [item for item in found.open if item.id in own]
            return result(_listed("findings", findings, found, offset) | {"notes": [*report.notes]})

    def review_queue(self, today: Today = None, offset: Offset = 0) -> CallToolResult:
        """What awaits the owner's review: the findings of their last audit, doubtful answers,
        drafts and suggested fixes. Only the owner can accept or dismiss them.
        """
        with self.served.turn() as assistant:
            from beancount_rag.review.items import listing
            from beancount_rag.review.places import Places
            from beancount_rag.review.queue import Queue

            books, queue = assistant.snapshot().books, Queue(self.served.path)
            found = listing(queue, Places(books.entries, books.errors), self.served.today(today))
            return result(_listed("items", found.open, found, offset))

    def draft(self, sentence: Sentence, today: Today = None) -> CallToolResult:
        """Drafts one transaction from a sentence, booked as the ledger's earlier entries are, and
        checked by Beancount. It is not added. `needs` tells what the sentence must still say.
        """
        with self.served.turn() as assistant:
            from beancount_rag.store import Store

            proposer = self.served.proposer(assistant.snapshot())
            draft = proposer.propose(sentence, self.served.today(today), Store(self.served.path))
            return result(draft.to_json())
