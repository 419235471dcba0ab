"""The pretrained models: fetched once from huggingface.co, or taken from the user's folder."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from beancount_rag.errors import ModelError
from beancount_rag.progress import Progress, silent

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_UNWRITABLE = (errno.EACCES, errno.EROFS, errno.ENOTDIR, errno.EEXIST)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _cause(error: Exception, cache: str) -> str:
    """Why a download failed, and what to do. The hub's own message always blames the network."""
    from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

    chain = list(_chain(error))
    for link in chain:
        if isinstance(link, OfflineModeIsEnabled):
            return "HF_HUB_OFFLINE is set. Unset it and try again"
        if isinstance(link, HfHubHTTPError):
            answer = f"{link.response.status_code} {link.response.reason_phrase}".strip()
            return f"the server answered {answer}. Try again later"
        for code in _FULL:
            # Native code gives the error as text alone.
            if os.strerror(code) in str(link):
                return f"{cache} is full ({os.strerror(code)}). Make room and try again"
        if isinstance(link, OSError) and link.errno in _UNWRITABLE and link.filename:
            return f"{cache} cannot be written ({link.strerror}). HF_HOME can name another folder"
    reason = next((str(link) for link in reversed(chain) if str(link)), type(error).__name__)
    return f"{reason.splitlines()[0].rstrip('.')}. Check the connection and try again"


@dataclass(frozen=True)
class Pretrained:
    """A model on the Hugging Face hub, at a pinned revision."""

    name: str
    #: The commit that the shipped weights were trained on. They fit no other.
    revision: str
    files: tuple[str, ...]
    #: What the user is told it is.
    title: str
    megabytes: int
    #: The setting that names a folder for it.
    setting: str

    def _from_hub(self, progress: Progress) -> Path:
        from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

        # The cache comes first, so that nothing is requested once the files are there.
        cached = [try_to_load_from_cache(self.name, f, revision=self.revision) for f in self.files]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        stage = f"Downloading the {self.title} ({self.megabytes} MB, once)"
        try:
            for done, file in enumerate(self.files):
                progress(stage, done, len(self.files))
                folder = Path(hf_hub_download(self.name, file, revision=self.revision)).parent
        except Exception as error:  # the hub's client raises its transport's own errors too
            raise ModelError(
                f"Could not download {self.name} from {urlsplit(constants.ENDPOINT).hostname}:"
                f" {_cause(error, constants.HF_HUB_CACHE)}. Or copy {' and '.join(self.files)} of"
                f" its revision {self.revision[:7]} into a folder, and name that in"
                f" BEANCOUNT_RAG_{self.setting.upper()} or the `{self.setting}` setting."
            ) from error
        return folder

    def folder(self, named: Path | None = None, progress: Progress = silent) -> Path:
        """The folder of its files: the one named, or the cached or downloaded one."""
        folder = named or self._from_hub(progress)
        progress(f"Loading the {self.title}", 0, None)
        if missing := [file for file in self.files if not (folder / file).is_file()]:
            lacks = " and ".join(missing)
            raise ModelError(f"The {self.setting} folder {folder} lacks {lacks} of {self.name}.")
        return folder

    def damaged(self, folder: Path, error: Exception) -> ModelError:
        """The error to raise when its files cannot be loaded."""
        return ModelError(
            f"{folder} does not hold a whole copy of {self.name} ({error}). Download it again."
        )


ENCODER = Pretrained(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ("tokenizer.json", "model.safetensors"),
    "language model",
    480,
    "encoder",
)
GENERATOR = Pretrained(
    "google/flan-t5-small",
    "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    ("config.json", "tokenizer.json", "model.safetensors"),
    "writing model",
    310,
    "generator",
)
