"""What a user can tune without retraining."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import platformdirs

from beancount_rag.errors import SettingsError

#: The settings that name a folder.
FOLDERS = ("encoder", "generator", "router")
_SWITCHES = (
    "correct_retrieval",
    "prose",
    "full_support_only",
    "generate",
    "gpu",
    "llm_always",
    "allow_remote_llm",
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of an `Assistant`, of the commands and of the Fava extension."""

    #: Search the entries when the gate's probability reaches this. 0 is always, 1 never.
    gate_threshold: float = 0.2
    #: How candidate answers are ranked.
    weight_rel: float = 1.0
    weight_sup: float = 1.0
    weight_use: float = 0.5
    #: An answer with a lower IsUse is flagged.
    min_use: int = 4
    #: Whether a search that finds nothing relevant is widened before giving up.
    correct_retrieval: bool = True
    #: A folder that holds the encoder, in place of the hub.
    encoder: str | Path | None = None
    #: Whether an open question gets sentences as well as its entries.
    prose: bool = True
    #: Whether a sentence is dropped unless its IsSup is full.
    full_support_only: bool = False
    #: Whether Self-RAG's generator writes the sentences, in place of the rules. It needs an extra.
    generate: bool = False
    #: A folder that holds the generator's base model, in place of the hub.
    generator: str | Path | None = None
    #: A folder that holds a fine-tuned router, in place of the shipped one.
    router: str | Path | None = None
    #: Whether a CUDA or Apple GPU does the indexing, if there is one.
    gpu: bool = False
    #: A MongoDB to keep the mirror on. "" is the embedded store, whatever the environment says.
    mongo_uri: str | None = field(default=None, repr=False)
    #: The OpenAI-compatible API of an LLM that reads the questions which the parser is unsure of.
    #: "" is none, whatever the environment says.
    llm_url: str | None = field(default=None, repr=False)
    llm_model: str | None = None
    #: Whether it reads every question, and the seconds that one question may wait for it.
    llm_always: bool = False
    llm_timeout: float = 60.0
    #: Whether it may be on another machine. A ledger file cannot set this.
    allow_remote_llm: bool = False

    def __post_init__(self) -> None:
        limits = {"gate_threshold": (0, 1), "min_use": (1, 5), "llm_timeout": (1, 500)}
        for name in (*limits, "weight_rel", "weight_sup", "weight_use"):
            value, (low, high) = getattr(self, name), limits.get(name, (0, 100))
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            if not is_number or math.isnan(value) or not low <= value <= high:
                raise SettingsError(f"{name} must be a number from {low} to {high}, not {value!r}.")
        for name in _SWITCHES:
            if not isinstance(getattr(self, name), bool):
                raise SettingsError(f"{name} must be True or False.")
        for name in FOLDERS:
            if not isinstance(getattr(self, name), str | Path | None):
                raise SettingsError(f"{name} must be the path of a folder.")
        if not isinstance(self.mongo_uri, str | None):
            raise SettingsError("mongo_uri must be text, such as 'mongodb://localhost'.")
        for name in ("llm_url", "llm_model"):
            if not isinstance(getattr(self, name), str | None):
                raise SettingsError(f"{name} must be text.")


def model_folder(settings: Settings, model: Literal["encoder", "generator"]) -> Path | None:
    """The folder that the settings or the environment name for a model, if any."""
    named = getattr(settings, model) or os.environ.get(f"BEANCOUNT_RAG_{model.upper()}")
    return Path(named).expanduser() if named else None


def mongo_uri(settings: Settings) -> str | None:
    """The MongoDB that the settings or the environment name, if any."""
    named = settings.mongo_uri
    return (os.environ.get("BEANCOUNT_RAG_MONGO_URI", "") if named is None else named) or None


def cache_folder() -> Path:
    """Where the index and the locks are kept."""
    return Path(
        os.environ.get("BEANCOUNT_RAG_CACHE") or platformdirs.user_cache_dir("beancount-rag")
    )
