"""How numbers, formulas and sentences are written."""
