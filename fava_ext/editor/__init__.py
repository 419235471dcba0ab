"""“How it was read”: a query as parts that can be changed, added and removed."""
