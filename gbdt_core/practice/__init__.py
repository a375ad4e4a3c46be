"""Exercises on one round, and the slips that they recognise."""
