"""Decides whether a function really vanishes at a point, and what kind of stationary point a vanishing gradient marks.

No test here has an absolute tolerance on the function's value: 10⁻²⁰(x − 1) is small everywhere and has one root, and
eˣ gets smaller than any tolerance and has none. Moving from point to point is left to `iteration`.
"""

import numpy as np

from numeric.arrays import Floats
from numeric.calls import Field, length
from numeric.trace import Stationary

EPSILON = float(np.finfo(np.float64).eps)


def within_rounding(value: Floats, jacobian: Floats, x: Floats, roundings: int = 1) -> np.ndarray:
    """For each component, whether rounding x alone could account for its value."""
    return np.asarray(np.abs(value) <= roundings * EPSILON * (np.abs(jacobian) @ np.abs(x)))


def within_noise(function: Field, derivative: Field, x: Floats, step: Floats) -> bool:
    """Whether the value at x is no more than the function's own rounding errors, as near a multiple root.

    Over a small part of Newton's step a smooth function follows its derivative closely. One that does not is noise.
    """
    value, jacobian = function(x), derivative(x)
    quiet = within_rounding(value, jacobian, x, 32)
    for part in (1 / 16, -1 / 16, 1 / 23, -1 / 23):
        near = x + part * step
        surprise = function(near) - value - (jacobian + derivative(near)) @ (near - x) / 2
        quiet |= np.abs(surprise) >= np.abs(part * value) / 2
    return bool(quiet.all())


def is_isolated(function: Field, x: Floats, direction: Floats) -> bool:
    """Whether the function is far larger on both sides of x. A tail that rounds to 0 is not, and nor is a pole."""
    if not direction.any():
        direction = np.sqrt(np.arange(2.0, len(x) + 2))
    direction = direction / length(direction)
    floor = max(100 * length(function(x)), 1e-300)
    for distance in (*(length(x) * np.array([1e-8, 1e-4, 1e-2, 1e-1])), 1e-4, 1e-1, 1.0):
        sides = [length(function(x + sign * distance * direction)) for sign in (-1, 1)]
        # At the edge of the domain there is only one side.
        defined = [side for side in sides if not np.isnan(side)]
        if defined and min(defined) > floor:
            return True
    return False


def is_singular(matrix: Floats) -> bool:
    """Whether the matrix is singular to within rounding, whatever the units of its rows and columns."""
    for axis in (1, 0):
        sizes = np.abs(matrix).max(axis=axis, keepdims=True)
        if not sizes.all():
            return True
        matrix = matrix / sizes
    values = np.linalg.svd(matrix, compute_uv=False)
    return bool(values[-1] <= 2 * EPSILON * values[0])


def classify(gradient: Field, hessian: Field, x: Floats, last_step: Floats) -> Stationary:
    """The kind of the stationary point that x approximates.

    The second-derivative test counts only if the Hessian holds steady over the points that x could stand for: just
    beside the origin, x³ + y³ has a positive definite one.
    """
    if len(x) == 1:
        return _by_slopes(gradient, hessian, x, last_step)
    # Rounding blurs a degenerate point over some five digits, and a coordinate as small as the step may really be 0.
    size, reach = np.abs(x), 10 * np.abs(last_step)
    doubt = np.copysign(np.where(size < reach, 3 * size, np.clip(reach, 1e-5 * size, 1e-3 * size)), last_step)
    here, *beside = (_curvatures(hessian(point)) for point in (x, x + doubt, x - doubt))
    signs = [int(sign) if all(sign == other[j] for other in beside) else 0 for j, sign in enumerate(here)]
    if min(signs) < 0 < max(signs):
        return Stationary.SADDLE
    if not all(signs) or not _is_steady(hessian, x, doubt):
        return Stationary.UNDETERMINED
    return Stationary.MINIMUM if signs[0] > 0 else Stationary.MAXIMUM


def _curvatures(hessian: Floats) -> Floats:
    """The signs of the eigenvalues in rising order, with 0 for those that rounding could explain."""
    if not np.isfinite(hessian).all():
        return np.zeros(len(hessian))
    units = np.sqrt(np.abs(np.diag(hessian)))
    units[units == 0] = 1
    scaled = hessian / units / units[:, None]
    values = np.linalg.eigvalsh((scaled + scaled.T) / 2)
    return np.where(np.abs(values) > 8 * len(values) * EPSILON * length(values), np.sign(values), 0.0)


def _is_steady(hessian: Field, x: Floats, doubt: Floats) -> bool:
    ratios = (np.linalg.eigvals(np.linalg.solve(hessian(x), hessian(x + sign * doubt))) for sign in (-1, 1))
    return all(np.abs(ratio - 1).max() < 0.5 for ratio in ratios)


def _by_slopes(gradient: Field, hessian: Field, x: Floats, last_step: Floats) -> Stationary:
    """In one variable the slopes on either side settle what the second derivative cannot.

    They are read at the least distance h where f′ is like a power hᵐ, so that f′/(h f″) is steady at 1/m. Nearer is
    rounding noise, and farther may be past the next stationary point.
    """
    may_be_zero = length(x) <= 10 * length(last_step)
    gaps = (1e-14 * length(x) or 1e-40) * 3.0 ** np.arange(100)
    for gap in gaps[gaps <= 0.03 * max(length(x), float(may_be_zero))]:
        offsets = gap * np.array([-1, 1, -1.3, 1.3, -1.7, 1.7, -2.3, 2.3])
        slopes = np.array([gradient(x + offset)[0] for offset in offsets])
        shares = slopes / offsets / [hessian(x + offset)[0, 0] for offset in offsets]
        if 0 < shares.max() < min(1.2 * shares.min(), 4):
            if (slopes[0] > 0) == (slopes[1] > 0):
                return Stationary.SADDLE
            return Stationary.MINIMUM if slopes[1] > 0 else Stationary.MAXIMUM
    return Stationary.UNDETERMINED
