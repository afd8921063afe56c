"""Sums of products of columns, Σ u^a v^b …, in one pass over blocks: quickly with an error estimate, or exactly.

Nothing as long as the data is ever allocated, so the arrays may be memory-mapped and of any real type.
"""

from collections.abc import Callable, Iterator, Sequence
from math import frexp, inf, isfinite, sqrt
from typing import Any

import numpy as np
from flint import arb

from derive.codegen.backends import jiggled
from derive.codegen.polynomials import Monomial

BLOCK = 2**13
"""Small enough to stay in the cache, and for BLAS not to start threads."""
_LIMB = 19
"""Bits in a piece of a number, such that a block's worth of products of two pieces adds up exactly in float64."""
_EPSILON = 2.0**-52
_LEVEL = 2**8 * _EPSILON
_UNDERFLOW = 1e-290
_ONES = np.ones(BLOCK)
_NAN = arb("nan")

Limbs = tuple[int, list[Any]]
"""An exponent e and arrays of whole numbers, largest first: the value is Σ_k limbs[k] · 2^(e − k·_LIMB)."""


class Summation:
    """`columns` gives each atom's values from blocks of the arrays. Those `centred` are measured from a centre.

    Each method returns the centres, and the sum of each monomial in the atoms less their centres, as balls.
    """

    def __init__(
        self, columns: Callable[..., Sequence[Any]], centred: Sequence[bool], monomials: Sequence[Monomial]
    ) -> None:
        self.columns, self.centred = columns, centred
        halves = [(monomial[: len(monomial) // 2], monomial[len(monomial) // 2 :]) for monomial in monomials]
        needed = {half[:length] for pair in halves for half in pair for length in range(2, len(half) + 1)}
        rows = [(), *[(at,) for at in range(len(centred))], *sorted(needed)]
        self.products = [(rows.index(row[:-1]), rows.index(row[-1:])) for row in sorted(needed)]
        self.pairs = [(rows.index(left), rows.index(right)) for left, right in halves]
        squares = sorted({(row, row) for pair in self.pairs for row in pair if row} - set(self.pairs))
        self.dots = [*self.pairs, *squares]
        self.square_of = {left: at for at, (left, right) in enumerate(self.dots) if left == right}

    def estimated(self, arrays: Sequence[Any]) -> list[arb]:
        """The radii are the size of rounding errors that behave as random ones do, not bounds on the worst case."""
        count = len(arrays[0])
        centres = self._centres(arrays)
        totals: list[Any] = []
        for block in _blocks(arrays):
            rows = [_ONES[: len(block[0])]]
            for column, centre in zip(self.columns(np, *map(_as_floats, block)), centres, strict=True):
                rows.append(column - centre if centre else column)
            for left, right in self.products:
                rows.append(rows[left] * rows[right])
            sums = [float(rows[left].dot(rows[right])) for left, right in self.dots]
            totals = [arb(total) + part for total, part in zip(totals, sums, strict=True)] if totals else sums
        lengths = {row: sqrt(float(totals[at])) for row, at in self.square_of.items()}
        lengths[0] = sqrt(count)
        # A column that varies in its last digits only may be rounding and no more, which the exact sums can tell.
        level = [lengths.get(at, inf) < _LEVEL * abs(centre) * lengths[0] for at, centre in enumerate(centres, start=1)]
        if any(level) or not all(map(_fits_floats, arrays)):
            return [_NAN] * (len(centres) + len(self.pairs))
        spread = 2 / sqrt(1 + (count - 1) // BLOCK)
        return [arb(centre) for centre in centres] + [
            arb(total, _EPSILON * (abs(float(total)) + spread * lengths[left] * lengths[right]) + _UNDERFLOW)
            for total, (left, right) in zip(totals, self.pairs, strict=False)
        ]

    def exact(self, arrays: Sequence[Any], *, jiggle: bool = False) -> list[arb]:
        """Exact sums need no centres, so these are 0."""
        totals = [arb(0)] * len(self.pairs)
        for seed, block in enumerate(_blocks(arrays)):
            if jiggle:
                block = [jiggled(array, seed * len(block) + at) for at, array in enumerate(block)]
            values = [_as_floats(array) for array in block]
            # An atom that is just a datum is taken in its own type, as large integers do not fit floats.
            originals = {id(value): array for value, array in zip(values, block, strict=True)}
            rows: list[Limbs] = [(0, [_ONES[: len(block[0])]])]
            for column in self.columns(np, *values):
                if (limbs := _limbs(originals.get(id(column), column))) is None:
                    return [_NAN] * (len(self.centred) + len(totals))
                rows.append(limbs)
            for left, right in self.products:
                rows.append(_times(rows[left], rows[right]))
            totals = [
                total + _dot(rows[left], rows[right]) for total, (left, right) in zip(totals, self.pairs, strict=True)
            ]
        return [arb(0)] * len(self.centred) + totals

    def _centres(self, arrays: Sequence[Any]) -> list[float]:
        """Any value near the mean will do, so it is that of a sample."""
        step = 1 + len(arrays[0]) // 256
        sample = self.columns(np, *[_as_floats(array[step // 2 :: step]) for array in arrays])
        return [
            float(column.dot(_ONES[: len(column)])) / len(column) if centred else 0.0
            for column, centred in zip(sample, self.centred, strict=True)
        ]


def _blocks(arrays: Sequence[Any]) -> Iterator[Sequence[Any]]:
    for start in range(0, len(arrays[0]), BLOCK):
        yield [array[start : start + BLOCK] for array in arrays]


def _as_floats(array: Any) -> Any:
    return np.asarray(array, np.float64)


def _fits_floats(array: Any) -> bool:
    return array.dtype.kind == "f" or array.itemsize < 8 or max(int(array.max()), -int(array.min())) <= 2**53


def _limbs(column: Any) -> Limbs | None:
    """None if a value is not finite."""
    largest = max(float(column.max()), -float(column.min()))
    if not isfinite(largest):
        return None
    if column.dtype.kind in "iu" and largest >= 2**53:
        lower = [(column >> shift) & (2**_LIMB - 1) for shift in (2 * _LIMB, _LIMB, 0)]
        return 3 * _LIMB, [_as_floats(limb) for limb in (column >> 3 * _LIMB, *lower)]
    exponent = max(frexp(largest)[1] - _LIMB, -1023)
    rest = _as_floats(column) * 2.0**-exponent
    limbs = []
    while True:
        limbs.append(np.rint(rest))
        rest -= limbs[-1]
        rest *= 2.0**_LIMB
        if not rest.dot(rest) and not rest.any():
            return exponent, limbs


def _times(left: Limbs, right: Limbs) -> Limbs:
    """Long multiplication, for all points at once."""
    limbs: list[Any] = [0.0] * (len(left[1]) + len(right[1]) + 1)
    for i, first in enumerate(left[1]):
        for j, second in enumerate(right[1]):
            limbs[i + j + 2] = limbs[i + j + 2] + first * second
    for at in range(len(limbs) - 1, 0, -1):
        carry = np.rint(limbs[at] * 2.0**-_LIMB)
        limbs[at] = limbs[at] - carry * 2.0**_LIMB
        limbs[at - 1] = limbs[at - 1] + carry
    unused = next((at for at, limb in enumerate(limbs) if limb.any()), len(limbs) - 1)
    return left[0] + right[0] + (2 - unused) * _LIMB, limbs[unused:]


def _dot(left: Limbs, right: Limbs) -> arb:
    last = len(left[1]) + len(right[1]) - 2
    whole = sum(
        int(first.dot(second)) << (last - i - j) * _LIMB
        for i, first in enumerate(left[1])
        for j, second in enumerate(right[1])
    )
    return arb((whole, left[0] + right[0] - last * _LIMB))
