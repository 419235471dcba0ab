"""The generator: a small instruction-tuned model under our adapter. This imports transformers."""

from __future__ import annotations

import json
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import T5ForConditionalGeneration
from transformers.utils import logging as transformers_logging

from beancount_rag.ask.tell.prose.tokens import IS_REL, IS_SUP, IS_USE, RETRIEVE, Segment

START = "[Start]"
_MOST_WORDS, _MOST_TOKENS = 48, 128


class Generator(nn.Module):
    """A model that reads with its base's vocabulary, and writes with `vocabulary` alone."""

    def __init__(self, folder: Path, vocabulary: Sequence[str]) -> None:
        super().__init__()
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.enable_truncation(_MOST_TOKENS)
        self.base: Any = self.load_base(folder).eval().requires_grad_(False)
        self.vocabulary = list(vocabulary)
        self.ids = {word: index for index, word in enumerate(vocabulary)}
        width = self.base.get_input_embeddings().embedding_dim
        self.words_in = nn.Embedding(len(vocabulary), width)
        self.words_out = nn.Linear(width, len(vocabulary))
        # The cores are shared, so two questions at once would only slow each other.
        self._lock = threading.Lock()

    @staticmethod
    def load_base(folder: Path) -> Any:
        """The pretrained model in this folder."""
        return T5ForConditionalGeneration.from_pretrained(folder, local_files_only=True)

    @classmethod
    def load(cls, folder: Path, adapter: Path) -> Generator:
        """The pretrained model with our adapter merged into it, ready to write."""
        with safe_open(adapter, "pt") as file:
            generator = cls(folder, json.loads(file.metadata()["vocabulary"]))
        generator.adapt({name: value.float() for name, value in load_file(adapter).items()})
        return generator.eval().requires_grad_(False)

    @torch.no_grad()
    def adapt(self, adapter: Mapping[str, Tensor]) -> None:
        """Each pair of LoRA matrices is merged into its layer, so that it costs no time."""
        for name, value in adapter.items():
            if name.endswith(".lora_A"):
                layer = name.removesuffix(".lora_A")
                weight = self.get_submodule(layer).get_parameter("weight")
                weight.data = weight + adapter[f"{layer}.lora_B"] @ value
            elif not name.endswith(".lora_B"):
                self.get_parameter(name).copy_(value)

    def tokenised(self, prompts: Sequence[str], side: str = "right") -> tuple[Tensor, Tensor]:
        """Token ids, and which of them are not padding."""
        rows = [torch.tensor(self.tokenizer.encode(prompt).ids) for prompt in prompts]
        ids = pad_sequence(rows, batch_first=True, padding_value=-1, padding_side=side)
        ids = ids.to(self.words_out.weight.device)
        return ids.clamp(min=0), ids >= 0

    def read(self, prompts: Sequence[str]) -> dict[str, Any]:
        """Encodes the prompts, as the state that `forward` starts from."""
        ids, real = self.tokenised(prompts)
        encoded = self.base.encoder(input_ids=ids, attention_mask=real).last_hidden_state
        return {"encoder_hidden_states": encoded, "encoder_attention_mask": real}

    def forward(self, state: dict[str, Any], written: Tensor) -> Tensor:
        """The logits after each of some more tokens. `state` keeps what came before them."""
        output = self.base.decoder(inputs_embeds=self.words_in(written), use_cache=True, **state)
        state["cache"] = output.cache
        logits: Tensor = self.words_out(output.last_hidden_state)
        return logits

    def _among(self, logits: Tensor, group: Sequence[str]) -> list[float]:
        chances: list[float] = logits[[self.ids[token] for token in group]].softmax(0).tolist()
        return chances

    def _begin(self, prompts: Sequence[str]) -> tuple[dict[str, Any], Tensor]:
        state = self.read(prompts)
        return state, self(state, torch.full((len(prompts), 1), self.ids[START]))[:, 0]

    @torch.no_grad()
    def retrieve(self, prompts: Sequence[str]) -> list[float]:
        """P(yes) / (P(yes) + P(no)) after each prompt."""
        with self._lock:
            return [self._among(logits, RETRIEVE)[1] for logits in self._begin(prompts)[1]]

    @torch.no_grad()
    def segments(self, prompts: Sequence[str]) -> list[Segment]:
        """For each prompt, greedily: IsRel, a sentence, IsSup and IsUse."""
        ends = torch.tensor([self.ids[token] for token in IS_SUP])
        with self._lock:
            state, logits = self._begin(prompts)
            steps, ended = [logits], torch.zeros(len(prompts), dtype=torch.bool)
            while len(steps) <= _MOST_WORDS and not ended.all():
                ended |= torch.isin(steps[-1].argmax(1), ends)
                steps.append(self(state, steps[-1].argmax(1, keepdim=True))[:, 0])
        return [self._segment(row) for row in torch.stack(steps, dim=1)]

    def _segment(self, logits: Tensor) -> Segment:
        said = [self.vocabulary[index] for index in logits.argmax(1).tolist()]
        end = next((i for i, word in enumerate(said[:-1]) if word in IS_SUP), len(said) - 2)
        return Segment(
            tuple(said[1:end]),
            self._among(logits[0], IS_REL),
            self._among(logits[end], IS_SUP),
            self._among(logits[end + 1], IS_USE),
        )
