"""The heaviest matching of a sparse bipartite graph, by shortest augmenting paths.

Each search stays near its row, so a long run of equal amounts costs about as much as its length.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from heapq import heappop, heappush


def heaviest(weights: Mapping[int, Mapping[int, int]]) -> dict[int, int]:
    """Each matched row's column, given each row's columns with their positive weights."""
    price: dict[int, int] = defaultdict(int)
    column_of: dict[int, int] = {}
    row_of: dict[int, int] = {}
    # Column `~row` is that row left unmatched.
    edges = {row: {**own, ~row: 0} for row, own in weights.items()}
    for start in edges:
        settled: dict[int, int] = {}
        reached_from: dict[int, int] = {}
        heap: list[tuple[int, bool, int, int]] = []
        row, base = start, 0
        while True:
            for other, weight in edges[row].items():
                if other not in settled:
                    heappush(heap, (base + price[other] - weight, other in row_of, other, row))
            while (nearest := heappop(heap))[2] in settled:
                pass
            distance, is_taken, column, reached_from[nearest[2]] = nearest
            settled[column] = distance
            if not is_taken:
                break
            row = row_of[column]
            base = distance + edges[row][column] - price[column]
        for passed, own in settled.items():
            price[passed] += distance - own
        while True:
            row = row_of[column] = reached_from[column]
            column, column_of[row] = column_of.get(row, column), column
            if row == start:
                break
    return {row: column for row, column in column_of.items() if column >= 0}
