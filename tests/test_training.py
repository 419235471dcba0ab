import numpy as np
import pytest
import torch
from click.testing import CliRunner

from beancount_rag.query.text_parser import from_text
from training.corpus import check_cases
from training.corpus.case_files import CaseError, read_case_file
from training.corpus.concepts import LANGUAGES, concepts, things
from training.scorers import Labels, measure, train_scorer

CASE_FILE = """currency GBP

## entries
monthly | Expenses:Food:Shop | Assets:Bank | 20 | Aldi; Lidl | shop
2024-06-08 | Expenses:Home | Assets:Bank | 429 | | Washing machine | @washer

## questions
e food last year?
  spending in {last year=2024} | where {food=Expenses:Food} | sum
e+ and by quarter
  spending in 2024 | where Expenses:Food | sum {by quarter=by quarter}
l My sister is moving, and asks what the washer cost.
  {cost=spending} | where {washer=@washer} | sum ;; My sister … asks
"""


@pytest.fixture
def path(tmp_path):
    (own := tmp_path / "flat.txt").write_text(CASE_FILE, encoding="utf-8")
    return own


def spoil(path, old, new):
    path.write_text(CASE_FILE.replace(old, new), encoding="utf-8")


def test_the_corpus_covers_every_category_in_every_language():
    assert all(set(concept.phrases) == set(LANGUAGES) for concept in concepts().values())
    assert all(len(names) >= len(LANGUAGES) for _, names in things())


def test_a_scorer_learns_what_no_single_feature_tells():
    torch.manual_seed(0)
    random, labels = np.random.default_rng(0), Labels()
    for part in ("train", "calibrate", "test"):
        rows = random.normal(size=(600, 2)).astype(np.float32)
        labels.add(part, {"x": rows[:, 0], "y": rows[:, 1]}, rows[:, 0] * rows[:, 1] > 0)
    assert measure("xor", train_scorer(labels, steps=300), labels)["xor agreement"] > 0.9


def test_a_case_file_says_what_its_words_mean(path):
    file = read_case_file(path)
    assert [(case.lineno, case.style, case.follows) for case in file.cases] == [
        (8, "e", False),
        (10, "e", True),
        (12, "l", False),
    ]
    (label,), question = file.cases[2].labels(), file.cases[2].question
    assert label.query == from_text('spending | where mentions "washer" | sum')
    assert [(question[span.start : span.end], span.fragment) for span in label.spans] == [
        ("My sister is moving, and asks", ""),
        ("washer", 'mentions "washer"'),
        ("cost", "spending"),
    ]
    meant = file.labelled[label.meant["washer"]]
    assert [file.books.transactions[index].narration for index in meant] == ["Washing machine"]


def test_the_check_passes_a_sound_file(path):
    result = CliRunner().invoke(check_cases.main, [str(path)])
    assert result.exit_code == 0
    assert "3 answered" in result.output


@pytest.mark.parametrize(
    ("old", "new", "named", "cause"),
    [
        ("{food=", "{drink=", "1 faulty: food last year?", "“drink” is not in the question"),
        ("=Expenses:Food}", "=Expenses:Fun}", "1 faulty: food last year?", "Expenses:Fun"),
        ("{by quarter=by quarter}", "by quarter", "2 faulty: and by quarter", "no words"),
        ("=@washer", "=@dryer", "3 faulty: My sister", "no @label says which entries “washer”"),
    ],
)
def test_the_check_names_a_faulty_label(path, old, new, named, cause):
    spoil(path, old, new)
    result = CliRunner().invoke(check_cases.main, [str(path)])
    assert result.exit_code == 1
    assert f"flat {named}" in result.output
    assert cause in result.output
    assert "2 answered" in result.output


def test_a_line_that_is_no_question_is_named(path):
    spoil(path, "e+ and", "and")
    with pytest.raises(CaseError, match="line 10 is no question: and by quarter"):
        read_case_file(path)
