"""Exact products and sums of columns of floats or integers, at the speed of array operations.

A column is cut into limbs: arrays of whole numbers so short that float64 multiplies and adds them without rounding.
"""

from math import frexp, isfinite
from typing import Any, TypeAlias

import numpy as np
from flint import arb

BLOCK = 2**13
"""The longest column. It is also short enough to stay in the cache, and for BLAS not to start threads."""
_LIMB = 19
"""Bits in a limb, such that a block's worth of products of two stays below 2^53."""

Limbs: TypeAlias = tuple[int, list[Any]]
"""An exponent e and the limbs, largest first: the value is Σ_k limbs[k] · 2^(e − k·_LIMB)."""


def limbs_of(column: Any) -> Limbs | None:
    """None if a value is not finite."""
    largest = max(float(column.max()), -float(column.min()))
    if not isfinite(largest):
        return None
    if column.dtype.kind in "iu" and largest >= 2**53:
        lower = [(column >> shift) & (2**_LIMB - 1) for shift in (2 * _LIMB, _LIMB, 0)]
        return 3 * _LIMB, [limb.astype(float) for limb in (column >> 3 * _LIMB, *lower)]
    exponent = max(frexp(largest)[1] - _LIMB, -1023)
    rest = np.asarray(column, float) * 2.0**-exponent
    limbs = []
    while True:
        limbs.append(np.rint(rest))
        rest -= limbs[-1]
        rest *= 2.0**_LIMB
        if not rest.dot(rest) and not rest.any():
            return exponent, limbs


def times(left: Limbs, right: Limbs) -> Limbs:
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


def dot(left: Limbs, right: Limbs) -> arb:
    last = len(left[1]) + len(right[1]) - 2
    whole = sum(
        int(first.dot(second)) << (last - i - j) * _LIMB
        for i, first in enumerate(left[1])
        for j, second in enumerate(right[1])
    )
    return arb((whole, left[0] + right[0] - last * _LIMB))
