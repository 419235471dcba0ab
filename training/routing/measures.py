"""How well a way of routing does, in per cent."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import torch

from router.model import route_from
from router.paths import LEGAL_ROUTES, Route
from training.rl.curves import Figures
from training.routing.data import Case
from training.routing.network import RouteNetwork
from training.routing.supervised import vectors_of


def share(marks: Iterable[bool]) -> float:
    """The percentage of these that are true."""
    listed = list(marks)
    return round(100 * sum(listed) / max(len(listed), 1), 2)


@torch.no_grad()
def routes_of(model: RouteNetwork, cases: Sequence[Case], *, masked: bool = True) -> list[Route]:
    """The likeliest legal route, as in the product, or else each head's own choice."""
    vectors = vectors_of(cases, model)
    if masked:
        return [LEGAL_ROUTES[index] for index in model.policy.legal(vectors).argmax(1).tolist()]
    choices = torch.stack([head.argmax(1) for head in model.policy(vectors)[0]], dim=1)
    return [route_from(own) for own in choices.tolist()]


def measure(routes: Sequence[Route], cases: Sequence[Case]) -> Figures:
    """How often these routes are the true ones, and what their queries return."""
    pairs = list(zip(routes, cases, strict=True))
    outcomes = [case.outcome(route) for route, case in pairs]
    return {
        "exact route": share(route == case.route for route, case in pairs),
        "two-hop": share(route == case.route for route, case in pairs if case.route.via),
        "right rows": share(outcome == "right" for outcome in outcomes),
        "empty or failed": share(outcome in ("empty", "failed") for outcome in outcomes),
    }
