"""The `parser` stage of `python -m training`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file

from beancount_rag.models.parser import Vocabulary
from training.bench import fold_of
from training.corpus.case_files import read_case_file
from training.job import CRITIC_FOLDS, Job
from training.parallel import in_parallel
from training.parsing.example import Example
from training.parsing.examples import Examples, examples_of, vocabulary_of
from training.parsing.export import export
from training.parsing.fitting import exact, fitted

EPOCHS = 26


def _trained(
    job: Job, made: Sequence[Examples], unseen: Sequence[Example], actions: list[str], folder: Path
) -> float:
    """Writes a parser into `folder`, and returns its share of exact unseen outlines."""
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = load_file(job.encoder.folder / "model.safetensors")
    examples = [example for own in made for example in own.examples]
    network = fitted(
        examples,
        actions,
        checkpoint,
        EPOCHS * job.scale,
        job.seed,
        job.device,
        lambda so_far: torch.save(so_far.state_dict(), job.scratch / "parser.pt"),
    )
    export(network, folder)
    Vocabulary(actions, vocabulary_of(made).familiar).save(folder)
    return (
        exact(network, unseen, actions, checkpoint["embeddings.word_embeddings.weight"])
        if unseen
        else 0
    )


def train_parser(job: Job) -> dict[str, float]:
    """One parser on every ledger, and for the critic's sake one without each of its folds."""
    job.scratch.mkdir(parents=True, exist_ok=True)
    files = job.files()
    made = in_parallel(lambda path: examples_of(read_case_file(path), job.encoder.pieces), files)
    actions, figures = vocabulary_of(made).actions, dict[str, float]()
    for fold in CRITIC_FOLDS:
        kept = [own for path, own in zip(files, made, strict=True) if fold_of(path.stem) != fold]
        unseen = [one for own in made for one in own.examples if fold_of(one.ledger) == fold]
        figures[f"exact outlines, fold {fold}"] = _trained(
            job, kept, unseen, actions, job.parser_folder(fold)
        )
    _trained(job, made, [], actions, job.out)
    return figures | {"questions": sum(len(own.examples) for own in made)}
