"""Loading and running the trained models."""
