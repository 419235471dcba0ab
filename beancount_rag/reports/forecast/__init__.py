"""The months ahead: cash by day, from assumptions that the user can drop or change."""
