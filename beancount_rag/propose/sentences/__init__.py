"""Drafts from sentences such as "paid Lyft 12.40 from checking yesterday".

`reading` has a network tag every word, and `composing` makes a `Statement` of the spans.
`payments`, `transfers` and `trades` link it to the ledger and work out its postings. `weighing`
does that for each likely reading, and a draft is sure only where the weighty ones agree.
"""
