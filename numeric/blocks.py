"""Walks a problem's table in blocks that stay in the cache, with the offsets removed that can be removed exactly."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from math import frexp

import numpy as np

from numeric.arrays import Floats
from numeric.problem import Problem

# Up to this many columns, NumPy's loops are quicker down the columns than along the rows.
_NARROW = 8
_SAMPLE = 16


class Blocks:
    """The columns [x, 1, y], less their offsets. Each block comes with its weights, none above 1, or with None."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.points, self.slopes = problem.x.shape
        self.columns = self.slopes + problem.intercept + 1
        self.rows = min(self.points, max(512, min(8192, 2**15 // self.columns // 512 * 512)))
        order = self.slopes <= _NARROW or problem.x.flags.f_contiguous
        self.block = np.empty((self.rows, self.columns), order="F" if order else "C")
        self.weights = problem.weights
        if self.weights is not None:
            self.weights = np.ldexp(self.weights, -frexp(self.weights.max())[1])
        self.offsets, self.shifted = np.zeros(self.columns), False
        if problem.intercept:
            # The first rows rule out most columns, and save a pass over the data.
            sample = self._fill(self.block[:_SAMPLE], 0)
            if np.count_nonzero(_are_far(sample.min(axis=0), sample.max(axis=0))) > 1:
                low, high = self._extremes
                self.offsets = np.where(_are_far(low, high), (low + high) / 2, 0.0)
                self.offsets[-2] = 0
                self.shifted = bool(self.offsets.any())

    def __iter__(self) -> Iterator[tuple[Floats, Floats | None]]:
        for at in range(0, self.points, self.rows):
            block = self._fill(self.block[: self.points - at], at)
            if self.shifted:
                block -= self.offsets
            yield block, None if self.weights is None else self.weights[at : at + self.rows]

    def gram(self) -> Floats:
        """The weighted sums of products, in float64."""
        gram = np.zeros((self.columns, self.columns))
        for block, weights in self:
            left = block.T if weights is None else block.T * weights
            # The BLAS multiplies very thin matrices more slowly than it takes their columns in pairs.
            gram += np.vecdot(left[:, None], block.T) if self.columns <= 5 else left @ block
        return gram

    def spans(self) -> Floats:
        """The largest size in each column."""
        low, high = self._extremes
        return np.maximum(high - self.offsets, self.offsets - low)

    def coefficients(self, w: Floats, step: Floats) -> Floats:
        """The fit w + step of the shifted columns, with the offsets put back into its intercept."""
        coefficients = w + step
        if self.shifted:
            offsets = self.offsets[:-1]
            moved = sum(Fraction(offsets[j]) * (Fraction(w[j]) + Fraction(step[j])) for j in np.flatnonzero(offsets))
            coefficients[-1] = float(Fraction(w[-1]) + Fraction(step[-1]) + Fraction(self.offsets[-1]) - moved)
        return coefficients

    def errors(self, bound: Floats) -> Floats:
        """What a bound on the errors in w + step means for `coefficients`."""
        return np.append(bound[:-1], bound[-1] + np.abs(self.offsets[:-1]) @ bound) if self.shifted else bound

    def _fill(self, block: Floats, at: int) -> Floats:
        block[:, : self.slopes] = self.problem.x[at : at + len(block)]
        block[:, self.slopes : -1] = 1
        block[:, -1] = self.problem.y[at : at + len(block)]
        return block

    @cached_property
    def _extremes(self) -> tuple[Floats, Floats]:
        low, high = np.full(self.columns, np.inf), np.full(self.columns, -np.inf)
        for at in range(0, self.points, self.rows):
            block = self._fill(self.block[: self.points - at], at)
            low, high = np.minimum(low, block.min(axis=0)), np.maximum(high, block.max(axis=0))
        return low, high


def _are_far(low: Floats, high: Floats) -> np.ndarray:
    """Whether a column is within a factor of 2 of its midpoint. By Sterbenz's lemma their difference is then exact."""
    return np.asarray(high - low < 0.4 * np.abs(high + low))
