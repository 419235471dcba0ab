"""Links the phrases of a query that somebody wrote: each `about` becomes the ledger's names."""

from __future__ import annotations

from beancount_rag.ask.link.chooser import PhraseContext
from beancount_rag.ask.link.link import Link
from beancount_rag.ask.link.linker import Linker
from beancount_rag.ask.link.phrases import Group
from beancount_rag.ask.parse.editing import parse_of
from beancount_rag.ask.parse.kinds import kind_of
from beancount_rag.models.labels import HEADS
from beancount_rag.query import tree
from beancount_rag.query.tree import Expression


def _context(query: tree.Query, role: str) -> PhraseContext:
    """What the reader would say of a question that has this query."""
    parse = parse_of(query, kind_of(query))
    labels = {
        head: {value: float(value == getattr(parse, head)) for value in values}
        for head, values in HEADS.items()
    }
    return PhraseContext(role, labels, {})


def linked(node: Expression, linker: Linker) -> tuple[Expression, list[Link]]:
    """The query with its phrases linked, and the link of each. One that matches nothing stays."""
    links: list[Link] = []

    def link(part: tree.Node, query: tree.Query | None, role: str) -> tree.Node:
        if isinstance(part, tree.About) and not part.unmatched and query is not None:
            links.append(linker.link([Group.of(part.words)], _context(query, role))[0])
            return tree.all_of(links[-1].filters or [part])
        is_selection = isinstance(part, tree.Query) and isinstance(part.source, str)
        inner = part if isinstance(part, tree.Query) and is_selection else query
        own = "from" if isinstance(part, tree.With) else "topic" if is_selection else role
        return tree.with_children(part, lambda child: link(child, inner, own))

    result = link(node, None, "topic")
    assert isinstance(result, Expression)
    return result, links
