"""From a result to what the user is told."""
