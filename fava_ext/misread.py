"""Files that Fava reads only in part, because they are not plain UTF-8."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from beancount.utils.encryption import is_encrypted_file

from beancount_rag.ledger import encodings


def encoding_faults(errors: Sequence[Any], options: Mapping[str, Any]) -> list[str]:
    """A sentence for each such file, given what Fava loaded. `files.load` reads them whole."""
    named = {(error.source or {}).get("filename") for error in errors}
    suspects = [Path(name) for name in options["include"] if name in named]
    plain = (file for file in suspects if file.exists() and not is_encrypted_file(file))
    return list(filter(None, map(encodings.fault, plain)))
