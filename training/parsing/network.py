"""The parser: a reader of words, and a writer of actions that points at spans of them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from beancount_rag.models.parser import FOCUSES, HINTS, MAX_ACTIONS, MAX_SPAN, MAX_TOKENS

WIDTH, HEADS = 384, 12
#: The encoder's lower layers, of which the first stay as they are. Its top ones serve sentences.
PRETRAINED_LAYERS, FROZEN_LAYERS = 9, 2
OWN_LAYERS, WRITING_LAYERS, DROPOUT = 2, 3, 0.1
_POINTING = 128
NEVER = -1e4


def _heads(vectors: Tensor) -> Tensor:
    return vectors.reshape(vectors.shape[0], vectors.shape[1], HEADS, WIDTH // HEADS).transpose(
        1, 2
    )


@cache
def _masks(dtype: torch.dtype) -> Tensor:
    return ((torch.rand(2**23) > DROPOUT) / (1 - DROPOUT)).to(dtype)


class Dropout(nn.Module):
    """Cuts its masks from a store. On a CPU, drawing them would take a sixth of the time."""

    def forward(self, vectors: Tensor) -> Tensor:
        if not self.training or not vectors.is_cpu or vectors.numel() > 2**22:
            return functional.dropout(vectors, DROPOUT, self.training)
        start = int(torch.randint(2**22, ()))
        return vectors * _masks(vectors.dtype)[start : start + vectors.numel()].view(vectors.shape)


class Attending(nn.Module):
    """Attention and a feed-forward block, with their parts named as BERT's are."""

    def __init__(self, inner: int = 4 * WIDTH) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mixed = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.wide, self.narrow = nn.Linear(WIDTH, inner), nn.Linear(inner, WIDTH)
        self.first_norm, self.last_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.dropout = Dropout()

    def attended(
        self, vectors: Tensor, keys: Tensor, values: Tensor, real: Tensor | None
    ) -> Tensor:
        """The vectors after the layer, given the keys and values that they attend to."""
        # On a CPU, torch's fused attention takes ten times as long to train on short texts.
        scores = _heads(self.query(vectors)) @ _heads(keys).transpose(2, 3) * (HEADS / WIDTH) ** 0.5
        if real is not None:
            scores = scores.masked_fill(~real[:, None, None], NEVER)
        mixed = scores.softmax(3) @ _heads(values)
        mixed = self.mixed(mixed.transpose(1, 2).flatten(2))
        half = self.first_norm(vectors + self.dropout(mixed))
        output: Tensor = self.last_norm(
            half + self.dropout(self.narrow(functional.gelu(self.wide(half))))
        )
        return output

    def forward(self, vectors: Tensor, real: Tensor | None) -> Tensor:
        return self.attended(vectors, self.key(vectors), self.value(vectors), real)


_BERT = {
    **{name: f"attention.self.{name}" for name in ("query", "key", "value")},
    "mixed": "attention.output.dense",
    "first_norm": "attention.output.LayerNorm",
    "wide": "intermediate.dense",
    "narrow": "output.dense",
    "last_norm": "output.LayerNorm",
}


class Network(nn.Module):
    """The encoder's word vectors stay as they are, and are given to it."""

    def __init__(self, actions: int) -> None:
        super().__init__()
        self.positions, self.norm = nn.Embedding(MAX_TOKENS, WIDTH), nn.LayerNorm(WIDTH)
        self.layers = nn.ModuleList(Attending() for _ in range(PRETRAINED_LAYERS))
        for frozen in self.positions, self.norm, self.layers[:FROZEN_LAYERS]:
            frozen.requires_grad_(False)
        self.early_hints, self.late_hints, self.earlier_hints = (
            nn.Linear(len(HINTS), WIDTH, bias=False) for _ in range(3)
        )
        nn.init.zeros_(self.early_hints.weight)
        self.actions, self.order = (
            nn.Embedding(actions, WIDTH),
            nn.Embedding(MAX_ACTIONS + 1, WIDTH),
        )
        for table in self.actions, self.order:
            nn.init.normal_(table.weight, std=0.4)
        self.joint = nn.ModuleList(Attending(2 * WIDTH) for _ in range(OWN_LAYERS))
        self.tagger, self.whole = nn.Linear(WIDTH, actions), nn.Linear(WIDTH, len(FOCUSES) + 1)
        self.span_ends, self.span = nn.Linear(WIDTH, 2 * _POINTING), nn.Linear(_POINTING, 1)
        self.begin, self.slot = (
            nn.Linear(WIDTH, WRITING_LAYERS * WIDTH),
            nn.Linear(2 * WIDTH, WIDTH),
        )
        self.memories = nn.ModuleList(
            nn.GRU(WIDTH, WIDTH, batch_first=True) for _ in range(WRITING_LAYERS)
        )
        self.writing = nn.ModuleList(Attending(2 * WIDTH) for _ in range(WRITING_LAYERS))
        self.chooser, self.pointer = nn.Linear(WIDTH, actions), nn.Linear(WIDTH, 2 * WIDTH)
        self.dropout = Dropout()

    def start_from(self, checkpoint: Mapping[str, Tensor]) -> None:
        """Takes over the encoder's pretrained layers."""
        positions = checkpoint["embeddings.position_embeddings.weight"][:MAX_TOKENS]
        own = {
            "positions.weight": positions + checkpoint["embeddings.token_type_embeddings.weight"][0]
        }
        for kind in ("weight", "bias"):
            own[f"norm.{kind}"] = checkpoint[f"embeddings.LayerNorm.{kind}"]
            own |= {
                f"layers.{index}.{ours}.{kind}": checkpoint[
                    f"encoder.layer.{index}.{theirs}.{kind}"
                ]
                for index in range(PRETRAINED_LAYERS)
                for ours, theirs in _BERT.items()
            }
        self.load_state_dict(own, strict=False)

    def places(
        self,
        vectors: Tensor,
        owners: Tensor,
        hints: Tensor,
        earlier: Tensor,
        earlier_hints: Tensor,
        real: Tensor | None = None,
    ) -> Tensor:
        """A vector for each word and each earlier action. `owners` marks each word's tokens."""
        tokens = self.norm(vectors + self.positions.weight[: vectors.shape[1]])
        hinted = owners.transpose(1, 2) @ self.early_hints(hints)
        tokens = tokens.to(hinted.dtype)
        real_tokens = None if real is None else owners.sum(1) > 0
        for index, layer in enumerate(self.layers):
            tokens = layer(
                self.dropout(tokens + hinted) if index == FROZEN_LAYERS else tokens, real_tokens
            )
        words = owners @ tokens / owners.sum(2, keepdim=True).clamp(min=1) + self.late_hints(hints)
        before = self.actions(earlier) + self.order.weight[: earlier.shape[1]]
        places = torch.cat([2 * words, before + self.earlier_hints(earlier_hints)], 1)
        places = places.to(tokens.dtype)
        for layer in self.joint:
            places = layer(places, real)
        return places

    def spans(self, places: Tensor) -> Tensor:
        """By first place and length: how much those words look like one phrase."""
        firsts, lasts = self.span_ends(places).chunk(2, 2)
        scores: Tensor = self.span(functional.gelu(firsts[:, :, None] + onwards(lasts)))
        return scores[..., 0]

    def first_state(self, places: Tensor) -> Tensor:
        """The writer's first state, by layer and question."""
        states: Tensor = self.begin(places[:, 0]).tanh()
        return states.reshape(-1, WRITING_LAYERS, WIDTH).transpose(0, 1)

    def taken(self, actions: Tensor, firsts: Tensor, lasts: Tensor) -> Tensor:
        """The writer's input: the last action, and the places at the ends of its slot."""
        vectors: Tensor = self.actions(actions) + self.slot(torch.cat([firsts, lasts], -1))
        return vectors

    def choices(self, vectors: Tensor, places: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of the next action, and of each place as the first and last of its slot."""
        firsts, lasts = (
            q @ places.transpose(1, 2) / WIDTH**0.5 for q in self.pointer(vectors).chunk(2, 2)
        )
        return self.chooser(vectors), firsts, lasts

    def written(self, places: Tensor, real: Tensor, taken: Tensor) -> Tensor:
        """The writer's vector after each action of whole outlines."""
        ends = (places.gather(1, taken[..., i, None].expand(-1, -1, WIDTH)) for i in (1, 2))
        vectors = self.dropout(self.taken(taken[..., 0], *ends))
        for memory, layer, state in zip(
            self.memories, self.writing, self.first_state(places), strict=True
        ):
            assert isinstance(layer, Attending)
            with torch.autocast("cuda", enabled=False):
                remembered = memory(vectors.float(), state[None].float().contiguous())[0]
            vectors = (vectors + self.dropout(remembered)).to(places.dtype)
            vectors = layer.attended(vectors, layer.key(places), layer.value(places), real)
        written: Tensor = vectors
        return written


def onwards(values: Tensor) -> Tensor:
    """For each place along the second dimension: its values, and those of the places after it."""
    count = values.shape[1]
    places = torch.arange(count, device=values.device)[:, None] + torch.arange(
        MAX_SPAN, device=values.device
    )
    return values[:, places.clamp(max=count - 1)]
