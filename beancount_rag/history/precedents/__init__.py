"""Earlier transactions as examples, and which of them are like an entry."""
