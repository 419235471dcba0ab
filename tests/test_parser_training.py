"""From the corpus's labels to the parser's exported graphs."""

from random import Random

import numpy as np
import onnx
import pytest
import torch
from onnxruntime.quantization import quantize_dynamic
from safetensors.torch import load_file

from beancount_rag.ask.parse.actions import END, START, actions_of, following, outline_of
from beancount_rag.models.loading import load_encoder
from beancount_rag.models.parser import MAX_SPAN, ParserModel
from router.arrays import softmax
from training.corpus.case_files import CASES, read_case_file
from training.parsing import fitting
from training.parsing.examples import aligned, examples_of, vocabulary_of
from training.parsing.export import export
from training.parsing.network import NEVER, Network
from training.parsing.restoring import restored
from training.parsing.variation import Variation

#: Everyday questions with follow-ups, and rare operators.
LEDGERS = ("grad_student_flatshare", "index_investor_lots_extra")
WORD_VECTORS = "embeddings.word_embeddings.weight"


@pytest.fixture(scope="module")
def encoder():
    return load_encoder()


@pytest.fixture(scope="module")
def files():
    return [read_case_file(CASES / f"{name}.txt") for name in LEDGERS]


@pytest.fixture(scope="module")
def outlines(files, encoder):
    return [one.outline for file in files for one in aligned(file, encoder.pieces)]


@pytest.fixture(scope="module")
def made(files, encoder):
    return [examples_of(file, encoder.pieces) for file in files]


@pytest.fixture(scope="module")
def examples(made):
    return [example for own in made for example in own.examples]


def test_nearly_every_label_has_an_outline(files, outlines):
    assert len(outlines) > 0.9 * sum(len(file.cases) for file in files)


def test_an_outline_comes_back_from_its_actions(outlines):
    assert [outline_of(actions_of(outline)) for outline in outlines] == outlines


def test_the_grammar_allows_every_outline_and_ends_with_it(outlines):
    for outline in outlines:
        pending = START
        for name, _ in actions_of(outline):
            assert pending, outline
            pending = following(pending, name)
        assert pending == (), outline


@pytest.mark.parametrize(
    "names",
    [
        [END],
        ["from:spending", "slot:topic"],
        ["from:spending", "step:where/1", END],
        ["from:spending", "step:sum", "clause:count/1"],
        ["from:spending", "step:sum", "clause:during/1"],
    ],
)
def test_the_grammar_refuses_an_action_out_of_place(names):
    pending = START
    for name in names[:-1]:
        pending = following(pending, name)
    assert following(pending, names[-1]) is None


def varied(examples, seed):
    variation = Variation(examples, Random(seed))
    return [variation.of(index) for index in range(len(examples))]


def test_variations_are_seeded(examples):
    assert varied(examples, 1) == varied(examples, 1) != varied(examples, 2)


def in_slots(example):
    """The tokens of the words that each slot points at, with the slot's sort."""
    said = (step for step in example.steps if step.first and not step.is_kept)
    sorts = {(step.first, step.last): step.sort for step in said}
    return [
        (sort, tuple(word.tokens for word in example.words[first : last + 1]))
        for (first, last), sort in sorts.items()
    ]


def test_a_varied_slot_has_its_own_words_or_those_of_another_of_its_sort(examples):
    # Without typos, a word is known by its tokens.
    spelt = [e._replace(words=tuple(w._replace(mistyped=()) for w in e.words)) for e in examples]
    known = {slot for example in spelt for slot in in_slots(example) if slot[0]}
    pairs = [pair for seed in range(5) for pair in zip(spelt, varied(spelt, seed), strict=True)]
    for before, after in pairs:
        assert {*in_slots(after)} <= known | {*in_slots(before)}
    assert any(a.steps != b.steps and in_slots(a) == in_slots(b) != [] for a, b in pairs)
    assert any(b.steps and in_slots(a) != in_slots(b) for a, b in pairs)


@pytest.fixture(scope="module")
def checkpoint(encoder):
    return load_file(encoder.folder / "model.safetensors")


@pytest.fixture(scope="module")
def vocabulary(made):
    return vocabulary_of(made)


@pytest.fixture(scope="module")
def numbers(vocabulary):
    return {name: number for number, name in enumerate(vocabulary.actions)}


@pytest.fixture(scope="module")
def few(examples, numbers):
    """Short questions, and last a follow-up that keeps a slot of the query before it."""
    known = [one for one in examples if all(step.action in numbers for step in one.steps)]
    follow_up = next(one for one in known if any(step.is_kept for step in one.steps))
    return [*[one for one in known if len(one.words) < 9 and not one.follows][:7], follow_up]


@pytest.fixture(scope="module")
def shallow():
    """With every kind of layer and fewer of each, since the export's time goes by the layer."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("training.parsing.network.PRETRAINED_LAYERS", 3)
        patch.setattr("training.parsing.network.OWN_LAYERS", 1)
        patch.setattr(fitting, "BATCH", 8)
        yield


@pytest.fixture(scope="module")
def network(shallow, few, vocabulary, checkpoint):
    return fitting.fitted(few, vocabulary.actions, checkpoint, 12, 1, torch.device("cpu"))


@torch.no_grad()
def test_fitting_lowers_the_loss(network, few, numbers, checkpoint):
    start, batch = Network(len(numbers)).eval(), fitting.batch_of(few, numbers)
    start.start_from(checkpoint)
    before, after = (fitting._loss(n, batch, checkpoint[WORD_VECTORS]) for n in (start, network))
    assert after < 0.5 * before


@pytest.fixture(scope="module")
def graphs(network, vocabulary, tmp_path_factory):
    """The folders of one export: as it ships, and from just before it was quantised."""
    folders = {name: tmp_path_factory.mktemp(name) for name in ("float", "int8")}

    def keep_and_quantise(graph, path, *args, **options):
        onnx.save(graph, folders["float"] / path.name)
        quantize_dynamic(graph, path, *args, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("training.parsing.export.quantize_dynamic", keep_and_quantise)
        export(network, folders["int8"])
    for folder in folders.values():
        vocabulary.save(folder)
    return folders


def test_an_exported_parser_is_restored_beside_a_new_action(graphs, network, vocabulary):
    again = restored(graphs["int8"], ["step:new", *vocabulary.actions]).state_dict()
    for name, saved in network.state_dict().items():
        own = again[name][len(again[name]) - len(saved) :]
        assert (own - saved).abs().max() <= saved.abs().max() / 100, name


@pytest.mark.parametrize(("precision", "tolerance"), [("float", 1e-3), ("int8", 0.2)])
def test_the_exported_graphs_agree_with_torch(
    graphs, network, few, numbers, checkpoint, precision, tolerance
):
    model, vectors = ParserModel(graphs[precision], 1), checkpoint[WORD_VECTORS]

    def agree(chances, wanted):
        np.testing.assert_allclose(chances, wanted, atol=tolerance)

    for example in few[0], few[-1]:
        batch = fitting.batch_of([example], numbers)
        with torch.no_grad():
            actions, spans, tags, whole = (o[0] for o in fitting.logits_of(network, batch, vectors))
        reading = model.read(
            vectors[batch.tokens[0]].float().numpy(),
            [len(word.tokens) for word in example.words],
            (torch.cat([batch.hints[0], batch.earlier_hints[0]]) / 255).numpy(),
            [name for name, _ in example.earlier],
        )
        agree(reading.tags, tags[1:].softmax(1))
        agree(reading.focuses, whole[:-1].softmax(0))
        agree(reading.follows, whole[-1:].sigmoid())
        is_span, state = spans[0] > NEVER / 2, reading.state
        firsts, lengths = np.divmod(np.flatnonzero(is_span), MAX_SPAN)
        for at, taken in enumerate(batch.taken[0].numpy()):
            step = model.step(reading, taken[None], state)
            scores = step.firsts[0, firsts] + step.lasts[0, firsts + lengths]
            scores += reading.spans[firsts, lengths]
            agree(np.exp(step.actions[0]), actions[at].softmax(0))
            agree(softmax(scores), spans[at, is_span].softmax(0))
            state = step.state
