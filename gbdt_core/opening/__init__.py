"""Models that another library trained: their files, and how they meet a table."""
