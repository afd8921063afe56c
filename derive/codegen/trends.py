"""A line that a column roughly follows, found from a sample, and its subtraction without loss.

What remains is small, and so are the rounding errors of its sums. Any line gives right results, since it is added back
exactly; a good one only makes them closer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import frexp, inf, remainder, sqrt
from typing import Any, NamedTuple

import numpy as np

LEVEL = 2.0**-44
"""A column that varies by less than this part of its size may be rounding and no more."""


@dataclass(frozen=True)
class Trend:
    """offset + slope · base. It is exact in float64 where the base is a multiple of `grid` and within `reach` of 0."""

    offset: float = 0.0
    slope: float = 0.0
    grid: float = 0.0
    reach: float = inf
    fits_sample: bool = False
    """Whether nothing remains of the sample, so that the same is worth testing on the rest."""

    def remove(self, column: Any, base: Any, out: Any, spare: Any) -> tuple[Any, float]:
        """What remains, and the size of any number besides it that was rounded on the way."""
        if not self.slope:
            return (np.subtract(column, self.offset, out) if self.offset else column), 0.0
        if not self.offset and self._multiplies_exactly(base):
            return np.subtract(column, np.multiply(base, self.slope, out), out), 0.0
        # Adding this rounds a number to the grid.
        magic = 1.5 * 2**52 * self.grid
        coarse = np.subtract(np.add(base, magic, out), magic, out)
        fine = np.subtract(base, coarse, spare)
        fine *= self.slope
        coarse *= self.slope
        if self.offset:
            coarse += self.offset
        rest = np.subtract(column, coarse, out)
        rest -= fine
        return rest, abs(self.slope) * self.grid / 2

    def _multiplies_exactly(self, base: Any) -> bool:
        """Whether the base's mantissas end in as many zeros as the slope has bits, as those of counts do."""
        numerator = abs(self.slope.as_integer_ratio()[0])
        mask = 2 ** (numerator // (numerator & -numerator) - 1).bit_length() - 1
        return not (bits_in(base[0, -8:]) & mask or bits_in(base) & mask)


def bits_in(floats: Any) -> int:
    """The bits that are set in any of them."""
    return int(np.bitwise_or.reduce(floats.view(np.uint64), axis=None))


class Fit(NamedTuple):
    """The least-squares line of a column on the base, and the means of the two."""

    slope: float
    mean: float
    centre: float


def level(sample: Any) -> Trend:
    """A constant near the mean, or 0 where that is near enough. It is a round number, which subtracts without bias."""
    mean, spread = _mean_and_spread(sample)
    if not 1e-200 < spread < inf:
        return Trend(mean, fits_sample=not spread)
    return Trend(_rounded(mean, _power_above(spread / 2**10)) if abs(mean) > spread / 4 else 0.0)


def line(sample: Any, base: Any, fit: Fit | None = None) -> Trend | None:
    """The sample's line, unless the `fit` of all the data is known. None if the column does not follow the base."""
    (mean, spread), (centre, width) = _mean_and_spread(sample), _mean_and_spread(base)
    if not (max(LEVEL * abs(mean), 1e-50) < spread / 16 < 1e50 and max(LEVEL * abs(centre), 1e-50) < width < 1e50):
        return None
    slope = fit.slope if fit else float((base - centre).dot(sample - mean)) / len(base) / width**2
    if not spread / 2 < abs(slope) * width < spread * 2:
        return None
    # The 53 bits of a value on the line are shared between the slope and the base.
    reach = abs(centre) + 2**10 * width
    quantum = _power_above(2 * abs(slope) * reach + abs(mean)) * 2.0**-52
    step = _power_above(sqrt(quantum * abs(slope) / width) / 8)
    slope = _rounded(slope, step)
    offset, noise = _mean_and_spread(sample - slope * base)
    if fit and noise:
        offset = fit.mean - slope * fit.centre
    elif not fit and abs(offset) <= max(2 * noise, spread / 16 if abs(centre) < 8 * width else 0):
        # A line through the origin is quicker to take off, and what it leaves is still small.
        offset, noise = 0.0, noise + abs(offset)
    if not abs(offset) + abs(slope) * reach < 2**53 * quantum:
        return None
    return Trend(_rounded(offset, quantum), slope, quantum / step, reach, fits_sample=not noise)


def variety(sample: Sequence[Any]) -> float:
    """About how many different points the data has, to judge by the repeats in these columns."""
    points = np.sqrt(np.arange(len(sample)) + 2).dot(sample)
    different = int(count_different(points))
    return len(points) * different / (len(points) - different) / 2 if different < len(points) else inf


def count_different(values: Any) -> Any:
    """Along the last axis."""
    return 1 + np.count_nonzero(np.diff(np.sort(values)), axis=-1)


def _rounded(value: float, step: float) -> float:
    return value - remainder(value, step)


def _mean_and_spread(sample: Any) -> tuple[float, float]:
    """Exact for a constant."""
    rest = sample - sample[0]
    shift = rest.sum() / len(rest)
    rest -= shift
    return float(sample[0] + shift), sqrt(rest.dot(rest) / len(rest))


def _power_above(size: float) -> float:
    return 2.0 ** frexp(size)[1]
