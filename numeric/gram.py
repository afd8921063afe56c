"""Forms the sums of products AᵀWA of a table with no rounding at all. Solving with them is left to `exact`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import frexp, gcd, lcm

import numpy as np
from flint import fmpz_mat

from numeric.arrays import DataError, Floats
from numeric.integers import Integers, as_integers

MAX_PRODUCTS = 2 * 10**12

# A sum of 2¹¹ products of two integers up to 2²¹ fits float64's 53 bits, so any BLAS gets it exactly, in any order.
# With its sign, such an integer holds 22 bits of a number.
_BITS = 22
_ROWS = 2**11


@dataclass(frozen=True, eq=False)
class Gram:
    """The sum of products of columns i and j is sums[i, j] · units[i] · units[j]."""

    sums: Integers
    units: Sequence[Fraction]

    def __add__(self, other: "Gram") -> "Gram":
        units = list(map(_common_unit, self.units, other.units))
        return Gram(self._in(units) + other._in(units), units)

    def over(self, denominator: int) -> "Gram":
        return Gram(self.sums * denominator, [unit / denominator for unit in self.units])

    def folded(self, into: Sequence[int]) -> "Gram":
        """With the last columns, one for each of `into`, added to those."""
        if not into:
            return self
        kept, units = len(self.units) - len(into), list(self.units)
        for extra, j in enumerate(into, kept):
            units[j] = units[extra] = _common_unit(units[j], units[extra])
        sums = self._in(units)
        sums[into, :] += sums[kept:]
        sums[:, into] += sums[:, kept:]
        return Gram(sums[:kept, :kept], units[:kept])

    def _in(self, units: Sequence[Fraction]) -> Integers:
        factors = as_integers([own / unit for own, unit in zip(self.units, units, strict=True)])
        return np.asarray(self.sums * factors * factors[:, None])


def _common_unit(a: Fraction, b: Fraction) -> Fraction:
    return Fraction(gcd(a.numerator, b.numerator), lcm(a.denominator, b.denominator))


def gram_of_floats(parts: Sequence[Floats], weights: Floats | None = None) -> Gram:
    """AᵀWA for the matrices `parts` side by side. Each column is cut into slices of a few bits for the BLAS.

    Raises `FloatingPointError` for a column that cannot be scaled exactly, at the very ends of float64's range.
    """
    tops = np.frexp(np.concatenate([np.maximum(part.max(axis=0), -part.min(axis=0)) for part in parts]))[1]
    weight_top = 0 if weights is None else frexp(weights.max())[1]
    levels: dict[int, np.ndarray] = defaultdict(lambda: np.zeros((len(tops), len(tops)), dtype=np.int64))
    for at in range(0, len(parts[0]), _ROWS):
        left = _slices([part[at : at + _ROWS] for part in parts], tops)
        _require_affordable(len(parts[0]), len(tops), len(left))
        if weights is None:
            _add_products(levels, left, left)
        else:
            _add_products(levels, left, _times(left, _slices([weights[at : at + _ROWS, None]], np.array([weight_top]))))
        for level in range(max(levels), -1, -1):
            levels[level - 1] += levels[level] >> _BITS
            levels[level] &= 2**_BITS - 1
    deepest = max(levels) // 2 * 2 + 2
    sums = levels[-1].astype(object)
    # Two levels fit one int64, which halves the work on Python's integers.
    for level in range(0, deepest, 2):
        sums = (sums << 2 * _BITS) + ((levels[level] << _BITS) + levels[level + 1]).astype(object)
    power = -_BITS * (deepest - 1) + (0 if weights is None else weight_top + 1)
    units = [Fraction(2) ** (top - _BITS + 1 + power // 2) for top in tops.tolist()]
    return Gram(sums * 2 if power % 2 else sums, units)


def _require_affordable(rows: int, columns: int, depth: int) -> None:
    # Each sum costs as much as a few thousand products, however short the table.
    if (rows + 2 * _ROWS) * (columns * depth) ** 2 > MAX_PRODUCTS:
        raise DataError(
            f"this fit needs exact sums, and those of {rows:,} rows by {columns:,} columns, whose digits span "
            f"{_BITS * depth} bits, pass the limit of {MAX_PRODUCTS:.0e} products; use fewer rows or columns"
        )


def _slices(parts: Sequence[Floats], tops: np.ndarray) -> list[Floats]:
    """The columns, as rows, in digits to the base 2²², of which the first counts in units of 2^(top − 21)."""
    rest = np.concatenate([part.T for part in parts], out=np.empty((len(tops), len(parts[0]))))
    with np.errstate(under="raise", over="raise"):
        rest *= np.ldexp(1.0, _BITS - 1 - tops)[:, None]
    slices = []
    while True:
        slices.append(np.rint(rest))
        rest -= slices[-1]
        if not (rest != 0).any():
            return slices
        rest *= 2.0**_BITS


def _times(slices: list[Floats], factor: list[Floats]) -> list[Floats]:
    """Long multiplication. The product has one more leading digit."""
    digits = [np.zeros_like(slices[0]) for _ in range(len(slices) + len(factor))]
    for i, a in enumerate(slices):
        for j, b in enumerate(factor):
            digits[i + j + 1] += a * b
    for level in range(len(digits) - 1, 0, -1):
        carry = np.rint(digits[level] * 2.0**-_BITS)
        digits[level] -= carry * 2.0**_BITS
        digits[level - 1] += carry
    return digits


def _add_products(levels: dict[int, np.ndarray], left: list[Floats], right: list[Floats]) -> None:
    for j, deep in enumerate(right):
        # Only the few smallest numbers reach down to the last slices.
        live = np.flatnonzero((deep != 0).any(axis=0)) if j > 2 else range(deep.shape[1])
        rows = live if 2 * len(live) < deep.shape[1] else slice(None)
        for i, shallow in enumerate(left[: j + 1] if left is right else left):
            product = (shallow[:, rows] @ deep[:, rows].T).astype(np.int64)
            levels[i + j] += product + product.T if left is right and i < j else product


def gram_of_integers(
    columns: Sequence[Sequence[int]], denominators: Sequence[int], weights: Sequence[int] | None = None
) -> Gram:
    """AᵀWA, where column j of A is `columns[j]` over `denominators[j]`, and W is diagonal."""
    left = fmpz_mat([list(column) for column in columns])
    right = left
    if weights is not None:
        right = fmpz_mat([[w * value for w, value in zip(weights, column, strict=True)] for column in columns])
    sums = as_integers((left * right.transpose()).tolist())
    return Gram(sums, [Fraction(1, denominator) for denominator in denominators])


def over_one_denominator(values: Iterable[Fraction]) -> tuple[list[int], int]:
    """The numerators of the values over their least common denominator, and that denominator."""
    ratios = [value.as_integer_ratio() for value in values]
    common = lcm(*{denominator for _, denominator in ratios})
    return [numerator * (common // denominator) for numerator, denominator in ratios], common
