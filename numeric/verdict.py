"""Decides whether a fitting function is right, on probes where rounding is no excuse.

How many digits it keeps on the caller's own data is a separate matter, which `comparison` measures.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from inspect import signature
from typing import Any, Literal

import numpy as np

from numeric.arrays import DataError, Floats
from numeric.comparison import Comparison, Method, measure, numpy_methods
from numeric.exact import ExactFit, solve_problem
from numeric.problem import Problem

MAX_COLUMNS = 500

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
    call is `fit(x=, y=, weights=)`. A function with other names gets the same arrays in that order. `ridge` is the
    penalty on the slopes that `fit` should apply; it is not passed.

    >>> x, y = [1, 2, 3, 4, 5], [1, 3, 4, 6, 5]
    >>> crosscheck(lambda x, y: np.polyfit(x, y, 1), x, y).ok
    True
    >>> crosscheck(lambda x, y: (x @ y / (x @ x), 0), x, y).diagnosis
    'the formula is wrong'
    """
    problem = Problem.of(x, y, intercept=intercept, weights=weights, ridge=ridge)
    if len(problem.names) > MAX_COLUMNS:
        raise DataError(f"x has {len(problem.names)} columns; the limit of a cross-check is {MAX_COLUMNS}")
    exact, call, is_vector = solve_problem(problem), _caller(fit, weights is not None), np.ndim(problem.given[0]) == 1

    def run(on: Problem, referee: ExactFit, x: np.ndarray, y: np.ndarray) -> Method:
        # Copies, so that a function that writes to its arguments harms neither the caller nor the other methods.
        arguments = [each.copy() for each in (x[:, 0] if is_vector else x, y, on.weights) if each is not None]
        return measure("formula", lambda: call(*arguments), referee)

    formula, references = run(problem, exact, problem.x, problem.y), numpy_methods(*_design(problem), exact)
    for probe in _probes(problem):
        referee = solve_problem(probe)
        if mistake := _mistake_on_probe(run(probe, referee, probe.x, probe.y), referee, probe):
            break
    else:
        mistake = _mistake_on_data(formula, references, exact)
    own = [_in_own_type(given, floats) for given, floats in zip(problem.given, (problem.x, problem.y), strict=True)]
    if not mistake and (types := sorted({str(each.dtype) for each in own} - {"float64"})):
        # Integers overflow and float32 rounds, and the caller will meet both. Some functions only take floats.
        with suppress(TypeError):
            if not (native := run(problem, exact, *own)).agrees and native.digits < formula.digits - 1:
                kept = f"it kept {native.digits:.1f} as {' and '.join(types)}, and {formula.digits:.1f} as float64"
                formula = replace(native, failure=kept)
    return CrossCheck(exact, (formula, *references), mistake)


def _caller(fit: Callable[..., Any], weighted: bool) -> Callable[..., Any]:
    """`fit` as a function of positions: it gets its arguments by name if it has these names, and otherwise in order."""
    names = ["x", "y", *["weights"] * weighted]
    try:
        signature(fit).bind(**dict.fromkeys(names))
    except (TypeError, ValueError):
        return fit
    return lambda *arguments: fit(**dict(zip(names, arguments, strict=True)))


def _in_own_type(given: Any, floats: Floats) -> np.ndarray:
    """A list has no type of its own: Python's integers do not overflow."""
    array = np.asarray(given) if hasattr(given, "shape") else floats
    return array.reshape(floats.shape) if array.dtype.kind in "iuf" else floats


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
    """Noisy data that is off-centre and of both signs, at several sizes and scales.

    A small x exposes a constant added to a denominator; a small or large y, rounding and clipping; and the caller's own
    size, a fault that needs many points. The last has what tidy data lacks: ties, zeros, a repeated row and an outlier.
    """
    random = np.random.RandomState(0)
    points, columns = like.x.shape
    few = 2 * columns + 3

    def draw(size: int, sign: int) -> tuple[Floats, Floats]:
        x = random.uniform(-2, 2, (size, columns)) + sign * random.uniform(0.5, 1, columns) / columns**0.5
        return x, sign * (x @ random.uniform(1, 2, columns) + 3) + random.uniform(-1, 1, size)

    def probe(x: Floats, y: Floats) -> Problem:
        weights = None if like.weights is None else random.uniform(0.5, 2, len(y))
        return Problem.of(x, y, intercept=like.intercept, weights=weights, ridge=like.ridge)

    for size, x_scale, y_scale, sign in ((few, 1, 1, 1), (few + 11, 1 / 64, 2**20, -1), (few + 40, 32, 2**-20, -1)):
        x, y = draw(size, sign)
        yield probe(x * x_scale, y * y_scale)
    yield probe(*draw(max(points, few), 1))
    x, y = map(np.rint, draw(few + 40, 1))
    x[0], y[1], x[2], y[2], y[4] = 0, 0, x[3], y[3], 20 * np.abs(y).max()
    yield probe(x, y)


def _mistake_on_probe(formula: Method, referee: ExactFit, probe: Problem) -> str:
    where = f"on {len(probe.y)} well-conditioned points"
    if formula.coefficients is None:
        return f"{where} {formula.failure}"
    got, right, slopes = np.array(formula.coefficients), np.array(referee.floats()), probe.x.shape[1]
    # A coefficient that is small by chance is held to the size of its fellows.
    sizes = np.array([np.abs(right[:slopes]).max()] * slopes + [np.abs(probe.y).mean()] * probe.intercept)
    errors = np.abs(got - right) / sizes
    if errors.max() <= _PROBE_TOLERANCE:
        return ""
    if probe.intercept and (np.abs(np.roll(got, -1) - right) <= _PROBE_TOLERANCE * sizes).all():
        return "it gives the intercept first, where the slopes must come first"
    j = int((errors > _PROBE_TOLERANCE).argmax())
    what = "intercept" if j == slopes else "slope" if slopes == 1 else f"slope of {referee.names[j]}"
    near = "; float32, rounding or an iteration that stops early would be this near" if errors.max() < 1e-5 else ""
    return f"{where} it gives {got[j]:.13g} for the {what}, which is {right[j]:.13g}{near}"


def _mistake_on_data(formula: Method, references: tuple[Method, ...], exact: ExactFit) -> str:
    """A function can pass the probes and still treat this data wrongly, by clipping its values for instance."""
    if formula.agrees or not all(method.agrees for method in references):
        return ""
    excuse = _PROBE_TOLERANCE * exact.condition_number * exact.condition_number
    if formula.coefficients is None:
        # With a larger excuse a determinant may round to 0, and with a scale far from 1 a square may overflow.
        tame = excuse < 1e-3 and all(1e-50 < scale < 1e50 for scale in exact.scales)
        return f"on this well-conditioned data {formula.failure}" if tame else ""
    error = max(abs(got - right) for got, right in zip(formula.coefficients, exact.floats(), strict=True))
    if error <= excuse * max(*exact.scales, *map(abs, exact.floats())):
        return ""
    return f"on this data it keeps {formula.digits:.1f} digits, far fewer than rounding can explain"
