"""What is known about how another library trained a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Origin:
    library: str
    # Under the names of `train`, but not held to its ranges. What is unknown is left out.
    settings: Mapping[str, float] = field(default_factory=dict)
    inferred: tuple[str, ...] = ()  # Those settings that were worked out from the trees.
    guessed: tuple[str, ...] = ()  # Those of them that the trees did not settle.
    extras: tuple[str, ...] = ()  # Its own settings that were in use, and that we do not follow.
    n_rows: int = 0  # That its first tree was fitted to. 0 is unknown.
    best_round: int = 0  # Set if early stopping left later trees in the model.
    uses_bins: bool = True
