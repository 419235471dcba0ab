"""One module for each kind of mistake. Each turns a `Case` into suspicions."""
