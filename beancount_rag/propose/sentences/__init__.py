"""Drafts from sentences such as "paid Lyft 12.40 from checking yesterday".

`figures`, `shares`, `wallets` and `parties` each take their words out of a `Scan`, and what is left
is the narration. `drafting` makes the entry of what they found.
"""
