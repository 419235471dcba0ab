"""What the reader's heads can say. The first value of each is its default."""

HEADS: dict[str, tuple[str, ...]] = {
    head: tuple(values.split())
    for head, values in {
        "kind": "total balance rank breakdown count average first last exists find compare exceeds"
        " change share why units cost gain price unpaid budget budget-left budget-check recurring"
        " repriced due field notes documents events same off",
        "scope": "any spend income net into out worth assets debts receivable cash investments",
        "group": "none account payee entry tag commodity day week month quarter year",
        "order": "most least",
        "by": "amount count",
        "whole": "same income spend",
        "bind": "none day week month quarter year after before tag payee peak-month peak-year",
        "pick": "last first largest",
        "follow": "no yes",
    }.items()
}

#: What an open question is after: what something was for, what became of it, or its outline.
FOCUSES = ("none", "purpose", "story", "summary")

# The part a word plays in a question.
ROLES = ("none", "topic", "from", "not", "vs", "anchor", "field", "n", "currency", "odd")

#: The roles whose words are linked to the ledger.
LINKED_ROLES = ("topic", "from", "not", "vs", "anchor")

#: Kinds about what is held on a day, about entries themselves, and with two sides.
HELD_KINDS = ("balance", "units", "cost", "gain", "price", "unpaid")
PICK_KINDS = ("first", "last", "exists", "find", "field")
COMPARE_KINDS = ("compare", "exceeds", "change", "share", "why")
