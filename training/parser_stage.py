"""The `parser` stage of `python -m training`."""

from __future__ import annotations

import torch
from safetensors.torch import load_file

from training.bench import HELD_OUT
from training.corpus.case_files import read_case_file
from training.job import Job
from training.parallel import in_parallel
from training.parsing.examples import examples_of, vocabulary_of
from training.parsing.export import export
from training.parsing.fitting import exact, fitted
from training.parsing.restoring import restored

#: From the encoder's layers, and from a trained parser.
EPOCHS, RESUMED_EPOCHS = 20, 3


def train_parser(job: Job) -> dict[str, float]:
    """Writes the parser, and returns its share of exact outlines on the held-out ledgers."""
    job.scratch.mkdir(parents=True, exist_ok=True)
    made, held_out = (
        in_parallel(lambda path: examples_of(read_case_file(path), job.encoder.pieces), files)
        for files in (job.files(), job.files((HELD_OUT,)))
    )
    examples, unseen = ([one for own in part for one in own.examples] for part in (made, held_out))
    vocabulary = vocabulary_of(made)
    actions, checkpoint = vocabulary.actions, load_file(job.encoder.folder / "model.safetensors")
    network = fitted(
        examples,
        actions,
        checkpoint,
        (RESUMED_EPOCHS if job.resume else EPOCHS) * job.scale,
        job.seed,
        job.device,
        lambda so_far: torch.save(so_far.state_dict(), job.scratch / "parser.pt"),
        restored(job.out, actions) if job.resume else None,
    )
    export(network, job.out)
    vocabulary.save(job.out)
    share = exact(network, unseen, actions, checkpoint["embeddings.word_embeddings.weight"])
    return {"exact outlines": share, "questions": len(examples), "unseen questions": len(unseen)}
