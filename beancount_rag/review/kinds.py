"""The names of the checks, as findings, reminders and audit.toml spell them."""

DUPLICATE = "duplicate"
CATEGORY = "wrong-category"
DECIMAL = "slipped-decimal"
SIGN = "reversed-sign"
YEAR = "wrong-year"
PAYEE = "misspelt-payee"
MISSING = "missing-payment"
PRICE_JUMP = "price-jump"
PLACEHOLDER = "placeholder"
FLAG = "flag"
ERROR = "ledger-error"
ASSERTION = "failed-assertion"
DOCUMENT = "missing-document"
HISTORY = "changed-history"
RUNNING = "running-balance"
ACCOUNT = "misspelt-account"
PARENT = "parent-account"
RECEIPT = "missing-receipt"
OVERDUE = "overdue-invoice"
BELOW_ZERO = "cash-below-zero"
LARGE = "large-payment"
OLD = "old-history"

#: Where an entry has several, the first is the likeliest cause of the others.
FINDINGS = (
    YEAR,
    DUPLICATE,
    PLACEHOLDER,
    PAYEE,
    SIGN,
    DECIMAL,
    RUNNING,
    ACCOUNT,
    PARENT,
    CATEGORY,
    PRICE_JUMP,
    LARGE,
    RECEIPT,
    ERROR,
    HISTORY,
    FLAG,
    ASSERTION,
    DOCUMENT,
    MISSING,
    OVERDUE,
    BELOW_ZERO,
    OLD,
)

#: These are about an account that stands for another, in however many entries.
OF_AN_ACCOUNT = (ACCOUNT, PARENT)
#: These rest on precedent, unless a balance bears them out.
GUESSES = (
    YEAR,
    DUPLICATE,
    PAYEE,
    SIGN,
    DECIMAL,
    ACCOUNT,
    PARENT,
    CATEGORY,
    PRICE_JUMP,
    LARGE,
    RECEIPT,
    MISSING,
)

#: No check finds these: an MCP client queues them.
SUGGESTED = "suggested-fix"
#: Nor these, which come of reconciling.
OTHER_AMOUNT, NOT_ON_STATEMENT, OTHER_ACCOUNT = "other-amount", "not-on-statement", "other-account"
OF_STATEMENTS = (OTHER_AMOUNT, NOT_ON_STATEMENT, OTHER_ACCOUNT)

NO_ASSERTION = "no-recent-assertion"
STALE_PRICE = "stale-price"
LONG_OPEN = "long-open"
BEHIND = "books-behind"

REMINDERS = (NO_ASSERTION, STALE_PRICE, LONG_OPEN, BEHIND)
