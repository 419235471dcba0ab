"""The pretrained models: fetched once from huggingface.co, or taken from the user's folder."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from beancount_rag.errors import ModelError
from beancount_rag.progress import Progress, silent


@dataclass(frozen=True)
class Pretrained:
    name: str
    files: tuple[str, ...]
    #: What the user is told it is.
    title: str
    megabytes: int
    #: The setting that names a folder for it.
    setting: str

    def _from_hub(self, progress: Progress) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        # The cache comes first, so that nothing is requested once the files are there.
        cached = [try_to_load_from_cache(self.name, file) for file in self.files]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        stage = f"Downloading the {self.title} ({self.megabytes} MB, once)"
        try:
            for done, file in enumerate(self.files):
                progress(stage, done, len(self.files))
                folder = Path(hf_hub_download(self.name, file)).parent
        except Exception as error:  # the hub's client raises its transport's own errors too
            raise ModelError(
                f"Could not download {self.name} from huggingface.co ({type(error).__name__})."
                f" Check the connection and try again, or copy its {' and '.join(self.files)} into"
                f" a folder and name that folder in BEANCOUNT_RAG_{self.setting.upper()} or the"
                f" `{self.setting}` setting."
            ) from error
        return folder

    def folder(self, named: Path | None = None, progress: Progress = silent) -> Path:
        folder = named or self._from_hub(progress)
        progress(f"Loading the {self.title}", 0, None)
        if missing := [file for file in self.files if not (folder / file).is_file()]:
            lacks = " and ".join(missing)
            raise ModelError(f"The {self.setting} folder {folder} lacks {lacks} of {self.name}.")
        return folder

    def damaged(self, folder: Path, error: Exception) -> ModelError:
        return ModelError(
            f"{folder} does not hold a whole copy of {self.name} ({error}). Download it again."
        )


ENCODER = Pretrained(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    ("tokenizer.json", "model.safetensors"),
    "language model",
    480,
    "encoder",
)
GENERATOR = Pretrained(
    "google/flan-t5-small",
    ("config.json", "tokenizer.json", "model.safetensors"),
    "writing model",
    310,
    "generator",
)
