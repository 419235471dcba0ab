"""The learner's settings. The defaults are cautious, as befits a policy that is already good."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class PPOConfig:
    """The settings of one run."""

    seed: int = 1
    updates: int = 40
    #: Each update learns from `environments` times `steps` steps.
    environments: int = 16
    steps: int = 128
    epochs: int = 4
    batch: int = 256
    #: Falls in a straight line to zero over the updates.
    learning_rate: float = 1e-4
    discount: float = 0.99
    gae_lambda: float = 0.95
    #: Rewards are multiplied by this, so that values are about 1 and `value_clip` means something.
    reward_scale: float = 1.0
    policy_clip: float = 0.2
    value_clip: float = 0.2
    value_weight: float = 0.5
    entropy_weight: float = 0.0
    max_gradient: float = 0.5
    #: An update takes no more steps once the policy has moved this far.
    kl_bound: float = 0.02
    #: Training halts if an update moves it this far all the same.
    kl_halt: float = 0.1
    checkpoint_every: int = 10
