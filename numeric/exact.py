"""The referee: the fit that exact sums of products determine, or the columns that leave it undetermined."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import ceil, isqrt
from random import Random

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from numeric.arrays import DataError
from numeric.gram import Gram
from numeric.integers import Integers, Singular, Solution, System, as_integers
from numeric.problem import Problem

MAX_COLUMNS = 2000

# An error of 2⁻¹¹⁴⁰ is 66 bits below the least float64, so even a coefficient of exactly 0 is rounded rightly.
_UNSEEN_BITS = 1140
_NOISE_BITS = 128
_NAMED = 20


class ExactFit:
    """A least-squares fit with no rounding. Everything is in the order slopes, then intercept.

    The fractions of a wide table are thousands of digits long, so they are found only when asked for. The floats do not
    wait for them: they come from `close`, which differs from `coefficients` by less than any float64.
    """

    def __init__(self, gram: Gram, points: int, names: Sequence[str], intercept: bool, ridge: Fraction) -> None:
        self.names, self.points = (*names, *["intercept"] * intercept), points
        self._gram, self._intercept, self._ridge = gram, intercept, ridge
        self._system = System(gram.sums[:-1, :-1])
        *units, unit = gram.units
        self._ratios = [unit / each for each in units]
        largest = max([Fraction(1), unit, *self._ratios]) * isqrt(gram.sums.diagonal().max())
        self._solution = self._system.nearly(gram.sums[-1, :-1], _UNSEEN_BITS + ceil(largest).bit_length())
        self.close = self._coefficients(self._solution)

    @cached_property
    def coefficients(self) -> tuple[Fraction, ...]:
        return self._coefficients(self._exact_solution)

    @cached_property
    def squared_error(self) -> Fraction:
        return self._squared_error(self._exact_solution)

    @property
    def r_squared(self) -> Fraction | None:
        """None when y is constant. Without an intercept it is measured from 0, not from the mean."""
        return 1 - self.squared_error / self._total if self._total else None

    @property
    def rounded_r_squared(self) -> float | None:
        return float(1 - self._close_error / self._total) + 0.0 if self._total else None

    def floats(self) -> tuple[float, ...]:
        """The coefficients, correctly rounded."""
        try:
            return tuple(float(value) + 0.0 for value in self.close)  # Adding 0 turns −0 into 0.
        except OverflowError:
            raise DataError("a coefficient is too large for float64; rescale the data") from None

    @property
    def residual_deviation(self) -> float | None:
        """The estimate of the noise's standard deviation. None when no points are left over, or under a penalty."""
        return None if self._variance is None else _root(self._variance)

    @property
    def standard_errors(self) -> tuple[float, ...] | None:
        """None when no points are left over to estimate the noise, or under a penalty."""
        if self._variance is None:
            return None
        units = self._gram.units[:-1]
        return tuple(_root(self._variance / unit**2, self._inverse[j, j]) for j, unit in enumerate(units))

    @cached_property
    def condition_number(self) -> float:
        """The design matrix's largest singular value over its smallest, right even where an SVD cannot see it."""
        units = [_ball(unit) for unit in self._gram.units[:-1]]
        largest = _largest_eigenvalue(self._system.matrix.tolist(), units)
        return float((largest * _largest_eigenvalue(self._inverse.tolist(), [1 / unit for unit in units])).sqrt())

    @cached_property
    def scales(self) -> tuple[float, ...]:
        """For each coefficient, the size at which its column alone would be as large as y."""
        *squares, y_squares = self._gram.sums.diagonal()
        return tuple(_root(y_squares * ratio**2 / each) for each, ratio in zip(squares, self._ratios, strict=True))

    def __repr__(self) -> str:
        return f"ExactFit({dict(zip(self.names, self.floats(), strict=True))}, points={self.points})"

    @cached_property
    def _exact_solution(self) -> Solution:
        return self._system.exactly(self._gram.sums[-1, :-1])

    @cached_property
    def _inverse(self) -> arb_mat:
        return self._system.inverse()

    @cached_property
    def _close_error(self) -> Fraction:
        return self._squared_error(self._solution)

    @property
    def _variance(self) -> Fraction | None:
        spare = self.points - len(self.names)
        return None if spare <= 0 or self._ridge else self._close_error / spare

    @property
    def _total(self) -> Fraction:
        sums = self._gram.sums
        mean_part = Fraction(sums[-2, -1] ** 2, sums[-2, -2]) if self._intercept else 0
        return Fraction(sums[-1, -1] - mean_part) * self._gram.units[-1] ** 2

    def _coefficients(self, solution: Solution) -> tuple[Fraction, ...]:
        numerators, denominator = solution
        return tuple(Fraction(each, denominator) * ratio for each, ratio in zip(numerators, self._ratios, strict=True))

    def _squared_error(self, solution: Solution) -> Fraction:
        """The whole quadratic, in which an error in the solution counts only by its square."""
        (u, denominator), sums = solution, self._gram.sums
        loss = Fraction(u @ (self._system.times(u) - 2 * denominator * sums[-1, :-1]), denominator**2) + sums[-1, -1]
        slopes = self._coefficients(solution)[: len(u) - self._intercept] if self._ridge else ()
        return Fraction(loss * self._gram.units[-1] ** 2 - self._ridge * sum(w * w for w in slopes))


def exact_solve(
    x: object, y: object, *, intercept: bool = True, weights: object = None, ridge: float | Fraction = 0
) -> ExactFit:
    """Minimise Σ weightsᵢ (yᵢ − xᵢ·w − b)² + ridge ‖w‖² exactly. x is a vector, or a matrix with a row for each point.

    A float stands for its exact binary value; give `Fraction` or `Decimal` for exact decimals.

    >>> fit = exact_solve([1, 2, 3, 4, 5], [1, 3, 4, 6, 5])
    >>> fit.coefficients, fit.squared_error
    ((Fraction(11, 10), Fraction(1, 2)), Fraction(27, 10))
    """
    return solve_problem(Problem.of(x, y, intercept=intercept, weights=weights, ridge=ridge))


def solve_problem(problem: Problem) -> ExactFit:
    points = len(problem.y) if problem.weights is None else int(np.count_nonzero(problem.weights))
    if not problem.ridge:
        require_points(points, len(problem.names) + problem.intercept)
    if len(problem.names) > MAX_COLUMNS:
        raise DataError(f"this fit needs exact sums, whose limit is {MAX_COLUMNS} columns; x has {len(problem.names)}")
    return solve_gram(problem.gram(), points, problem.names, problem.rounding(), problem.intercept, problem.ridge)


def require_points(points: int, coefficients: int) -> None:
    if points < coefficients:
        raise DataError(f"{coefficients} coefficients need at least {coefficients} points; the data has {points}")


def solve_gram(
    gram: Gram,
    points: int,
    names: Sequence[str],
    rounding: Sequence[float],
    intercept: bool,
    ridge: Fraction = Fraction(0),
) -> ExactFit:
    """The fit from the sums of products of [x, 1, y]. `rounding` is the relative error in each column of x."""
    if ridge:
        penalty = np.diag(as_integers([ridge.numerator] * len(names) + [0] * (intercept + 1)))
        gram += Gram(penalty, [Fraction(1)] * len(penalty)).over(ridge.denominator)
    try:
        fit = ExactFit(gram, points, names, intercept, ridge)
    except Singular as singular:
        raise _dependence(singular.columns, names, intercept, "") from None
    if any(rounding) and not ridge and (involved := _dependent_within(rounding, fit._system, intercept)):
        raise _dependence(involved, names, intercept, " to within rounding")
    return fit


def _dependent_within(rounding: Sequence[float], system: System, intercept: bool) -> list[int]:
    """The columns of a combination that is no larger than their rounding errors, if there is one."""
    squares, random = system.matrix.diagonal(), Random(0)
    lengths = [isqrt(each << 2 * _NOISE_BITS) for each in squares]
    noise = as_integers([a * Fraction(b) for a, b in zip(lengths, [*rounding, *[0] * intercept], strict=True)])
    # One step of inverse iteration: the solution is dominated by the combination that is smallest beside its errors.
    probe = noise * [random.randrange(2**20, 2**21) * random.choice((-1, 1)) for _ in noise]
    weakest, denominator = system.nearly(probe, squares.max().bit_length())
    errors = np.abs(weakest) * noise
    if denominator * (weakest @ probe) << 2 * _NOISE_BITS > errors.sum() ** 2:
        return []
    # A column is named if its part stands well clear of the errors.
    parts = (weakest**2 * _spreads(system.matrix, intercept)) << 2 * _NOISE_BITS
    return sorted({*np.flatnonzero(parts > (100 * errors.sum()) ** 2).tolist(), int(errors.argmax())})


def _spreads(normal: Integers, intercept: bool) -> Integers:
    """Each column's sum of squares, less its offset, which only trades with the intercept."""
    spreads = normal.diagonal().copy()
    if intercept:
        spreads[:-1] -= normal[-1, :-1] ** 2 // normal[-1, -1]
    return spreads


def _dependence(involved: Sequence[int], names: Sequence[str], intercept: bool, how: str) -> DataError:
    columns = [names[j] for j in involved if j < len(names)]
    if len(columns) == 1:
        subject = "x" if columns == ["x"] else f"values of {columns[0]}"
        return DataError(f"all {subject} are {'equal' if intercept else 'zero'}{how}, so the slope is not determined")
    ones = ["the intercept"] * (len(involved) - len(columns))
    if len(columns) > _NAMED + 1:
        columns[_NAMED:] = [f"{len(columns) - _NAMED} more"]
    *others, last = columns + ones
    return DataError(
        f"the columns {', '.join(others)} and {last} are linearly dependent{how}, "
        "so their coefficients are not determined; leave one of them out"
    )


def _largest_eigenvalue(matrix: Sequence[Sequence[arb | int]], units: Sequence[arb]) -> arb:
    """That of the matrix with each row and column times its unit, which may be far outside float64's range."""
    top = max((matrix[j][j] * unit**2).mid() for j, unit in enumerate(units))
    factors = [unit / top.sqrt() for unit in units]
    lower = np.zeros((len(units), len(units)))
    for i, row in enumerate(matrix):
        lower[i, : i + 1] = [float(factors[i] * factors[j] * row[j]) for j in range(i + 1)]
    return top * arb(float(np.linalg.eigvalsh(lower)[-1]))


def _root(value: Fraction, factor: arb | int = 1) -> float:
    """The square root of the product, which may be outside float64's range."""
    with ctx.workprec(80):
        return float((_ball(value) * factor).sqrt())


def _ball(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))
