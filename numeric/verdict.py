"""Decides whether a fitting function is right, on probes where rounding is no excuse.

How many digits it keeps on the caller's own data is a separate matter, which `comparison` measures.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np

from numeric.arrays import DataError, Floats
from numeric.comparison import Comparison, Method, measure, numpy_methods
from numeric.exact import ExactFit, solve_problem
from numeric.problem import Problem

_PROBE_TOLERANCE = 1e-11


@dataclass(frozen=True, repr=False)
class CrossCheck(Comparison):
    """The outcome of `crosscheck`.

    `methods` holds the formula, the normal equations and lstsq; `exact.coefficients` are fractions; and `mistake` is
    the evidence that the formula is wrong, or empty.
    """

    mistake: str

    @property
    def ok(self) -> bool:
        """Whether the formula is right. It may still have lost digits on this data: see `diagnosis`."""
        return not self.mistake

    def __bool__(self) -> bool:
        return self.ok

    @property
    def formula(self) -> Method:
        """What the function under test gave on the caller's data."""
        return self.methods[0]

    @property
    def diagnosis(self) -> Literal["agrees", "lost digits on this data", "the formula is wrong"]:
        """What became of the function under test."""
        if self.mistake:
            return "the formula is wrong"
        return "agrees" if self.formula.agrees else "lost digits on this data"

    @property
    def lost_digits(self) -> tuple[str, ...]:
        return tuple(name for name in super().lost_digits if self.ok or name != self.formula.name)

    def findings(self) -> list[str]:
        if self.mistake:
            return [f"The formula is wrong: {self.mistake}.", *super().findings()[: 1 + len(self.lost_digits)]]
        return ["The formula is right on well-conditioned probes.", *super().findings()]


def crosscheck(
    fit: Callable[..., Any],
    x: object,
    y: object,
    *,
    intercept: bool = True,
    weights: object = None,
    ridge: float | Fraction = 0,
) -> CrossCheck:
    """Hold a fitting function against NumPy's normal equations and lstsq, with an exact solve as the referee.

    `fit(x=, y=)` gives the slopes, then the intercept, as numbers or arrays. x is a vector, or a matrix with a row for
    each point. It is also called on other data with as many columns, so it must use its arguments. With `weights` the
    call is `fit(x=, y=, weights=)`. `ridge` is the penalty on the slopes that `fit` should apply; it is not passed.

    >>> x, y = [1, 2, 3, 4, 5], [1, 3, 4, 6, 5]
    >>> crosscheck(lambda x, y: np.polyfit(x, y, 1), x, y).ok
    True
    >>> crosscheck(lambda x, y: (x @ y / (x @ x), 0), x, y).diagnosis
    'the formula is wrong'
    """
    problem = Problem.of(x, y, intercept=intercept, weights=weights, ridge=ridge)
    exact = solve_problem(problem)
    as_vector = np.ndim(problem.given[0]) == 1

    def run(on: Problem, referee: ExactFit) -> Method:
        # Copies, so that a function that writes to its arguments harms neither the caller nor the other methods.
        arguments = {"x": (on.x[:, 0] if as_vector else on.x).copy(), "y": on.y.copy()}
        if on.weights is not None:
            arguments["weights"] = on.weights.copy()
        return measure("formula", lambda: _flatten(fit(**arguments), referee), referee)

    methods = (run(problem, exact), *numpy_methods(*_design(problem), exact))
    for probe in _probes(problem):
        referee = solve_problem(probe)
        if mistake := _mistake_on_probe(run(probe, referee), referee, probe):
            return CrossCheck(exact, methods, mistake)
    return CrossCheck(exact, methods, _mistake_on_data(methods, exact))


def _flatten(result: Any, referee: ExactFit) -> Floats:
    parts = result if isinstance(result, tuple | list) else [result]
    flat = np.concatenate([np.ravel(np.asarray(part, dtype=np.float64)) for part in parts])
    if len(flat) != len(referee.names):
        raise DataError(f"expected a value for each of {', '.join(referee.names)}, and got {len(flat)}")
    return flat


def _design(problem: Problem) -> tuple[Floats, Floats]:
    """The ordinary least-squares problem that has the same solution."""
    design, y = np.hstack([problem.x, np.ones((len(problem.x), int(problem.intercept)))]), problem.y
    if problem.weights is not None:
        design, y = design * np.sqrt(problem.weights)[:, None], y * np.sqrt(problem.weights)
    if problem.ridge:
        slopes = problem.x.shape[1]
        design = np.vstack([design, float(problem.ridge) ** 0.5 * np.eye(slopes, design.shape[1])])
        y = np.concatenate([y, np.zeros(slopes)])
    return design, y


def _probes(like: Problem) -> Iterator[Problem]:
    """Noisy data with nothing special about it: off-centre, of both signs, at several sizes and scales.

    The small scale exposes a constant added to a denominator; the caller's own size, a fault that needs many points.
    """
    random = np.random.RandomState(0)
    points, columns = like.x.shape
    few = 2 * columns + 3
    for size, scale, sign in ((few, 1, 1), (few + 11, 1 / 64, -1), (few + 40, 32, -1), (max(points, few), 1, 1)):
        x = random.uniform(-2, 2, (size, columns)) + sign * random.uniform(0.5, 1, columns) / columns**0.5
        y = sign * (x @ random.uniform(1, 2, columns) + 3) + random.uniform(-1, 1, size)
        weights = None if like.weights is None else random.uniform(0.5, 2, size)
        yield Problem.of(x * scale, y, intercept=like.intercept, weights=weights, ridge=like.ridge)


def _mistake_on_probe(formula: Method, referee: ExactFit, probe: Problem) -> str:
    where = f"on {len(probe.y)} well-conditioned points"
    if formula.coefficients is None:
        return f"{where} {formula.failure}"
    expected, slopes = referee.floats(), probe.x.shape[1]
    # A coefficient that is small by chance is held to the size of its fellows.
    sizes = [max(map(abs, expected[:slopes]))] * slopes + [float(np.abs(probe.y).mean())] * probe.intercept
    for name, got, right, size in zip(referee.names, formula.coefficients, expected, sizes, strict=True):
        if abs(got - right) > _PROBE_TOLERANCE * size:
            what = name if name == "intercept" else "slope" if slopes == 1 else f"slope of {name}"
            return f"{where} it gives {got:.13g} for the {what}, which is {right:.13g}"
    return ""


def _mistake_on_data(methods: tuple[Method, ...], exact: ExactFit) -> str:
    """A function can pass the probes and still treat this data wrongly, by clipping its outliers for instance."""
    formula, *others = methods
    if formula.agrees or formula.coefficients is None or not all(method.agrees for method in others):
        return ""
    error = max(abs(got - right) for got, right in zip(formula.coefficients, exact.floats(), strict=True))
    condition = exact.condition_number
    if error <= _PROBE_TOLERANCE * condition * condition * max(*exact.scales, *map(abs, exact.floats())):
        return ""
    return f"on this data it keeps {formula.digits:.1f} digits, far fewer than rounding can explain"
