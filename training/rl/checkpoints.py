"""A run's state in one file, which is replaced whole, and its curve beside it."""

from __future__ import annotations

import json
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.optim import Optimizer

from training.rl.config import PPOConfig
from training.rl.curves import Figures, write_curve

FILE = "checkpoint.safetensors"


class CheckpointError(ValueError):
    """The folder holds a run that cannot be resumed."""


def save(
    folder: Path, agent: nn.Module, optimiser: Optimizer, config: PPOConfig, curve: list[Figures]
) -> None:
    """Writes the agent, the optimiser and the curve, so that a kill leaves the last whole state."""
    tensors = {f"agent/{name}": value for name, value in agent.state_dict().items()}
    for index, moments in optimiser.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in moments.items()}
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{FILE}.draft"
    save_file(tensors, draft, {"config": json.dumps(asdict(config)), "curve": json.dumps(curve)})
    draft.replace(folder / FILE)
    write_curve(curve, folder / "curve.csv")


def load(folder: Path, agent: nn.Module, optimiser: Optimizer, config: PPOConfig) -> list[Figures]:
    """Puts the agent and the optimiser back where the run was, and returns its curve."""
    path = folder / FILE
    if not path.exists():
        return []
    owned: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        with safe_open(path, "pt") as file:
            notes = file.metadata()
        theirs, curve = json.loads(notes["config"]), list(json.loads(notes["curve"]))
        if changed := [name for name, own in asdict(config).items() if theirs.get(name) != own]:
            raise CheckpointError(
                f"{folder} holds a run with another {', '.join(changed)}. Name another folder."
            )
        for key, value in load_file(path).items():
            owner, name = key.split("/")
            owned[owner][name] = value
        agent.load_state_dict(owned.pop("agent"))
    except (SafetensorError, KeyError, TypeError, RuntimeError) as error:
        raise CheckpointError(f"{path} is damaged or of another model. Delete it.") from error
    moments = {int(index): own for index, own in owned.items()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
    return curve
