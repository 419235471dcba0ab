"""Accounts by their names alone."""


def is_under(account: str, parent: str) -> bool:
    """Whether the account is `parent` itself, or one below it."""
    return f"{account}:".startswith(f"{parent}:")
