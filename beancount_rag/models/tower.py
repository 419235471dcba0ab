"""A tower: its own copy of the encoder's next layers, under small heads."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from beancount_rag.models.encoder import TOP_LAYERS, WIDTH, Layers, States

Model = TypeVar("Model", bound=nn.Module)


class Tower(nn.Module):
    """Trained layers and linear heads. `hints` is the number of extra inputs per token."""

    def __init__(self, heads: Mapping[str, int], hints: int = 0, depth: int = TOP_LAYERS) -> None:
        super().__init__()
        self.layers = Layers(depth)
        self.hints = nn.Linear(hints, WIDTH, bias=False) if hints else None
        self.heads = nn.ModuleDict({name: nn.Linear(WIDTH, size) for name, size in heads.items()})

    def start_from(self, pretrained: Layers) -> None:
        """Copies the pretrained weights into its layers."""
        weights = pretrained.state_dict()
        own = {name: weights[name].clone() for name in self.layers.state_dict()}
        self.layers.load_state_dict(own, assign=True)

    def encode(self, states: States, hints: Tensor | None = None) -> States:
        """The token vectors after its layers."""
        if self.hints is not None:
            states = States(states.vectors + self.hints(hints), states.padding)
        encoded: States = self.layers(states)
        return encoded

    def classify(self, pooled: Tensor) -> dict[str, Tensor]:
        """Each head's logits."""
        return {name: head(pooled) for name, head in self.heads.items()}


def save(model: nn.Module, path: Path, metadata: dict[str, str] | None = None) -> None:
    """Writes a model's weights in half precision."""
    weights = {name: value.half().cpu().contiguous() for name, value in model.state_dict().items()}
    save_file(weights, path, metadata)


def load(model: Model, path: Path) -> Model:
    """Fills a model with saved weights, and returns it ready for inference."""
    weights = {name: value.float() for name, value in load_file(path).items()}
    model.load_state_dict(weights, assign=True)
    return model.eval().requires_grad_(False)
