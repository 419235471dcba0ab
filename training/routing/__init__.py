"""Training and measuring the router."""
