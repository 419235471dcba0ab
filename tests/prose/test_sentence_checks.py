"""Whatever the model writes, only what the evidence bears out is shown."""

from dataclasses import dataclass, replace
from datetime import date

import pytest
from studio import studio

from beancount_rag.ask.pipeline import Pipeline, Request
from beancount_rag.ask.tell.prose.phrasebook import vocabulary, words
from beancount_rag.ask.tell.prose.prompts import PromptedWriter
from beancount_rag.ask.tell.prose.tokens import Segment
from beancount_rag.ask.tell.prose.writing import shared_generator, written_by
from beancount_rag.assistant import build_snapshot
from beancount_rag.settings import Settings

TRUE = "On <date>, <amount> was paid to <party>, booked to <category>."
SURE = Segment(words(TRUE), [0, 1], [0, 0, 1], [0, 0, 0, 0, 1])


@dataclass
class Scripted:
    segment: Segment
    chance: float = 1.0

    def retrieve(self, prompts):
        return [self.chance] * len(prompts)

    def segments(self, prompts):
        return [self.segment] * len(prompts)


@pytest.fixture(scope="module")
def write(books_from):
    pipeline = Pipeline(build_snapshot(books_from(studio()), Settings()))
    plain = pipeline.answer(Request("what was the Chubb payment for?", date(2024, 6, 15)))
    return lambda *script, **settings: written_by(
        PromptedWriter(Scripted(*script)), plain, Settings(**settings)
    )


def test_a_true_sentence_is_filled_in(write):
    said = "On 2024-02-12, 887.00 EUR was paid to Chubb, booked to Insurance."
    assert [sentence.text for sentence in write(SURE).prose] == [said]


@pytest.mark.parametrize(
    "untrue",
    [
        "On <date>, <amount> came back from <party>, credited to <category>.",
        "On <date>, <amount> was paid to <account>, booked to <category>.",
        "On <date>, 900 was paid to <party>, booked to <category>.",
        "The largest was on <date>, when <amount> was paid to <party>, booked to <category>.",
        "The <amount> paid to <party> on <date> was for <text>, booked to <category>"
        " and tagged <tag>.",
        "",
    ],
)
def test_an_untrue_sentence_leaves_the_plain_list(write, untrue):
    answer = write(replace(SURE, words=words(untrue)))
    assert (answer.prose, answer.status, answer.entry_count) == ([], "answered", 1)


def test_the_settings_decide_what_is_kept(write):
    partial, irrelevant = replace(SURE, is_sup=[0, 1, 0]), replace(SURE, is_rel=[1, 0])
    assert [len(write(partial, full_support_only=only).prose) for only in (False, True)] == [1, 0]
    assert [len(write(irrelevant, weight_rel=weight).prose) for weight in (0, 3)] == [1, 0]
    assert [len(write(SURE, 0.3, gate_threshold=least).prose) for least in (0.2, 0.4)] == [1, 0]


def test_a_low_is_use_flags_the_answer(write):
    answer = write(replace(SURE, is_use=[0, 0, 1, 0, 0]))
    assert (answer.status, answer.reflection.is_use, len(answer.prose)) == ("flagged", 3, 1)


def test_the_shipped_adapter_has_the_phrasebooks_words_and_no_digit_among_them():
    known = [word for word in shared_generator(None).vocabulary if not word.startswith("[")]
    assert known == vocabulary()
    assert not any(character.isdigit() for word in known for character in word)
