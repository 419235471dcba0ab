"""Generated ledgers and questions, whose right answers are known."""
