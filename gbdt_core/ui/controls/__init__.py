"""Widgets, grids and pickers that several pages use."""
