"""What the store holds, as the page lists it: questions, taught words and confirmed readings."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date

from beancount_rag.errors import QueryError, StoreError
from beancount_rag.history.taught import ALIAS_SOURCES, Alias
from beancount_rag.store import Store
from beancount_rag.store.questions import Saved
from fava_ext.incognito import Mask
from fava_ext.responses import Json, RequestError, posted


def described(phrase: str, alias: Alias, mask: Mask) -> str:
    """What a taught phrase means, in words."""
    names = [f"#{name}" if alias.source == "tags" else name for name in alias.names]
    return mask(f"“{phrase}” means {', '.join(names)}")


def _query_today(saved: Saved, year_end: tuple[int, int]) -> str | None:
    """Its "last month" moves on. Other dates that were put in the place of such words stay."""
    if not saved.query or not saved.as_of:
        return saved.query
    from beancount_rag.ask.recall import rebased  # Fava's start need not wait for these
    from beancount_rag.query.text_form import to_text
    from beancount_rag.query.text_parser import read_query

    try:
        query = rebased(
            read_query(saved.query), [saved.question], saved.as_of, date.today(), year_end
        )
    except QueryError:
        return saved.query  # opening it shows the mistake
    return to_text(query) if query else saved.query


def library(store: Store, mask: Mask, year_end: tuple[int, int]) -> Json:
    """The store's lists. A damaged file empties only its own, and is reported."""
    faults: dict[str, None] = {}

    def questions(texts: Iterable[str]) -> list[Json]:
        return [{"question": text, "label": mask(text)} for text in texts]

    def saved() -> list[Json]:
        return [
            {"question": s.question, "label": mask(s.question), "query": _query_today(s, year_end)}
            for s in store.saved_questions()
        ]

    def words() -> list[Json]:
        aliases = store.taught().aliases.items()
        return [{"phrase": key, "label": described(key, alias, mask)} for key, alias in aliases]

    def readings() -> list[Json]:
        rows = store.readings.rows().values()
        return [{"id": row.id, "label": mask(f"{row.question} → {row.reading}")} for row in rows]

    readers = {
        "saved": saved,
        "recent": lambda: questions(store.history()),
        "words": words,
        "readings": readings,
    }
    lists: Json = {}
    for name, read in readers.items():
        try:
            lists[name] = read()
        except StoreError as error:
            lists[name], faults[mask(str(error))] = [], None
    return lists | {"faults": list(faults)}


def posted_alias(name: str) -> Alias | None:
    """The alias in this field of the request's body, if any. Raises RequestError."""
    match posted().get(name):
        case None:
            return None
        case {"source": str(source), "names": [*names]} if source in ALIAS_SOURCES and names:
            if all(isinstance(each, str) for each in names):
                return Alias(source, tuple(names))
    raise RequestError(f"{name} must name some accounts, payees or tags.")
