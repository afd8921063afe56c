"""Decides whether one predictor is another in other units, rounded: Celsius to two places beside Fahrenheit.

In exact arithmetic such a pair has a fit, but one that explains y by the rounding. Dependence that is exact, or as good
as exact in float64, is left to `numeric`.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from derive.errors import InputError
from numeric.gram import Gram

# In units of the last digit. Rounding errors have a deviation of 1/√12, or 0.29; and for that to be no accident, the
# column must vary far more, over several rows.
_RESIDUAL = Fraction(2, 5)
_SPREAD = 30
_ROWS = 5


def refuse_conversions(
    gram: Gram, names: Sequence[str], last_digits: Sequence[Fraction], points: int, intercept: bool
) -> None:
    """`gram` is that of [powers of x, 1, y], and `last_digits` has the unit to which each x was rounded, or 0."""
    degree = (len(gram.units) - intercept - 1) // len(names)
    first = slice(0, degree * len(names), degree)
    sums = gram.sums[first, first] * points
    if intercept:
        sums -= np.outer(gram.sums[-2, first], gram.sums[-2, first])
    squares = sums.diagonal()
    for j, (digit, unit) in enumerate(zip(last_digits, gram.units[first], strict=True)):
        digit_squares = (points * digit / unit) ** 2
        if points < _ROWS or not digit or squares[j] < _SPREAD**2 * digit_squares:
            continue
        # Each column's squares, times those of this one's residuals from it.
        residuals = squares[j] * squares - sums[j] ** 2
        allowed = _RESIDUAL**2 * digit_squares * (points - 2) / points
        for other in np.flatnonzero(residuals * allowed.denominator <= allowed.numerator * squares).tolist():
            if other != j:
                raise InputError(
                    f"the columns {names[j]} and {names[other]} are linearly dependent to within the rounding of "
                    f"{names[j]} to {float(digit):g}, so their coefficients are not determined; leave one of them out"
                )
