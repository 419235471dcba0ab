"""A PPO learner for any Gymnasium environment with discrete actions, and its trial run."""
