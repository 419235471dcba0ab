"""Generate the data and train every shipped weight."""

from __future__ import annotations

import json
import logging
import time
from pathlib import Path

import click
import torch

from beancount_rag.models.devices import gpu
from beancount_rag.models.loading import WEIGHTS, load_encoder
from training.job import SCRATCH, Job
from training.stages import STAGES

log = logging.getLogger("training")


@click.command(help=__doc__)
@click.option("--seed", default=1, show_default=True)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default=WEIGHTS,
    help="[default: the package's weights]",
)
@click.option("--scale", default=1.0, show_default=True, help="Multiplies the amount of data.")
@click.option("--gpu", "on_gpu", is_flag=True, help="Use a CUDA or Apple GPU, if there is one.")
@click.option("--resume", is_flag=True, help="Train the parser on from its present weights.")
@click.argument("stages", nargs=-1, type=click.Choice(list(STAGES)))
def main(
    seed: int, out: Path, scale: float, on_gpu: bool, resume: bool, stages: tuple[str, ...]
) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    out.mkdir(parents=True, exist_ok=True)
    device = torch.device((gpu() if on_gpu else None) or "cpu")
    job = Job(load_encoder(), out, SCRATCH, seed, scale, device, resume)
    report = out / "report.json"
    for name in stages or STAGES:
        started = time.monotonic()
        torch.manual_seed(seed)
        figures = STAGES[name](job) | {"seconds": round(time.monotonic() - started)}
        log.info("%s: %s", name, figures)
        earlier = json.loads(report.read_text()) if report.exists() else {}
        report.write_text(json.dumps(earlier | {name: figures}, indent=2) + "\n")


if __name__ == "__main__":
    main()
