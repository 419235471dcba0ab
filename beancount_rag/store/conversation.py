"""How long a conversation may be, and when two are the same."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence

from beancount_rag.text.normalise import normalise

#: In characters.
MAX_QUESTION = 500
#: Only this many earlier questions bear on a follow-up.
MAX_HISTORY = 8


def question_key(question: str) -> str:
    """Questions with the same key are the same question."""
    return normalise(question[: MAX_QUESTION + 1]).casefold().rstrip("?. ")


def conversation_id(history: Sequence[str], question: str) -> str:
    """A short hash of a question and those that it follows."""
    keys = json.dumps([question_key(text) for text in (*history[-MAX_HISTORY:], question)])
    return hashlib.sha256(keys.encode()).hexdigest()[:16]
