"""Where the user's own language model is served, and whether it may be used."""

from __future__ import annotations

import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, urlsplit

from beancount_rag.errors import SettingsError
from beancount_rag.settings import Settings

ALLOW_REMOTE, KEY = "BEANCOUNT_RAG_ALLOW_REMOTE_LLM", "BEANCOUNT_RAG_LLM_KEY"
_VISIBLE_ASCII = re.compile(r"[!-~]*")


@dataclass(frozen=True)
class Endpoint:
    """A model behind an OpenAI-compatible API."""

    #: The base of the API, which usually ends in /v1.
    url: str
    model: str
    #: In seconds, for all that is asked about one question.
    timeout: float
    key: str = field(default="", repr=False)

    @property
    def host(self) -> str:
        """The host with its port. Messages name no more of the URL."""
        return urlsplit(self.url).netloc

    @property
    def is_loopback(self) -> bool:
        """Whether the URL says this machine. Any name but localhost may be another."""
        name = urlsplit(self.url).hostname or ""
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return name == "localhost"

    def without_key(self, text: str) -> str:
        """The text with the key hidden, for a message that repeats the server's words."""
        return text.replace(self.key, "…") if self.key else text


def _parts(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return None
    return parts if is_whole and _VISIBLE_ASCII.fullmatch(url) else None


def _base(url: str) -> str:
    # No message repeats the URL, which may hold a key.
    if (parts := _parts(url)) is None:
        raise SettingsError("The LLM's URL must look like http://localhost:11434/v1.")
    if "@" in url or parts.query or parts.fragment:
        raise SettingsError(f"The LLM's URL can have no login or parameters. Put a key in {KEY}.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=path or "/v1").geturl()


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _key(url: str) -> str:
    """None for another server than the environment's own, which a ledger file may have named."""
    key, own = _variable(KEY), _variable("BEANCOUNT_RAG_LLM_URL")
    if not _VISIBLE_ASCII.fullmatch(key):
        raise SettingsError(f"{KEY} has a character that no key has.")
    return key if not own or urlsplit(_base(own))[:2] == urlsplit(url)[:2] else ""


def llm_endpoint(settings: Settings) -> Endpoint | None:
    """The one that the settings or the environment name, if any. Raises SettingsError."""
    named = _variable("BEANCOUNT_RAG_LLM_URL") if settings.llm_url is None else settings.llm_url
    if not named:
        if settings.llm_url is None and (settings.llm_model or settings.llm_always):
            raise SettingsError("The LLM needs a URL: --llm-url, or llm_url in the settings.")
        return None
    url, model = _base(named), settings.llm_model or _variable("BEANCOUNT_RAG_LLM_MODEL")
    if not model:
        raise SettingsError("The LLM needs a name: --llm-model, or llm_model in the settings.")
    endpoint = Endpoint(url, model, settings.llm_timeout, _key(url))
    if not (endpoint.is_loopback or settings.allow_remote_llm or _variable(ALLOW_REMOTE) == "1"):
        raise SettingsError(
            f"{endpoint.host} is not this machine, and would be sent your questions and the"
            f" ledger's names. To allow that, set {ALLOW_REMOTE}=1 in the environment."
        )
    return endpoint
