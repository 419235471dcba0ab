"""Where long jobs run. Questions always run on the CPU."""

from __future__ import annotations

import logging
from functools import cache

from beancount_rag.extras import missing_extra

log = logging.getLogger(__name__)


@cache
def gpu() -> str | None:
    """Torch's name for the CUDA or Apple GPU, or None with one warning if it cannot use either."""
    if advice := missing_extra("gpu"):
        log.warning("%s Until then the CPU does the work.", advice)
        return None
    import torch

    if torch.cuda.is_available():
        return "cuda"
    if torch.backends.mps.is_available():
        return "mps"
    log.warning("This build of torch finds no CUDA or Apple GPU, so the CPU does the work.")
    return None
