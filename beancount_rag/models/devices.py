"""Where long jobs run. Questions always run on the CPU."""

from __future__ import annotations

import logging
from functools import cache

import torch

log = logging.getLogger(__name__)


@cache
def gpu() -> torch.device | None:
    """The CUDA or Apple GPU, or None with one warning if there is neither."""
    if torch.cuda.is_available():
        return torch.device("cuda")
    if torch.backends.mps.is_available():
        return torch.device("mps")
    log.warning("This build of torch finds no CUDA or Apple GPU, so the CPU does the work.")
    return None
