"""What the books can prove of their own entries, and what would explain a proof that fails."""
