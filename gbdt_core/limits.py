"""How much input and work is accepted. Environment variables change each limit."""

import os
from dataclasses import asdict, dataclass, replace

from gbdt_core.errors import InputError
from gbdt_core.settings import Settings
from gbdt_core.wording.messages import N_, _, quoted, sentences

# A leaf takes memory for as long as the model lives, so it is priced like this many cells.
LEAF_WORK = 4000
FILE_TOO_LARGE = N_("The file is larger than the limit of {megabytes:,} MB.")
UNPACKED_TOO_LARGE = N_("Unpacked, the file is larger than the limit of {megabytes:,} MB.")


@dataclass(frozen=True)
class Limits:
    megabytes: int
    rows: int
    columns: int
    work: int
    memory: int  # Of the whole server, in MB.

    def as_environment(self) -> dict[str, str]:
        return {f"GBDT_MAX_{name.upper()}": str(value) for name, value in asdict(self).items()}

    def overridden(self) -> "Limits":
        """These limits, with any that the environment sets in their place."""
        values = []
        for variable, default in self.as_environment().items():
            text = os.environ.get(variable, default)
            if not text.isdecimal() or int(text) == 0:
                message = N_("{name} must be a whole number above 0, not {value}.")
                raise InputError(_(message, name=variable, value=quoted(text)))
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

    def check_size(self, n_bytes: int, message: str = FILE_TOO_LARGE) -> None:
        """`message` has the field `megabytes`."""
        if n_bytes > self.n_bytes:
            refusal = _(message, megabytes=self.megabytes)
            raise InputError(sentences(refusal, _("Keep fewer rows or columns.")))

    def check_shape(self, n_rows: int = 0, n_columns: int = 0) -> None:
        if n_rows > self.rows:
            raise InputError(
                _("The table has more rows than the limit of {most:,}.", most=self.rows)
            )
        if n_columns > self.columns:
            message = N_("The table has more columns than the limit of {most:,}.")
            raise InputError(_(message, most=self.columns))

    def most_trees(self, settings: Settings, n_rows: int, n_features: int, n_outputs: int) -> int:
        depth = settings.depth_limit
        leaves = min(2**depth, settings.leaf_limit or n_rows, n_rows)
        # Only the smaller side of a split is read, so a deep and narrow tree costs no more.
        levels = min(depth, (leaves - 1).bit_length()) if settings.leaf_limit else depth
        per_round = n_outputs * (n_rows * n_features * levels + LEAF_WORK * leaves)
        return self.work // per_round

    def check_replay(self, n_rows: int, n_trees: int, settings: Settings) -> None:
        """Another library's trees are not grown, only followed by every row."""
        if n_rows * n_trees * min(settings.depth_limit, 16) > self.work:
            message = N_(
                "Following {rows:,} rows through {trees:,} trees is more work than this server's "
                "budget allows. Use fewer rows."
            )
            raise InputError(_(message, rows=n_rows, trees=n_trees))

    def check_work(self, settings: Settings, n_rows: int, n_features: int, n_outputs: int) -> None:
        affordable = self.most_trees(settings, n_rows, n_features, n_outputs)
        if settings.n_trees <= affordable:
            return
        refusal = _(
            "This is more work than this server's budget allows (trees: {trees:,}, depth: {depth}, "
            "rows: {rows:,}, features: {features:,}).",
            trees=settings.n_trees * n_outputs,
            depth=settings.depth_limit,
            rows=n_rows,
            features=n_features,
        )
        advice = (
            N_("Lower Trees to {most:,} or fewer, lower Depth, or use fewer rows or features.")
            if affordable
            else N_("Lower Depth, or use fewer rows or features.")
        )
        leaves = _("Fewer leaves are less work too.") * bool(settings.leaf_limit)
        raise InputError(sentences(refusal, _(advice, most=affordable), leaves))


LOCAL = Limits(megabytes=100, rows=1_000_000, columns=500, work=10**14, memory=10**6)
HOSTED = Limits(megabytes=10, rows=100_000, columns=200, work=3 * 10**9, memory=690)
