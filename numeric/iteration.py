"""Runs Newton's method and gradient descent as the textbook states them, and decides how each run ended.

There is no damping and no line search: a run that goes wrong is there to be seen. Whether a point is a root is left
to `stationary`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from numeric.arrays import DataError, Floats, as_array
from numeric.calls import Field, Function, flattened, length
from numeric.derivatives import differentiate
from numeric.stationary import EPSILON, classify, is_isolated, is_singular, within_noise, within_rounding
from numeric.trace import Ending, Point, Stationary, Trace, written

# How near to its limit, relative to the limit's size, a sequence must come that only ever approaches it.
_NEAR = 1e-9


def newton_root(function: Function, derivative: Function, start: object, *, max_steps: int = 500) -> Trace:
    """Iterate x ← x − f(x)/f′(x). For a system, `start` is a vector and `derivative` gives the Jacobian.

    >>> newton_root(lambda x: x * x - 2, lambda x: 2 * x, 1).solution
    1.4142135623730951
    >>> newton_root(np.exp, np.exp, 0).converged
    False
    """
    point = _start(start, max_steps)
    f = flattened(function, "the function", point, (point.size,))
    jacobian = flattened(derivative, "the derivative", point, (point.size, point.size))
    run = _Run(f, point, "root")
    return run.trace(run.follow(_Newton(f, jacobian, Ending.ZERO_DERIVATIVE).advance, max_steps))


def newton_minimum(
    function: Function, gradient: Function, hessian: Function, start: object, *, max_steps: int = 500
) -> Trace:
    """Iterate x ← x − H⁻¹∇f. This finds a stationary point; the trace's `kind` says whether it is a minimum.

    >>> trace = newton_minimum(np.cos, lambda x: -np.sin(x), lambda x: -np.cos(x), 0.5)
    >>> trace.solution, str(trace.kind)
    (0.0, 'maximum')
    """
    point = _start(start, max_steps)
    run, slope, curvature = _minimisation(function, gradient, hessian, point)
    ending = run.follow(_Newton(slope, curvature, Ending.SINGULAR_HESSIAN).advance, max_steps)
    return run.trace(ending, lambda: classify(slope, curvature, run.iterates[-1], _last_step(run.iterates)))


def gradient_descent(
    function: Function,
    gradient: Function,
    start: object,
    step_size: float,
    *,
    hessian: Function | None = None,
    max_steps: int = 10_000,
) -> Trace:
    """Iterate x ← x − step_size·∇f, until x is within nine digits of a stationary point.

    The Hessian serves only to locate and classify that point. Without one, differences of the gradient are used.

    >>> str(gradient_descent(lambda x: (x - 3) ** 2, lambda x: 2 * (x - 3), 0, 0.25).kind)
    'minimum'
    >>> str(gradient_descent(lambda x: (x - 3) ** 2, lambda x: 2 * (x - 3), 0, 1.5).ending)
    'diverged'
    """
    point, rate = _start(start, max_steps), as_array(step_size, "the step size")
    if rate.ndim or rate <= 0:
        raise DataError(f"the step size must be a positive number, not {step_size}")
    run, slope, curvature = _minimisation(function, gradient, hessian, point)
    descent = _Descent(slope, curvature, float(rate))
    ending = run.follow(descent.advance, max_steps)
    return run.trace(ending, lambda: classify(slope, curvature, descent.search[-1], _last_step(descent.search)))


def largest_stable_step(hessian: object) -> float:
    """2/λ_max: gradient descent on a quadratic with this Hessian converges for every smaller step size.

    >>> largest_stable_step([[2, 0], [0, 8]])
    0.25
    """
    matrix = np.atleast_2d(as_array(hessian, "the Hessian"))
    if matrix.shape != (len(matrix), len(matrix)) or length(matrix - matrix.T) > 1e-8 * length(matrix):
        raise DataError("the Hessian must be a symmetric matrix")
    values = np.linalg.eigvalsh(matrix)
    if values[-1] <= 0 or values[0] < -8 * len(values) * EPSILON * values[-1]:
        raise DataError("no step size is stable: the Hessian is zero or has a negative eigenvalue")
    return float(2 / values[-1])


@dataclass
class _Newton:
    """Newton's step towards a zero of `function`. `stuck` is the ending at a singular derivative; None goes on."""

    function: Field
    derivative: Field
    stuck: Ending | None
    shortest: float = np.inf
    farthest: float = 0.0

    def advance(self, iterates: list[Floats]) -> Floats | Ending:
        x, last = iterates[-1], _last_step(iterates)
        value = self.function(x)
        if not value.any():
            return Ending.CONVERGED if is_isolated(self.function, x, last) else self.stuck or Ending.ZERO_DERIVATIVE
        jacobian = self.derivative(x)
        if not (np.isfinite(value).all() and np.isfinite(jacobian).all()):
            return Ending.LEFT_THE_DOMAIN
        if within_rounding(value, jacobian, x).all() and is_isolated(self.function, x, last):
            return Ending.CONVERGED
        if self.stuck is None:
            step = np.linalg.lstsq(jacobian, -value, rcond=1e-12)[0]
        elif is_singular(jacobian):
            return self.stuck
        else:
            step = np.linalg.solve(jacobian, -value)
        stalled = 0.99 * self.shortest <= length(step) <= min(4 * self.shortest, 2e-3 * self.farthest)
        if stalled and within_noise(self.function, self.derivative, x, step) and is_isolated(self.function, x, step):
            return Ending.CONVERGED
        self.shortest, self.farthest = min(self.shortest, length(step)), max(self.farthest, length(x))
        return self._snapped(x + step, iterates)

    def _snapped(self, x: Floats, iterates: list[Floats]) -> Floats:
        """Floats crowd at 0 without end, so a slow approach to a root there is finished by trying 0 itself."""
        if len(iterates) < 8:
            return x
        vanishing = np.abs(x) < _NEAR * np.abs(iterates).max(axis=0)
        limit = np.where(vanishing, 0.0, x)
        if (
            vanishing.any()
            and within_rounding(self.function(limit), np.nan_to_num(self.derivative(limit)), limit).all()
        ):
            return limit
        return x


@dataclass
class _Descent:
    """A step against the gradient. Short steps prove nothing, so the limit is looked for by Newton's method."""

    gradient: Field
    hessian: Field
    rate: float
    search: list[Floats] = field(default_factory=list)
    longest: float = 0.0
    reach: Floats | float = 0.0
    next_search: int = 0

    def advance(self, iterates: list[Floats]) -> Floats | Ending:
        x = iterates[-1]
        step = -self.rate * self.gradient(x)
        if np.isnan(step).any():
            return Ending.LEFT_THE_DOMAIN
        self.longest, self.reach = max(self.longest, length(step)), np.maximum(self.reach, np.abs(x))
        halted = np.array_equal(x + step, x)
        if halted or (length(step) <= 1e-6 * max(length(x), self.longest) and len(iterates) >= self.next_search):
            self.search, self.next_search = self._search(x), 4 * len(iterates) + 200
        if self.search and self._has_arrived(x, iterates[0], halted):
            return Ending.CONVERGED
        return x + step if step.any() else Ending.ZERO_DERIVATIVE

    def _has_arrived(self, x: Floats, start: Floats, halted: bool) -> bool:
        """Whether nine digits of the limit are right, and of the way to it too, as far as rounding allows."""
        limit = self.search[-1]
        size, way = length(limit), length(start - limit)
        # A large coordinate must not vouch for a small one that has hardly set out.
        if (np.abs(x - limit) > 1e-6 * self.reach + 8 * EPSILON * size).any():
            return False
        if size < _NEAR * self.longest:  # A limit at 0 has no digits.
            size = max(size, min(way, 1.0))
        return length(x - limit) <= _NEAR * (size if halted else min(size, max(way, 1e-4 * size)))

    def _search(self, x: Floats) -> list[Floats]:
        """Newton's iterates from x to a stationary point, or none."""
        run = _Run(self.gradient, x, "stationary point")
        ending = run.follow(_Newton(self.gradient, self.hessian, None).advance, 100)
        return run.iterates if ending is Ending.CONVERGED else []


class _Run:
    """The iterates so far, and the endings that do not depend on how a step is chosen."""

    def __init__(self, function: Field, start: Floats, goal: str) -> None:
        self.function, self.goal, self.scalar = function, goal, start.ndim == 0
        self.iterates = [start.ravel()]
        self.values = [function(start.ravel())]
        self.outside: Floats | None = None
        self.period = 0
        if not np.isfinite(self.values[0]).all():
            raise DataError(f"the function has no finite value at the start, {written(self._point(start.ravel()))}")

    def follow(self, advance: Callable[[list[Floats]], Floats | Ending], max_steps: int) -> Ending:
        with np.errstate(all="ignore"):
            ending = self._follow(advance, max_steps)
        # An escape often ends in an overflow or in a derivative that rounds to 0, which is only its symptom.
        return Ending.DIVERGED if ending is not Ending.CONVERGED and self._is_escaping(ending) else ending

    def _follow(self, advance: Callable[[list[Floats]], Floats | Ending], max_steps: int) -> Ending:
        seen = {self.iterates[0].tobytes(): 0}
        while not isinstance(x := advance(self.iterates), Ending):
            k = len(self.iterates)
            if self.period:
                return Ending.CYCLING
            if k > max_steps:
                return Ending.OUT_OF_STEPS
            if not np.isfinite(x).all():
                return Ending.DIVERGED
            value = self.function(x)
            if not np.isfinite(value).all():
                self.outside = x
                overflowed = np.isinf(value).any() and length(x) > 100 * max(1.0, length(self.iterates[0]))
                return Ending.DIVERGED if overflowed else Ending.LEFT_THE_DOMAIN
            self.period = k - seen.setdefault(x.tobytes(), k)
            if k > 1 and length(x - self.iterates[-2]) < 1e-13 * length(x - self.iterates[-1]):
                self.period = 2
            self.iterates.append(x)
            self.values.append(value)
        return x

    def _is_escaping(self, ending: Ending) -> bool:
        sizes = [length(x) for x in self.iterates[-4:]]
        far = sizes[-1] > 1e6 * max(1.0, length(self.iterates[0]))
        steps = [length(b - a) for a, b in pairwise(self.iterates[-4:])]
        if not (far and len(steps) == 3 and 0 < steps[0] < steps[1] < steps[2] and sizes[-1] == max(sizes)):
            return False
        # Steps that grow ever more slowly may be on their way to a distant root.
        return ending is not Ending.OUT_OF_STEPS or steps[2] / steps[1] > 0.99 * steps[1] / steps[0]

    def trace(self, ending: Ending, classify: Callable[[], Stationary] | None = None) -> Trace:
        with np.errstate(all="ignore"):
            kind = classify() if classify and ending is Ending.CONVERGED else None
        values = tuple(self._point(value) if value.ndim else float(value) for value in self.values)
        return Trace(tuple(map(self._point, self.iterates)), values, ending, self._reason(ending, kind), kind)

    def _point(self, x: Floats) -> Point:
        return float(x[0]) if self.scalar else tuple(x.tolist())

    def _reason(self, ending: Ending, kind: Stationary | None) -> str:
        at, count = written(self._point(self.iterates[-1])), len(self.iterates) - 1
        steps = f"{count} step{'' if count == 1 else 's'}"
        if ending is Ending.CONVERGED:
            found = {None: "a root", Stationary.UNDETERMINED: "a stationary point of undetermined kind"}
            return f"Converged in {steps} to {at}, {found.get(kind, f'a {kind}')}."
        if ending is Ending.LEFT_THE_DOMAIN and self.outside is not None:
            why = f"the next step leads to {written(self._point(self.outside))}, where the function has no finite value"
        elif ending is Ending.CYCLING and self.period == 1:
            why = f"the steps are too small to move from {at}"
        elif ending is Ending.ZERO_DERIVATIVE and self.goal == "root" and not self.values[-1].any():
            why = f"the function is flat at {at}, where its value cannot be told from one too small for float64"
        else:
            singular = self.goal == "root" and not self.scalar
            why = {
                Ending.ZERO_DERIVATIVE: f"the {'Jacobian is singular' if singular else 'derivative is zero'} at {at}",
                Ending.SINGULAR_HESSIAN: f"the Hessian is singular at {at}",
                Ending.DIVERGED: f"the iterates diverged, reaching {at} in {steps}",
                Ending.CYCLING: f"the iterates repeat every {self.period} steps",
                Ending.OUT_OF_STEPS: f"the limit of {steps} was reached at {at}",
                Ending.LEFT_THE_DOMAIN: f"the derivative has no finite value at {at}",
            }[ending]
        return f"No {self.goal} found: {why}."


def _start(start: object, max_steps: int) -> Floats:
    if max_steps < 0:
        raise DataError(f"the number of steps cannot be {max_steps}")
    return as_array(start, "the start")


def _minimisation(
    function: Function, gradient: Function, hessian: Function | None, start: Floats
) -> tuple[_Run, Field, Field]:
    run = _Run(flattened(function, "the function", start, ()), start, "minimum")
    slope = flattened(gradient, "the gradient", start, (start.size,))
    if hessian is not None:
        return run, slope, flattened(hessian, "the Hessian", start, (start.size, start.size))

    def curvature(x: Floats) -> Floats:
        return differentiate(slope, x)[0]

    return run, slope, curvature


def _last_step(iterates: list[Floats]) -> Floats:
    return iterates[-1] - iterates[max(len(iterates) - 2, 0)]
