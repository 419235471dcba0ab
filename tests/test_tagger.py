from random import Random

import numpy as np
import pytest

from training.sentences.corpus import FOLDER, SCHEME
from training.sentences.restyling import Restyling
from training.tagging.markup import line_of, read_lines


def test_a_line_is_read_into_its_class_and_parts():
    line = line_of("spent | paid {who Lyft}  {amount ۱۲}", "en", SCHEME)
    assert (line.kind, line.text) == ("spent", "paid Lyft 12")
    assert [part.tag for part in line.parts] == ["frame", "who", "frame", "amount"]


@pytest.mark.parametrize(
    "written", ["paid 12", "spent | {whom Al}", "spent | {who {what x}}", "question | {who Al}?"]
)
def test_faulty_markup_is_refused(written):
    with pytest.raises(ValueError, match=r"class|brace"):
        line_of(written, "en", SCHEME)


def test_the_corpus_of_sentences_shows_every_class_and_tag():
    lines = read_lines(FOLDER.glob("*.txt"), SCHEME)
    assert {line.kind for line in lines} == {*SCHEME.classes}
    assert {part.tag for line in lines for part in line.parts} == {"frame", *SCHEME.tags}


def test_a_restyled_line_keeps_its_class_and_the_spans_that_make_its_entry():
    def facts(line):
        spans = (part for part in line.parts if part.tag not in ("frame", "aside", "when"))
        return line.kind, sorted((tag, text.lower().replace("'", "")) for tag, text in spans)

    lines = read_lines([FOLDER / "woven.txt"], SCHEME)
    restyled = [*map(Restyling(lines, Random(0)).of, lines)]
    assert [*map(facts, restyled)] == [*map(facts, lines)]
    assert sum(new != old for new, old in zip(restyled, lines, strict=True)) > len(lines) / 3


def test_the_sentence_tagger_was_trained_on_the_hints_that_it_is_given():
    from beancount_rag.models.loading import WEIGHTS
    from beancount_rag.models.tagger import Labels
    from beancount_rag.propose.sentences.hints import SENTENCE_HINTS

    assert Labels.load(WEIGHTS / "sentences.json").hints == [*SENTENCE_HINTS]


def test_the_exported_tagger_gives_torchs_chances_for_a_text_of_any_length(tmp_path):
    import torch

    from beancount_rag.models.parser import HINTS
    from beancount_rag.models.runtime import session_of
    from beancount_rag.models.tagger import WORD_WIDTH
    from training.tagging.network import Network, export

    torch.manual_seed(0)
    export(network := Network(len(HINTS), 3, 5), (1, 1), tmp_path / "tagger.onnx")
    session = session_of(tmp_path / "tagger.onnx")
    for places in (2, 19):
        vectors, hints = torch.rand(places, WORD_WIDTH), torch.rand(places, len(HINTS))
        classes, tags, _ = session.run(None, {"vectors": vectors.numpy(), "hints": hints.numpy()})
        with torch.no_grad():
            expected = network(vectors[None], hints[None])
        np.testing.assert_allclose(classes, expected[0][0].softmax(0), atol=1e-5)
        np.testing.assert_allclose(tags, expected[1][0].softmax(1), atol=1e-5)
