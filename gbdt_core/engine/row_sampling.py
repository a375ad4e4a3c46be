"""Seeded choices of rows.

The generator is our own SplitMix64, because numpy does not promise the same stream in later
versions, and a saved project must keep giving the same model.
"""

import numpy as np

from gbdt_core.engine.numba_workarounds.compiling import inlined_kernel, kernel

N_FOLDS = 5


def draw(rows: np.ndarray, count: int, seed: int, stream: int) -> np.ndarray:
    """`count` of `rows`, in their order. Each stream of a seed is an independent draw."""
    chosen = np.empty(count + 1, rows.dtype)
    _select(rows.astype(np.uint32, copy=False), count, (seed << 20) + stream, chosen)
    return chosen[:count]


def hold_out(strata: np.ndarray, share: float, seed: int) -> np.ndarray:
    """A mask with that share of each stratum, which always keeps a row for training."""
    held_out = np.zeros(len(strata), np.bool_)
    if share > 0:
        groups = [np.flatnonzero(strata == stratum) for stratum in range(strata.max() + 1)]
        counts = [min(round(share * len(rows)), len(rows) - 1) for rows in groups]
        largest = int(np.argmax([len(rows) for rows in groups]))
        if not any(counts) and len(groups[largest]) > 1:
            counts[largest] = 1
        for stratum, (rows, count) in enumerate(zip(groups, counts, strict=True)):
            held_out[draw(rows.astype(np.uint32), count, seed, 2**19 + stratum)] = True
    return held_out


def folds(strata: np.ndarray, seed: int) -> np.ndarray:
    """Each row's fold, dealt out stratum by stratum. A stratum's only row is in none: -1."""
    keys = np.empty(len(strata), np.uint64)
    _fill_randomly(keys, (seed << 20) + 2**18)
    order = np.lexsort((keys, strata))
    order = order[np.bincount(strata)[strata[order]] > 1]
    fold_of_row = np.full(len(strata), -1)
    fold_of_row[order] = np.arange(len(order)) % N_FOLDS
    return fold_of_row


@inlined_kernel
def _mix(state: np.uint64) -> np.uint64:
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def _fill_randomly(numbers: np.ndarray, key: int) -> None:
    state = _mix(np.uint64(key))
    for index in range(len(numbers)):
        state += np.uint64(0x9E3779B97F4A7C15)
        numbers[index] = _mix(state)


@kernel
def _select(rows: np.ndarray, count: int, key: int, chosen: np.ndarray) -> None:
    """Take each row with the chance `still needed / still to come`."""
    state, n_chosen = _mix(np.uint64(key)), 0
    for index in range(len(rows)):
        state += np.uint64(0x9E3779B97F4A7C15)
        uniform = (_mix(state) >> np.uint64(11)) * 2.0**-53
        chosen[n_chosen] = rows[index]
        n_chosen += int(uniform * (len(rows) - index) < count - n_chosen)
