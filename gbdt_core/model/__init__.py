"""Trees that predict, how they were grown, and `train`."""
