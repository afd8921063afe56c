"""Turns a table's columns into a model, with exact powers, and says what the fit is. `numeric` does the solving."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add, mul
from pathlib import Path
from typing import TypeVar

import numpy as np

from derive.errors import InputError, TooLarge
from derive.fitting.columns import PROGRESS_EVERY, Columns, read_columns
from derive.fitting.conversions import refuse_conversions
from derive.fitting.decimals import exactly, plain_numbers, rounding
from derive.fitting.sheets import open_sheets
from derive.fitting.summaries import refuse_unlabelled
from numeric import DataError, ExactFit
from numeric.arrays import Floats
from numeric.comparison import Comparison, numpy_methods
from numeric.display import Displayed, Table
from numeric.exact import require_points, solve_gram
from numeric.gram import Gram, gram_of_integers

MAX_DEGREE = 30
MAX_SLOPES = 500

_BATCH = PROGRESS_EVERY // 5
_Item = TypeVar("_Item")


@dataclass(frozen=True, repr=False, eq=False)
class TableFit(Displayed):
    """The exact fit of a table, beside NumPy's. `numbers` holds the x columns and then y, as plain decimal text."""

    columns: Columns
    numbers: list[list[str]]
    degree: int
    intercept: bool
    comparison: Comparison

    @property
    def exact(self) -> ExactFit:
        return self.comparison.exact

    def data(self) -> dict[str, object]:
        """The result for JSON. What is undefined is None."""
        exact, names = self.exact, self._intercept_first(self.exact.names)

        def named(values: Sequence[float] | None) -> dict[str, float] | None:
            return None if values is None else dict(zip(names, self._intercept_first(values), strict=True))

        condition = self.comparison.condition_number
        return {
            "y": self.columns.names[-1],
            "rows": exact.points,
            "header_row": self.columns.header_row,
            "empty_rows": self.columns.empty_rows,
            "coefficients": named(exact.floats()),
            "standard_errors": named(exact.standard_errors) or dict.fromkeys(names),
            "r_squared": exact.rounded_r_squared,
            "residual_deviation": exact.residual_deviation,
            "condition_number": condition if np.isfinite(condition) else None,
            "crosscheck": {
                method.name: {"coefficients": named(method.coefficients), "correct_digits": round(method.digits, 1)}
                for method in self.comparison.methods
            },
        }

    def table(self) -> Table:
        exact = self.exact
        errors = exact.standard_errors or [None] * len(exact.names)
        rows = [
            [name, f"{value:.15g}", "undefined" if error is None else f"{error:.15g}"]
            for name, value, error in zip(exact.names, exact.floats(), errors, strict=True)
        ]
        if exact.rounded_r_squared is None:
            quality = f"R² is undefined: all values of {self.columns.names[-1]} are equal."
        else:
            quality = f"R² = {exact.rounded_r_squared:.15g}" + ("" if self.intercept else " (measured from 0)")
        if exact.residual_deviation is None:
            noise = "Standard errors are undefined: there are only as many rows as coefficients."
        else:
            noise = f"Residual standard deviation = {exact.residual_deviation:.15g}"
        return Table([["", "coefficient", "standard error"], *self._intercept_first(rows)], [quality, noise])

    def text(self) -> str:
        """All that `derive fit` prints."""
        columns, check = self.columns, self.comparison.table()
        opening = f"{columns.names[-1]}, fitted to {self.exact.points:,} rows"
        if columns.header_row > 1:
            opening += f" under the header in row {columns.header_row}"
        if columns.empty_rows:
            opening += f" ({columns.empty_rows:,} more {'is' if columns.empty_rows == 1 else 'are'} empty)"
        header, *coefficients, digits = check.rows
        check = Table([header, *self._intercept_first(coefficients), digits], check.sentences)
        return "\n\n".join([opening, self.table().text(), "Cross-check against NumPy in float64", check.text()])

    def _intercept_first(self, items: Sequence[_Item]) -> list[_Item]:
        return [items[-1], *items[:-1]] if self.intercept else list(items)


def fit_file(
    path: Path,
    y: str,
    x: Sequence[str] = (),
    *,
    degree: int = 1,
    intercept: bool = True,
    encoding: str = "utf-8",
    decimal: str | None = None,
    sheet: str | None = None,
    progress: Callable[[str], None] = lambda message: None,
) -> TableFit:
    """Fit the column `y` to the powers 1…`degree` of each column in `x`, or of every other column."""
    if not 1 <= degree <= MAX_DEGREE:
        raise InputError(f"the degree must be from 1 to {MAX_DEGREE}, not {degree}")
    try:
        columns = read_columns(open_sheets(path, encoding, sheet), y, x, progress)
        names = _coefficient_names(columns.names[:-1], degree, intercept)
        numbers = plain_numbers(columns, decimal)
        require_points(len(columns.rows), len(names) + intercept)
        floats = rounded(numbers)
        refuse_unlabelled(floats, columns.rows)
        relative, last_digits = zip(*map(rounding, numbers[:-1]), strict=True)
        # A lone column has no other that it could have been computed from, so its digits are taken at their word.
        errors = [error if power == 0 and len(relative) > 1 else 0.0 for error in relative for power in range(degree)]
        gram = reduce(add, _grams(numbers, degree, intercept, progress))
        exact = solve_gram(gram, len(columns.rows), names, errors, intercept)
        refuse_conversions(gram, columns.names[:-1], last_digits, exact.points, intercept)
        comparison = Comparison(exact, numpy_methods(*_design(floats, degree, intercept), exact))
    except (InputError, DataError) as error:
        raise type(error)(f"{path}: {error}") from None
    return TableFit(columns, numbers, degree, intercept, comparison)


def _coefficient_names(columns: Sequence[str], degree: int, intercept: bool) -> list[str]:
    names = [name if power == 1 else f"{name}^{power}" for name in columns for power in range(1, degree + 1)]
    # Powers make the numbers longer, and the columns more nearly dependent.
    if len(names) > (limit := int(MAX_SLOPES / degree**0.5)):
        raise TooLarge(f"the model has {len(names)} slopes; at degree {degree} the limit is {limit}")
    for name in names:
        if names.count(name) + (intercept and name == "intercept") > 1:
            raise InputError(f"two coefficients would be named {name!r}; rename that column, or leave it out with --x")
    return names


def _grams(numbers: list[list[str]], degree: int, intercept: bool, progress: Callable[[str], None]) -> Iterator[Gram]:
    points = len(numbers[0])
    for at in range(0, points, _BATCH):
        *xs, y = (exactly(column[at : at + _BATCH]) for column in numbers)
        columns = []
        for x in xs:
            columns.append(x.numerators)
            for _ in range(1, degree):
                columns.append(list(map(mul, columns[-1], x.numerators)))
        denominators = [x.denominator**power for x in xs for power in range(1, degree + 1)]
        ones = [[1] * len(y.numerators)] * intercept
        yield gram_of_integers([*columns, *ones, y.numerators], [*denominators, *[1] * intercept, y.denominator])
        if (at + _BATCH) % PROGRESS_EVERY == 0 and at + _BATCH <= points:
            progress(f"summed {at + _BATCH:,} of {points:,} rows")


def rounded(numbers: list[list[str]]) -> list[Floats]:
    return [np.fromiter(map(float, column), np.float64) for column in numbers]


def _design(columns: list[Floats], degree: int, intercept: bool) -> tuple[Floats, Floats]:
    """The design matrix and y, as a user of NumPy would form them."""
    *xs, y = columns
    with np.errstate(all="ignore"):
        powers = [x**power for x in xs for power in range(1, degree + 1)]
    return np.column_stack([*powers, *[np.ones(len(y))] * intercept]), y
