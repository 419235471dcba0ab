"""The review queue: what the audit found, doubtful answers, and what the user decides."""
