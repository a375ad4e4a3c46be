"""How much input and work is accepted. Environment variables change each limit."""

import os
from dataclasses import asdict, dataclass, replace

from gbdt_core.errors import InputError, counted, quoted
from gbdt_core.settings import Settings

# A leaf takes memory for as long as the model lives, so it is priced like this many cells.
LEAF_WORK = 4000


@dataclass(frozen=True)
class Limits:
    megabytes: int
    rows: int
    columns: int
    work: int

    def as_environment(self) -> dict[str, str]:
        return {f"GBDT_MAX_{name.upper()}": str(value) for name, value in asdict(self).items()}

    def overridden(self) -> "Limits":
        """These limits, with any that the environment sets in their place."""
        values = []
        for variable, default in self.as_environment().items():
            text = os.environ.get(variable, default)
            if not text.isdecimal() or int(text) == 0:
                raise InputError(f"{variable} must be a whole number above 0, not {quoted(text)}.")
            values.append(int(text))
        return Limits(*values)

    @property
    def n_bytes(self) -> int:
        return self.megabytes * 2**20

    @property
    def for_projects(self) -> "Limits":
        """A project file holds a table and rows to predict, each from a file at the limit."""
        return replace(self, megabytes=4 * self.megabytes)

    @property
    def in_memory(self) -> "Limits":
        """A blank cell takes one byte of a CSV file and eight in memory, and edits add more."""
        return replace(self, megabytes=16 * self.megabytes)

    def check_size(self, n_bytes: int, what: str = "The file") -> None:
        if n_bytes > self.n_bytes:
            raise InputError(
                f"{what} is larger than the limit of {self.megabytes:,} MB. "
                "Keep fewer rows or columns."
            )

    def check_shape(self, n_rows: int = 0, n_columns: int = 0) -> None:
        if n_rows > self.rows:
            raise InputError(f"The table has more rows than the limit of {self.rows:,}.")
        if n_columns > self.columns:
            raise InputError(f"The table has more columns than the limit of {self.columns:,}.")

    def most_trees(self, settings: Settings, n_rows: int, n_features: int, n_outputs: int) -> int:
        leaves = min(2**settings.max_depth, n_rows)
        per_round = n_outputs * (n_rows * n_features * settings.max_depth + LEAF_WORK * leaves)
        return self.work // per_round

    def check_work(self, settings: Settings, n_rows: int, n_features: int, n_outputs: int) -> None:
        affordable = self.most_trees(settings, n_rows, n_features, n_outputs)
        if settings.n_trees <= affordable:
            return
        classes = f" for {n_outputs} classes" if n_outputs > 1 else ""
        advice = (
            f"Lower Trees to {affordable:,} or fewer, lower Depth" if affordable else "Lower Depth"
        )
        raise InputError(
            f"{counted(settings.n_trees, 'tree')} of depth {settings.max_depth}{classes} on "
            f"{counted(n_rows, 'row')} and {counted(n_features, 'feature')} is more work than "
            f"this server's budget allows. {advice}, or use fewer rows or features."
        )


LOCAL = Limits(megabytes=100, rows=1_000_000, columns=500, work=10**14)
HOSTED = Limits(megabytes=10, rows=100_000, columns=200, work=3 * 10**9)
