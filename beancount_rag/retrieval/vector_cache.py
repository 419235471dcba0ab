"""Embeddings kept on disk, so that each text is embedded once."""

from __future__ import annotations

import hashlib
import logging
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from beancount_rag.linking.meanings import Vectors
from beancount_rag.models import Models
from beancount_rag.progress import Progress, silent
from router.encoder import WIDTH

log = logging.getLogger(__name__)

#: Saved after each chunk, so that an interrupted build resumes.
CHUNK = 256
_ROW_BYTES = 2 * WIDTH * np.dtype(np.float16).itemsize


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()


class VectorCache:
    def __init__(self, folder: Path, models: Models) -> None:
        self._models = models
        self._file = folder / f"vectors-1-{models.fingerprint}.sqlite"

    def _connect(self) -> sqlite3.Connection:
        # Embeddings betray what the texts say, so only their owner may read them.
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._file.touch(mode=0o600)
        connection = sqlite3.connect(self._file, timeout=30)
        connection.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        return connection

    def _known(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        try:
            with closing(self._connect()) as connection:
                query = "SELECT key, vector FROM vectors WHERE key = ?"
                rows = (connection.execute(query, (key,)).fetchone() for key in keys)
                return {row[0]: row[1] for row in rows if row and len(row[1]) == _ROW_BYTES}
        except (OSError, sqlite3.Error) as error:
            log.warning(
                "Cannot use the cache %s (%s), so texts are embedded anew.", self._file, error
            )
            if not isinstance(error, sqlite3.OperationalError):
                with suppress(OSError):
                    self._file.unlink()
            return {}

    def _keep(self, rows: dict[bytes, bytes]) -> None:
        # A cache that cannot be written costs only time.
        with suppress(OSError, sqlite3.Error), closing(self._connect()) as connection, connection:
            connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows.items())

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Vectors:
        keys = {text: _key(text) for text in texts}
        known = self._known(list(keys.values()))
        new = sorted((text for text, key in keys.items() if key not in known), key=len)
        for start in range(0, len(new), CHUNK):
            progress("Indexing the ledger", start, len(new))
            chunk = new[start : start + CHUNK]
            vectors = self._models.embed(chunk)
            rows = {keys[text]: row.tobytes() for text, row in zip(chunk, vectors, strict=True)}
            self._keep(rows)
            known |= rows
        content = bytearray(b"".join(known[keys[text]] for text in texts))
        return np.frombuffer(content, np.float16).reshape(len(texts), 2 * WIDTH)
