"""The fast route to a fit: normal equations in float64, corrected by residuals that carry 20 or 40 bits more.

It answers only when a bound on all its rounding errors promises 13 digits in every coefficient. Other problems,
dependent columns among them, are left to `exact`.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import frexp, fsum

import numpy as np

from numeric.arrays import Floats
from numeric.problem import Problem

_UNIT = 2.0**-53
_GOAL = 5e-14
_HIGH_BITS = 22
_CORRECTIONS = 4
# Up to this many columns, NumPy's loops are quicker down the columns than along the rows.
_NARROW = 8


def refine(problem: Problem) -> Floats | None:
    """The slopes and then any intercept, or None where 13 digits cannot be promised. The data may hold NaN."""
    with np.errstate(all="ignore"):
        table = _Shifted(problem)
        # Outside this range a product could overflow or underflow, which the bounds do not cover.
        if not ((table.spans > 1e-60) & (table.spans < 1e60)).all() or not problem.fits_float64():
            return None
        return _solve(table, problem.precision())


class _Shifted:
    """The columns [x, 1, y], less an offset where one can be removed exactly, in blocks that stay in the cache."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.points, self.slopes = problem.x.shape
        narrow = self.slopes <= _NARROW
        parts = [*(problem.x.T if narrow else [problem.x]), np.ones((1, int(problem.intercept))), problem.y]
        low, high = (np.hstack([extreme(part, axis=0) for part in parts]) for extreme in (np.min, np.max))
        # Sterbenz's lemma: the difference of two floats within a factor of 2 of each other is exact.
        far = ((low > 0) & (high <= 2.5 * low)) | ((high < 0) & (low >= 2.5 * high))
        self.offsets = np.where(far & problem.intercept, (low + high) / 2, 0.0)
        self.offsets[self.slopes : -1] = 0
        self.spans = np.maximum(high - self.offsets, self.offsets - low)
        rows = min(self.points, max(512, min(4096, 2**15 // len(low))))
        self.block = np.ones((rows, len(low)), order="F" if narrow or problem.x.flags.f_contiguous else "C")

    def __iter__(self) -> Iterator[Floats]:
        x, y, rows, shifted = self.problem.x, self.problem.y, len(self.block), self.offsets.any()
        for at in range(0, self.points, rows):
            block = self.block[: self.points - at]
            block[:, : self.slopes] = x[at : at + rows]
            block[:, self.slopes : -1] = 1
            block[:, -1] = y[at : at + rows]
            if shifted:
                block -= self.offsets
            yield block


def _solve(table: _Shifted, precision: Floats) -> Floats | None:
    gram = np.zeros((len(table.spans),) * 2)
    for block in table:
        gram += block.T @ block
    norms = np.sqrt(np.diag(gram))
    units = norms[:-1]
    normal = gram[:-1, :-1] / units / units[:, None]
    try:
        inverse = np.linalg.inv(normal)
    except np.linalg.LinAlgError:
        return None
    # From here on the columns have length 1, and `blur` bounds the error in each entry of the normal matrix.
    blur = (len(table.block) + table.points / len(table.block) + 2 * len(units) + 8) * _UNIT
    magnitudes = np.abs(inverse)
    gains = magnitudes.sum(axis=1)
    contraction = blur * gains.sum() + np.abs(np.eye(len(units)) - inverse @ normal).sum(axis=1).max()
    slopes = slice(table.slopes)
    own_rounding = precision * (1 + np.abs(table.offsets[slopes]) * table.points**0.5 / units[slopes])
    if not (contraction < 0.25 and own_rounding.sum() ** 2 * gains.max() < 0.1):
        return None

    w = inverse @ (gram[:-1, -1] / units) / units
    leverage = np.sqrt(np.abs(np.diag(inverse)))
    # Coefficients that are tiny beside the others need the deeper split, and it is cheaper to see that beforehand.
    expected = leverage * (len(norms) + 4) * _UNIT * 2.0**-_HIGH_BITS * (np.abs(w) @ units + norms[-1])
    depth = 1 if (4 * expected < _GOAL * np.abs(w) * units).all() else 2
    for _ in range(_CORRECTIONS):
        gradient, gradient_error, residual_error = _gradient(table, np.append(w, -1.0), norms, depth)
        gradient, gradient_error = gradient[:-1] / units, gradient_error[:-1] / units
        step = -inverse @ gradient
        # What only a deeper split can remove, and what the next correction would.
        floor = magnitudes @ gradient_error + leverage * residual_error
        left = magnitudes @ (np.abs(normal @ step + gradient) + blur * np.abs(step).sum())
        bound = floor + left
        bound = (bound + 2 * contraction * bound.max()) / units
        coefficients, bound = _unshifted(table, w, step / units, bound)
        if (bound <= _GOAL * np.abs(coefficients)).all():
            return coefficients
        if depth == 2 and left.max() < floor.min():
            break
        w, depth = w + step / units, 2
    return None


def _gradient(table: _Shifted, v: Floats, norms: Floats, depth: int) -> tuple[Floats, Floats, float]:
    """Aᵀ(Av), a bound on its error given the residuals Av, and a bound on the length of their error.

    A, v and the residuals are each split into `depth` high parts, so short that their products and sums are exact in
    float64, and a low part, so small that its rounding hardly counts.
    """
    rows, columns = table.block.shape
    tops = np.ldexp(1.0, np.frexp(table.spans)[1])
    *v_highs, v_low = (part / tops for part in _split(v * tops, 53 - _HIGH_BITS - columns.bit_length(), depth))
    rounders, buffers = ([np.empty_like(table.block) for _ in range(depth)] for _ in range(2))
    for level, rounder in enumerate(rounders):
        rounder[:] = _rounder(tops / 2 ** (_HIGH_BITS * level), _HIGH_BITS)
    terms, squares, low_squares, carry_squares = [], 0.0, 0.0, 0.0
    for block in table:
        carry, highs = block @ v_low, [buffer[: len(block)] for buffer in buffers]
        for high, rounder in zip(highs, rounders, strict=True):
            np.add(block, rounder[: len(block)], out=high)
            high -= rounder[: len(block)]
            block -= high
        carry += block @ (v - v_low)
        residuals, *others = (high @ v_high for high in highs for v_high in v_highs)
        for other in others:
            residuals, error = _two_sum(residuals, other)
            carry += error
            carry_squares += carry @ carry
        residuals, carry = _two_sum(residuals, carry)
        *r_highs, r_low = _split(residuals, 53 - _HIGH_BITS - rows.bit_length(), depth)
        r_low += carry
        terms += [residuals @ block, *(part @ high for high in highs for part in (*r_highs, r_low))]
        squares += float(residuals @ residuals)
        low_squares += float(r_low @ r_low)
    gradient = np.array([fsum(column) for column in np.transpose(terms).tolist()])
    lows = table.points**0.5 * tops / 2 ** (_HIGH_BITS * depth + 1)
    lengths = norms + table.points**0.5 * tops / 2 ** (_HIGH_BITS - 1)
    gradient_error = (rows + 4) * _UNIT * (lengths * low_squares**0.5 + lows * squares**0.5)
    residual_error = (columns + 4) * (lengths @ np.abs(v_low) + lows @ np.abs(v - v_low)) + depth * carry_squares**0.5
    return gradient, gradient_error + 2 * _UNIT * np.abs(gradient), float(residual_error * _UNIT)


def _split(values: Floats, bits: int, depth: int) -> list[Floats]:
    """`depth` parts, each a multiple of its own unit with at most `bits` bits, and then what is left."""
    parts = []
    for _ in range(depth):
        rounder = _rounder(2.0 ** frexp(np.abs(values).max())[1], bits)
        parts.append((values + rounder) - rounder)
        values = values - parts[-1]
    return [*parts, values]


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Knuth's sum: the rounded a + b, and exactly what the rounding lost."""
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _rounder(top: Floats | float, bits: int) -> Floats | float:
    """Adding this and taking it away again rounds a number below `top`, a power of 2, to a multiple of top/2^bits."""
    return top * (1.5 * 2.0 ** (52 - bits))


def _unshifted(table: _Shifted, w: Floats, step: Floats, bound: Floats) -> tuple[Floats, Floats]:
    """The coefficients w + step and their error bounds, with the offsets put back into the intercept."""
    coefficients = w + step
    if table.offsets.any():
        offsets = table.offsets[:-1]
        moved = sum(Fraction(offsets[j]) * (Fraction(w[j]) + Fraction(step[j])) for j in np.flatnonzero(offsets))
        coefficients[-1] = float(Fraction(w[-1]) + Fraction(step[-1]) + Fraction(table.offsets[-1]) - moved)
        bound = np.append(bound[:-1], bound[-1] + np.abs(offsets) @ bound)
    return coefficients, bound
