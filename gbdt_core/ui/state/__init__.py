"""What a visitor has chosen, where that is kept, and what is derived from it."""
