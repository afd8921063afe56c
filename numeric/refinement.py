"""The fast route to a fit: normal equations in float64, corrected by a gradient of as much precision as they need.

It answers only when a bound on all its rounding errors promises 13 digits in every coefficient. Other problems,
dependent columns among them, are left to `exact`.
"""

from contextlib import suppress

import numpy as np

from numeric.arrays import Floats
from numeric.blocks import Blocks
from numeric.gradients import HIGH_BITS, RUN, UNIT, plain_gradient, split_gradient
from numeric.problem import Problem

_GOAL = 9e-14
_CORRECTIONS = 4
# So few points may have been worked by hand. They get more precision than they need, so that 0.5 prints as 0.5.
_BY_HAND = 50


def refine(problem: Problem) -> Floats | None:
    """The slopes and then any intercept, or None where 13 digits cannot be promised. The data may hold NaN."""
    if len(problem.x) < problem.x.shape[1] + problem.intercept:
        return None
    # A singular matrix raises, and so does an exact sum that meets an overflow in a row of no weight.
    with np.errstate(all="ignore"), suppress(ValueError, OverflowError):
        table = Blocks(problem)
        gram = table.gram()
        norms = np.sqrt(gram.diagonal())
        # Outside this range a product could overflow or underflow, which the bounds do not cover.
        if norms.min() > 1e-60 and norms.max() < 1e60 and problem.fits_float64():
            return _solve(table, gram, norms, problem.precision())
    return None


def _solve(table: Blocks, gram: Floats, norms: Floats, precision: Floats) -> Floats | None:
    units = norms[:-1]
    normal = gram[:-1, :-1] / units / units[:, None]
    inverse = np.linalg.inv(normal)
    # From here on the columns have length 1, and `blur` bounds the error in each entry of the normal matrix.
    blur = (table.rows + table.points / table.rows + 2 * len(units) + 9) * UNIT
    magnitudes = np.abs(inverse)
    gains = magnitudes.sum(axis=1)
    contraction = blur * gains.sum() + np.abs(np.eye(len(units)) - inverse @ normal).sum(axis=1).max()
    if table.shifted:
        precision = precision * (1 + np.abs(table.offsets[:-1] / units)[: table.slopes] * table.points**0.5)
    if not (contraction < 0.25 and precision.sum() ** 2 * gains.max() < 0.1):
        return None

    w = inverse @ (gram[:-1, -1] / units) / units
    leverage = np.sqrt(magnitudes.diagonal())
    # A coefficient that is tiny beside the others needs more precision, and it is cheaper to see that beforehand.
    allowed = _GOAL * np.abs(table.coefficients(w, 0 * w))
    from_residuals = (table.columns + 1) * UNIT * (np.abs(w) @ units + norms[-1]) * leverage
    from_sums = (RUN + 4) * UNIT * abs(gram[-1, -1] - w @ gram[-1, :-1]) ** 0.5 * gains
    expected = (from_residuals + from_sums, from_residuals * 2.0 ** (2 - HIGH_BITS), from_residuals / 4.0**HIGH_BITS)
    depths = range(table.points <= _BY_HAND, len(expected))
    depth = next((k for k in depths if (table.errors(expected[k] / units) < allowed).all()), None)
    if depth is None:
        return None
    for _ in range(_CORRECTIONS):
        v = np.concatenate((w, [-1.0]))
        found = split_gradient(table, v, norms, depth) if depth else plain_gradient(table, v, norms)
        gradient = found.value / units
        step = inverse @ -gradient
        # What only more precision can remove, and what the next correction would.
        floor = magnitudes @ (found.error / units) + leverage * found.residual_error
        left = magnitudes @ (np.abs(normal @ step + gradient) + blur * np.abs(step).sum())
        bound, step = floor + left, step / units
        coefficients = table.coefficients(w, step)
        if (table.errors((bound + 2 * contraction * bound.max()) / units) <= _GOAL * np.abs(coefficients)).all():
            return coefficients
        if depth == 2 and left.max() < floor.min():
            break
        w, depth = w + step, min(depth + 1, 2)
    return None
