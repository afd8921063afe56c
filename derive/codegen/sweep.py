"""Dot products of rows too long for the cache, in one pass and in constant memory, each with its rounding error.

A row is the ones, a column less its trend, or a product of two earlier rows. The errors are the size of those that
behave as random ones do, not bounds on the worst case. What the sums are for is left to `summation`.
"""

from collections.abc import Callable, Iterator, Sequence
from math import prod, sqrt
from typing import Any

import numpy as np
from flint import arb

from derive.codegen.trends import LEVEL, Trend, bits_in, count_different

EPSILON = 2.0**-52

_RUN = 2**9
"""Data is summed in runs of this length, since rounding errors pile up along a run and even out across runs."""
_RUNS_IN_CACHE = 2**8
"""All the rows of a block together have this many."""
_RUNS_IN_BATCH = 2**11
_RUNS_COMPARED = 2**8
_PILING = 16
"""How much more a run errs if it adds the same few numbers over and over, as each rounding then goes the same way."""

Pair = tuple[int, int]


class Sweep:
    """Row 0 is the ones, then come the `columns` of the data, and the `products`. Trends follow the first column."""

    def __init__(
        self,
        columns: Callable[..., Sequence[Any]],
        trends: Sequence[Trend],
        products: Sequence[Pair],
        dots: Sequence[Pair],
    ) -> None:
        self._columns, self._trends, self._products = columns, trends, products
        self._rows = range(1, 1 + len(trends) + len(products))
        # The length of each row sets the scale of its errors.
        self._dots = list(dict.fromkeys([*[(row, row) for row in self._rows], *dots]))
        self._ones = np.ones(_RUN)
        self._zero = {row for row, trend in enumerate(trends, start=1) if trend.fits_sample}
        """The rows that have been exactly 0 so far."""
        self._rounded = np.zeros(len(self._rows))

    def sums(self, arrays: Sequence[Any], variety: float) -> dict[Pair, arb] | None:
        """None if the data, of about `variety` different points, is not what these trends can be trusted with."""
        count = len(arrays[0])
        totals, variances = [arb(0)] * len(self._dots), np.zeros(len(self._dots))
        largest = np.zeros(len(self._rows))
        repeats = np.full(len(self._dots), max(1.0, count / max(variety, _RUN)))
        for tables in _batches(arrays):
            runs = self._run_sums(tables)
            largest = np.maximum(largest, runs[: len(self._rows)].max(axis=1))
            variances += self._variances(runs)
            # Data that repeats itself, point by point or run by run, repeats its errors, and they do not even out.
            different = count_different(runs[:, :_RUNS_COMPARED])
            is_periodic = different < min(runs.shape[1], _RUNS_COMPARED) / 2
            repeats = np.maximum(repeats, is_periodic * _PILING**2 * count / _RUN / different)
            # The coarse parts add up without rounding.
            magic = 4 * np.abs(runs).sum(axis=1, keepdims=True)
            coarse = runs + magic
            coarse -= magic
            runs -= coarse
            parts = zip(totals, coarse.sum(axis=1).tolist(), runs.sum(axis=1).tolist(), strict=True)
            totals = [total + large + small for total, large, small in parts]
        if not all(abs(self._trends[0].offset) + np.sqrt(largest[0]) < trend.reach for trend in self._trends):
            return None
        # The variances hold fourth powers, which must neither overflow nor underflow.
        if not all(1e-140 < square < 1e140 or row in self._zero for row, square in enumerate(largest, start=1)):
            return None
        for row, trend in enumerate(self._trends, start=1):
            is_level = not trend.slope and row not in self._zero
            if is_level and not sqrt(float(totals[row - 1]) / count) >= LEVEL * abs(trend.offset):
                return None
        sums = {(0, 0): arb(count)}
        for dot, total, error in zip(self._dots, totals, np.sqrt(variances * repeats).tolist(), strict=True):
            sums[dot] = total + arb(0, EPSILON * (abs(float(total)) + error))
        return sums

    def _run_sums(self, tables: Sequence[Any]) -> Any:
        """The sum over each run, in a line for each dot product."""
        runs, length = tables[0].shape
        sums = np.zeros((len(self._dots), runs))
        copied = [at for at, table in enumerate(tables) if table.dtype != np.float64 or not table.flags.c_contiguous]
        height = min(runs, _RUNS_IN_CACHE // (len(self._rows) + len(copied)) + 1)
        space = _aligned(len(self._rows) + len(copied), height, length)
        buffers, ones = list(space), self._ones[:length]
        for start in range(0, runs, height):
            block = slice(start, start + height)
            if runs - start < height:
                buffers = list(space[:, : runs - start])
            data = [table[block] for table in tables]
            for at, buffer in zip(copied, buffers[::-1], strict=False):
                np.copyto(buffer, data[at])
                data[at] = buffer
            rows = self._filled(self._columns(*data), buffers)
            for at, (left, right) in enumerate(self._dots):
                if left in self._zero or right in self._zero:
                    continue
                if left:
                    np.vecdot(rows[left], rows[right], out=sums[at, block])
                else:
                    np.dot(rows[right], ones, sums[at, block])
        return sums

    def _filled(self, columns: Sequence[Any], buffers: Sequence[Any]) -> list[Any]:
        rows: list[Any] = [None, *columns]
        # The first column comes last, so that the others can work in its buffer.
        for row in range(len(columns), 0, -1):
            rows[row], rounded = self._trends[row - 1].remove(rows[row], columns[0], buffers[row - 1], buffers[0])
            if rounded:
                self._rounded[row - 1] = rounded
            if row in self._zero and bits_in(rows[row]):
                self._zero.remove(row)
        for left, right in self._products:
            rows.append(np.multiply(rows[left], rows[right], buffers[len(rows) - 1]))
        return rows

    def _variances(self, runs: Any) -> Any:
        """In units of ε². A run errs by a part of its sum, and where its terms cancel, by a smaller part of theirs."""
        squares = [np.full(runs.shape[1], float(_RUN)), *(runs[: len(self._rows)] + _RUN * self._rounded[:, None] ** 2)]
        cancelled = [squares[left].dot(squares[right]) for left, right in self._dots]
        return 20 * np.vecdot(runs, runs) + np.divide(cancelled, 3)


def _batches(arrays: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """Views with a run in each line, and then what is left over."""
    whole = len(arrays[0]) // _RUN * _RUN
    tables = [array[:whole].reshape(-1, _RUN) for array in arrays]
    for start in range(0, len(tables[0]), _RUNS_IN_BATCH):
        yield [table[start : start + _RUNS_IN_BATCH] for table in tables]
    if whole < len(arrays[0]):
        yield [array[None, whole:] for array in arrays]


def _aligned(*shape: int) -> Any:
    """An empty array that starts on a cache line, so that no vector instruction straddles two."""
    size = prod(shape)
    space = np.empty(size + 8)
    start = -space.ctypes.data % 64 // 8
    return space[start : start + size].reshape(shape)
