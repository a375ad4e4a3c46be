"""From bytes to a typed table, and from a table to the arrays that are trained on."""
