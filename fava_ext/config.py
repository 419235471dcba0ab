"""The settings on the ledger's `fava-extension` line."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from beancount_rag.errors import SettingsError, without_passwords
from beancount_rag.models.endpoint import ALLOW_REMOTE
from beancount_rag.settings import FOLDERS, Settings

_EXAMPLE = """Write it like "{'min_use': 5}"."""


def written_config(customs: Iterable[Any]) -> object:
    """The config on the line. Fava hands it over only once, so it would miss an edit."""
    for entry in customs:
        values = [value.value for value in entry.values]
        if entry.type == "fava-extension" and values[:1] == [__package__]:
            return values[1] if values[1:] else None
    return None


def _options(config: object) -> dict[Any, Any]:
    try:
        options = ast.literal_eval(str(config).strip() or "{}")
    except (SyntaxError, ValueError, TypeError) as error:
        raise SettingsError(f"{config} cannot be read. {_EXAMPLE}") from error
    if not isinstance(options, dict):
        raise SettingsError(f"{config} is not a dict. {_EXAMPLE}")
    if "allow_remote_llm" in options:
        raise SettingsError(
            f"a ledger cannot allow a remote LLM. Start Fava with {ALLOW_REMOTE}=1 instead."
        )
    known = [field.name for field in fields(Settings) if field.name != "allow_remote_llm"]
    if unknown := [key for key in options if key not in known]:
        raise SettingsError(f"there is no setting {unknown[0]!r}, only {', '.join(known)}.")
    return options


def settings_from(config: object, ledger_folder: Path) -> Settings:
    """The config as settings, with folders counted from the ledger's. Raises SettingsError."""
    try:
        settings = Settings() if config is None else Settings(**_options(config))
    except SettingsError as error:
        raise SettingsError(
            f"Fix the config on the ledger's fava-extension line: {without_passwords(str(error))}"
        ) from None
    named = {name: folder for name in FOLDERS if (folder := getattr(settings, name))}
    folders: dict[str, Any] = {n: ledger_folder / Path(f).expanduser() for n, f in named.items()}
    return replace(settings, **folders)
