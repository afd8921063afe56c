"""Forms the sums of products AᵀA of a table with no rounding at all. Solving with them is left to `exact`."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import lcm

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from numeric.arrays import Floats

# A sum of 2¹¹ products of two 21-bit integers fits float64's 53 bits, so any BLAS gets it exactly, in any order.
_BITS = 21
_ROWS = 2**11
_BLOCKS_IN_INT64 = 2**9


def gram_of_floats(parts: Sequence[Floats]) -> fmpq_mat:
    """AᵀA for the matrices `parts` side by side. Each column is cut into slices of a few bits for the BLAS."""
    stretch = _ROWS * _BLOCKS_IN_INT64
    grams = [_gram_of_stretch([part[at : at + stretch] for part in parts]) for at in range(0, len(parts[0]), stretch)]
    return sum(grams[1:], grams[0])


def _gram_of_stretch(parts: Sequence[Floats]) -> fmpq_mat:
    tops = np.frexp(np.concatenate([np.maximum(part.max(axis=0), -part.min(axis=0)) for part in parts]))[1]
    places: dict[tuple[int, int], int] = {}  # (column, depth of the slice) -> its place in `total`
    total = np.zeros((0, 0), dtype=np.int64)
    for at in range(0, len(parts[0]), _ROWS):
        keys, slices = _slices(np.vstack([part[at : at + _ROWS].T for part in parts]), tops)
        where = [places.setdefault(key, len(places)) for key in keys]
        if len(places) > len(total):
            total = np.pad(total, (0, len(places) - len(total)))
        total[np.ix_(where, where)] += (slices @ slices.T).astype(np.int64)
    deepest = max(depth for _, depth in places)
    assemble = fmpz_mat(len(tops), len(places))
    for (column, depth), place in places.items():
        assemble[column, place] = 1 << _BITS * (deepest - depth)
    units = [fmpq(2) ** (int(top) - _BITS * deepest) for top in tops]
    return _in_units(assemble * fmpz_mat(total.tolist()) * assemble.transpose(), units)


def _slices(rest: Floats, tops: np.ndarray) -> tuple[list[tuple[int, int]], Floats]:
    """Rows of small integers, each with its (column, depth), that add up to the rows of `rest` when scaled back."""
    columns = np.arange(len(rest))
    keys: list[tuple[int, int]] = []
    slices: list[Floats] = []
    while len(columns):
        depth = len(slices) + 1
        exponents = (tops[columns] - _BITS * depth)[:, None]
        with np.errstate(under="ignore"):
            slices.append(np.trunc(np.ldexp(rest, -exponents)))
        keys += [(column, depth) for column in columns.tolist()]
        rest -= np.ldexp(slices[-1], exponents)
        if not (unfinished := rest.any(axis=1)).all():
            rest, columns = rest[unfinished], columns[unfinished]
    return keys, np.vstack(slices)


def gram_of_integers(
    columns: Sequence[Sequence[int]], denominators: Sequence[int], weights: Sequence[int] | None = None
) -> fmpq_mat:
    """AᵀWA, where column j of A is `columns[j]` over `denominators[j]`, and W is diagonal."""
    left = fmpz_mat([list(column) for column in columns])
    right = left
    if weights is not None:
        right = fmpz_mat([[w * value for w, value in zip(weights, column, strict=True)] for column in columns])
    return _in_units(left * right.transpose(), [fmpq(1, denominator) for denominator in denominators])


def over_one_denominator(values: Iterable[Fraction]) -> tuple[list[int], int]:
    """The numerators of the values over their least common denominator, and that denominator."""
    ratios = [value.as_integer_ratio() for value in values]
    common = lcm(*{denominator for _, denominator in ratios})
    return [numerator * (common // denominator) for numerator, denominator in ratios], common


def _in_units(gram: fmpz_mat, units: Sequence[fmpq]) -> fmpq_mat:
    return fmpq_mat([[gram[i, j] * a * b for j, b in enumerate(units)] for i, a in enumerate(units)])
