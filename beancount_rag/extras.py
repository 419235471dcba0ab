"""The optional parts of an install."""

from __future__ import annotations

from importlib.util import find_spec
from typing import Literal

Extra = Literal["gpu", "generator", "training"]

#: What each extra of `pyproject.toml` is for, and the modules that it brings.
_EXTRAS: dict[Extra, tuple[str, tuple[str, ...]]] = {
    "gpu": ("Indexing on a GPU", ("torch",)),
    "generator": ("The generator", ("torch", "transformers")),
    "training": ("Training", ("torch", "transformers", "peft", "gymnasium", "onnx", "onnxscript")),
}


def missing_extra(extra: Extra) -> str | None:
    """What to tell a user who lacks this extra, or None if it is installed."""
    purpose, modules = _EXTRAS[extra]
    if all(map(find_spec, modules)):
        return None
    return f'{purpose} needs an extra: pip install "beancount-rag[{extra}]".'
