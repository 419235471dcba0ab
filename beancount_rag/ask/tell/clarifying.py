"""The one short question that tells close readings apart."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from beancount_rag.ask.answer import Clarification
from beancount_rag.ask.judge.attempts import Attempt
from beancount_rag.ask.link.candidates import Candidate
from beancount_rag.ask.link.link import Link
from beancount_rag.query import tree
from beancount_rag.query.parts import selections
from beancount_rag.query.sentence import Wording, condition_label, to_sentence
from beancount_rag.query.sources import SOURCES
from beancount_rag.text.phrasing import listed, sentence

_SORTS = {"payees": "The payee", "tags": "The tag", "links": "The link", "text": "Entries about"}

Asked = tuple[str, list[str]]


def _meaning(link: Link) -> str:
    if link.is_nothing:
        return "Something that is not in this ledger"
    names = listed([*map(condition_label, link.filters)])
    return f"{_SORTS.get(link.way, '')} {names}".strip()


def _of_a_phrase(readings: Sequence[Candidate]) -> Asked | None:
    links = [{link.words: link for link in one.links} for one in readings]
    if any(one.outline is not readings[0].outline or one.dates < 1 for one in readings):
        return None
    if any(own.keys() != links[0].keys() for own in links):
        return None
    differing = [words for words in links[0] if len({own[words].filters for own in links}) > 1]
    if len(differing) != 1:
        return None
    return f"What do you mean by “{differing[0]}”?", [_meaning(own[differing[0]]) for own in links]


def _of_the_selection(readings: Sequence[Candidate]) -> Asked | None:
    sides = [[*selections(one.query)] for one in readings]
    if any(own != [one.query] for own, one in zip(sides, readings, strict=True)):
        return None
    queries = [own[0] for own in sides]
    if len({(query.source, query.steps) for query in queries}) == 1:
        days = (Wording().phrase(query.period or tree.When("all time")) for query in queries)
        return "Which days do you mean?", [*days]
    if len({(query.period, query.steps) for query in queries}) == 1:
        return "Which figures do you mean?", [SOURCES[str(q.source)].meaning for q in queries]
    return None


def clarification(offered: Mapping[int, Attempt]) -> Clarification | None:
    """If the readings differ in one part, it asks for just that. `offered` is by their numbers."""
    if len(offered) < 2:
        return None
    readings = [one.candidate for one in offered.values()]
    asked = _of_a_phrase(readings) or _of_the_selection(readings)
    if not asked or len({*asked[1]}) < len(offered):
        asked = "Which did you mean?", [to_sentence(one.query) for one in offered.values()]
    labels = map(sentence, asked[1])
    return Clarification(asked[0], dict(zip(offered, labels, strict=True)))
