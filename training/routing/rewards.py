"""What a route earns. The rewards are rules, not a model."""

from __future__ import annotations

from dataclasses import dataclass

from router.paths import LEGAL_ROUTES, Route


@dataclass(frozen=True, kw_only=True)
class Rewards:
    """What each level of a route earns."""

    #: The first level: each of Source, Target and Via.
    right_part: float = 1.0
    wrong_part: float = -0.5
    #: The second: whether the schema has the path.
    legal: float = 0.2
    illegal: float = -2.0
    #: The third: all three parts.
    exact: float = 10.0
    #: Whether the query along the route returned the right rows.
    right_rows: float = 3.0
    wrong_rows: float = 0.0
    no_rows: float = -1.0
    #: The guards against answering "no Via" always, which is right two times in three: a Via that
    #: is needed weighs more, and Via earns nothing unless Source is right.
    via_weight: float = 10.0
    via_needs_source: bool = True

    def of(self, taken: Route, true: Route, outcome: str) -> dict[str, float]:
        """The reward's terms, by name."""
        terms = {
            name: self.right_part if own == right else self.wrong_part
            for name, own, right in zip(Route._fields, taken, true, strict=True)
        }
        if true.via:
            terms["via"] *= self.via_weight
        if self.via_needs_source and taken.source != true.source:
            terms["via"] = min(terms["via"], 0)
        return terms | {
            "path": self.legal if taken in LEGAL_ROUTES else self.illegal,
            "exact": self.exact * (taken == true),
            "rows": {"right": self.right_rows, "wrong": self.wrong_rows}.get(outcome, self.no_rows),
        }


UNGUARDED = Rewards(via_weight=1, via_needs_source=False)
