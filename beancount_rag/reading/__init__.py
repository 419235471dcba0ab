"""What a question says: its dates, amounts, phrases and kind."""
