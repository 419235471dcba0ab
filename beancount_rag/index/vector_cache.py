"""Embeddings kept on disk, so that each text is embedded once."""

from __future__ import annotations

import logging
import sqlite3
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import blake2b
from multiprocessing.pool import ThreadPool
from pathlib import Path

import numpy as np

from beancount_rag.ledger.books import Books
from beancount_rag.ledger.files import may_be_encrypted
from beancount_rag.models.devices import gpu
from beancount_rag.models.encoder import WIDTH
from beancount_rag.models.loading import Models
from beancount_rag.models.meanings import Vectors
from beancount_rag.progress import Progress, silent
from beancount_rag.settings import cache_folder

log = logging.getLogger(__name__)

#: Saved after each chunk, so that an interrupted build resumes.
CHUNK = 256
#: Fewer are embedded in seconds, by the very numbers that the models were trained on.
MANY_TEXTS = 1000
_ROW_BYTES = 2 * WIDTH * np.dtype(np.float16).itemsize
_MISSING = bytes(_ROW_BYTES)
_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, vector BLOB, crc INTEGER)"
_OUTDATED = "The cache in %s is of another release or encoder, so a new one is built."

#: For each file that cannot or must not be written, what would have gone into it.
_in_memory: dict[Path, dict[int, bytes]] = {}
_lock = threading.Lock()


def _key(text: str) -> int:
    digest = blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class VectorCache:
    """Embeds texts, and keeps their vectors in an SQLite file."""

    def __init__(self, folder: Path | None, models: Models, *, gpu: bool = False) -> None:
        """With no folder, the vectors last as long as the process."""
        self._models, self._gpu, self._on_disk = models, gpu, folder is not None
        self._file = Path(folder or "", f"vectors-2-{models.fingerprint}.sqlite")

    @classmethod
    def of(cls, books: Books, models: Models, *, gpu: bool = False) -> VectorCache:
        """The cache for a ledger. An encrypted one's stays in memory: vectors betray text."""
        return cls(None if may_be_encrypted(books) else cache_folder(), models, gpu=gpu)

    def _connect(self) -> sqlite3.Connection:
        # Embeddings betray what the texts say, so only their owner may read them.
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not self._file.exists():
            if any(self._file.parent.glob("vectors-*.sqlite")):
                log.warning(_OUTDATED, self._file.parent)
            self._file.touch(mode=0o600)
        connection = sqlite3.connect(self._file, timeout=30)
        try:
            connection.execute(_TABLE)
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _failed(self, error: OSError | sqlite3.Error) -> None:
        """A damaged file is begun anew. One that cannot be written is worked around."""
        with _lock:
            if self._file in _in_memory:
                return
            if not isinstance(error, OSError | sqlite3.OperationalError):
                with suppress(OSError):
                    self._file.unlink(missing_ok=True)
                    log.warning(
                        "The cache %s is damaged (%s), so it is rebuilt.", self._file, error
                    )
                    return
            _in_memory[self._file] = {}
        log.warning(
            "Cannot use the cache %s (%s), so the index is kept in memory.", self._file, error
        )

    def _stored(self, keys: Sequence[int]) -> Iterator[tuple[int, bytes]]:
        try:
            with closing(self._connect()) as connection:
                for start in range(0, len(keys), 900):
                    some = keys[start : start + 900]
                    query = f"SELECT * FROM vectors WHERE key IN ({','.join('?' * len(some))})"
                    for key, row, crc in connection.execute(query, some):
                        if (
                            isinstance(row, bytes)
                            and len(row) == _ROW_BYTES
                            and zlib.crc32(row) == crc
                        ):
                            yield key, row
        except (OSError, sqlite3.Error) as error:
            self._failed(error)

    def _known(self, keys: Sequence[int]) -> dict[int, bytes]:
        stored = self._stored(sorted(set(keys))) if self._on_disk else ()
        return dict(stored) | _in_memory.get(self._file, {})

    def _keep(self, rows: dict[int, bytes]) -> None:
        if not self._on_disk:
            _in_memory.setdefault(self._file, {}).update(rows)
            return
        try:
            with closing(self._connect()) as connection, connection:
                checked = ((key, row, zlib.crc32(row)) for key, row in rows.items())
                connection.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", checked)
        except (OSError, sqlite3.Error) as error:
            self._failed(error)
            _in_memory.get(self._file, {}).update(rows)

    @contextmanager
    def _embedding(self, chunks: Sequence[Sequence[str]]) -> Iterator[Iterator[Vectors]]:
        if sum(map(len, chunks)) <= MANY_TEXTS:
            yield map(self._models.embed, chunks)
            return
        models = self._models.for_many_texts(gpu() if self._gpu else None)
        # Two at a time, so that one is tokenised while the other is in the layers.
        pool = ThreadPool(2)
        try:
            yield pool.imap(models.embed, chunks)
        finally:
            pool.terminate()
            pool.join()

    def embed(
        self, texts: Sequence[str], progress: Progress = silent, most: int | None = None
    ) -> Vectors:
        """A vector for each text. If more than `most` are new, those are left as zeros."""
        keys = [*map(_key, texts)]
        known = self._known(keys)
        new = sorted({t for t, key in zip(texts, keys, strict=True) if key not in known}, key=len)
        new = new if most is None or len(new) <= most else []
        size = MANY_TEXTS if len(new) > MANY_TEXTS else CHUNK  # larger ones need less padding
        chunks = [new[start : start + size] for start in range(0, len(new), size)]
        with self._embedding(chunks) as embedded:
            for number, chunk in enumerate(chunks):
                progress("Indexing the ledger", len(texts) - len(new) + number * size, len(texts))
                rows = dict(zip(map(_key, chunk), map(bytes, next(embedded)), strict=True))
                self._keep(rows)
                known |= rows
        content = bytearray().join([known.get(key, _MISSING) for key in keys])
        return np.frombuffer(content, np.float16).reshape(len(texts), 2 * WIDTH)
