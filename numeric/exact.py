"""The referee: solves the normal equations in rational arithmetic, and decides when they have no unique solution."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from random import Random

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from numeric.arrays import DataError
from numeric.problem import Problem


@dataclass(frozen=True)
class ExactFit:
    """A least-squares fit with no rounding. Everything is in the order slopes, then intercept.

    `r_squared` is None when y is constant. Without an intercept it is measured from 0, not from the mean.
    """

    coefficients: tuple[Fraction, ...]
    names: tuple[str, ...]
    points: int
    squared_error: Fraction
    r_squared: Fraction | None
    _normal: fmpq_mat = field(repr=False, compare=False)
    _y_squares: fmpq = field(repr=False, compare=False)
    _penalised: bool = field(repr=False, compare=False)

    def floats(self) -> tuple[float, ...]:
        """The coefficients, correctly rounded."""
        try:
            return tuple(map(float, self.coefficients))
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
        return tuple(_root(self._variance * self._inverse[j][j]) for j in range(len(self.names)))

    @property
    def condition_number(self) -> float:
        """The design matrix's largest singular value over its smallest, right even where an SVD cannot see it."""
        return _root(_largest_eigenvalue(self._normal.tolist()) * _largest_eigenvalue(self._inverse))

    @property
    def scales(self) -> tuple[float, ...]:
        """For each coefficient, the size at which its column alone would be as large as y."""
        return tuple(_root(self._y_squares / self._normal[j, j]) for j in range(len(self.names)))

    @property
    def _variance(self) -> fmpq | None:
        spare = self.points - len(self.names)
        return None if spare <= 0 or self._penalised else _to_fmpq(self.squared_error) / spare

    @cached_property
    def _inverse(self) -> list[list[fmpq]]:
        """The inverse of the normal matrix to 70 bits, which intervals reach far sooner than fractions do."""
        size, bits = len(self.names), 128
        while True:
            bits *= 2
            with ctx.workprec(bits):
                try:
                    inverse = arb_mat(self._normal).inv()
                except ZeroDivisionError:
                    continue
            if all(inverse[j, j].rel_accuracy_bits() >= 70 for j in range(size)):
                return [[_midpoint(inverse[i, j]) for j in range(size)] for i in range(size)]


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
    return solve_gram(problem.gram(), points, problem.names, problem.rounding(), problem.intercept, problem.ridge)


def require_points(points: int, coefficients: int) -> None:
    if points < coefficients:
        raise DataError(f"{coefficients} coefficients need at least {coefficients} points; the data has {points}")


def solve_gram(
    gram: fmpq_mat,
    points: int,
    names: Sequence[str],
    rounding: Sequence[float],
    intercept: bool,
    ridge: Fraction = Fraction(0),
) -> ExactFit:
    """The fit from the sums of products of [x, 1, y]. `rounding` is the relative error in each column of x."""
    size, slopes = gram.nrows() - 1, len(names)
    normal = fmpq_mat([row[:size] for row in gram.tolist()[:size]])
    for j in range(slopes):
        normal[j, j] += _to_fmpq(ridge)
    noise = [_rough_root(gram[j, j]) * _to_fmpq(Fraction(0 if ridge else rounding[j])) for j in range(slopes)]
    noise += [fmpq(0)] * intercept
    # A second right-hand side is one step of inverse iteration: its solution is dominated by the combination of
    # columns that is smallest beside their rounding errors.
    random = Random(0)
    probe = [error * random.randrange(2**20, 2**21) * random.choice((-1, 1)) for error in noise]
    try:
        solution = normal.solve(fmpq_mat([[gram[j, size], probe[j]] for j in range(size)]))
    except ZeroDivisionError:
        raise _dependence(_exactly_dependent(normal), names, normal, "") from None
    w, weakest = solution.transpose().tolist()
    errors = [abs(share) * error for share, error in zip(weakest, noise, strict=True)]
    if any(errors) and _dot(weakest, probe) <= sum(errors) ** 2:
        involved = _involved(weakest, errors, normal, intercept)
        raise _dependence(involved, names, normal, " to within rounding")

    y_squares = gram[size, size]
    squared_error = y_squares - _dot(w, gram.tolist()[size][:size])
    if ridge:
        squared_error -= _to_fmpq(ridge) * _dot(w[:slopes], w[:slopes])
    total = y_squares - (gram[slopes, size] ** 2 / gram[slopes, slopes] if intercept else 0)
    return ExactFit(
        coefficients=tuple(map(_to_fraction, w)),
        names=(*names, *["intercept"] * intercept),
        points=points,
        squared_error=_to_fraction(squared_error),
        r_squared=_to_fraction(1 - squared_error / total) if total else None,
        _normal=normal,
        _y_squares=y_squares,
        _penalised=bool(ridge),
    )


def _exactly_dependent(normal: fmpq_mat) -> list[int]:
    """The columns of one dependent set from which none can be left out."""
    basis, _ = normal.numer_denom()[0].nullspace()
    return [j for j in range(normal.nrows()) if basis[j, 0]]


def _involved(combination: Sequence[fmpq], errors: Sequence[fmpq], normal: fmpq_mat, intercept: bool) -> list[int]:
    """The columns whose part in a vanishing combination stands well clear of the rounding errors."""
    last, floor = normal.nrows() - 1, (100 * sum(errors)) ** 2
    involved = []
    for j, share in enumerate(combination):
        # A column's offset only trades with the intercept, so it is its spread that counts.
        offset = normal[j, last] ** 2 / normal[last, last] if intercept and j != last else 0
        if share**2 * (normal[j, j] - offset) > floor:
            involved.append(j)
    return sorted({*involved, errors.index(max(errors))})


def _dependence(involved: Sequence[int], names: Sequence[str], normal: fmpq_mat, how: str) -> DataError:
    columns = [names[j] for j in involved if j < len(names)]
    if len(columns) == 1:
        same = "equal" if normal.nrows() > len(names) else "zero"
        subject = "x" if columns == ["x"] else f"values of {columns[0]}"
        return DataError(f"all {subject} are {same}{how}, so the slope is not determined")
    *others, last = columns + ["the intercept"] * (len(involved) - len(columns))
    return DataError(
        f"the columns {', '.join(others)} and {last} are linearly dependent{how}, "
        "so their coefficients are not determined; leave one of them out"
    )


def _largest_eigenvalue(matrix: Sequence[Sequence[fmpq]]) -> fmpq:
    top = max(row[j] for j, row in enumerate(matrix))
    scaled = [[float(_to_fraction(entry / top)) for entry in row] for row in matrix]
    return top * _to_fmpq(Fraction(np.linalg.eigvalsh(scaled)[-1]))


def _dot(left: Sequence[fmpq], right: Sequence[fmpq]) -> fmpq:
    return sum((a * b for a, b in zip(left, right, strict=True)), fmpq(0))


def _root(value: fmpq) -> float:
    """The square root, also of a number that is outside float64's range."""
    with ctx.workprec(80):
        return float(arb(value).sqrt())


def _rough_root(value: fmpq) -> fmpq:
    with ctx.workprec(16):
        return _midpoint(arb(value).sqrt())


def _midpoint(interval: arb) -> fmpq:
    mantissa, exponent = interval.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def _to_fmpq(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _to_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))
