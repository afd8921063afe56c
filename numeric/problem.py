"""A least-squares problem as the caller gave it: checked, named, and with what is known of its rounding.

It decides which numbers are "the data given", and leaves the solving to others.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from numeric.arrays import DataError, Floats, as_array, as_data, as_matrix, as_vector, as_weights
from numeric.gram import Gram, gram_of_floats, gram_of_integers, over_one_denominator

# A column computed from others, such as Fahrenheit from Celsius, carries the errors of a few operations.
_ROUNDINGS = 4


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise Σ weightsᵢ (yᵢ − xᵢ·w − b)² + ridge ‖w‖². `given` is x and y before they became float64."""

    x: Floats
    y: Floats
    intercept: bool
    weights: Floats | None
    ridge: Fraction
    given: tuple[Any, Any]

    @classmethod
    def of(
        cls, x: object, y: object, *, intercept: bool = True, weights: object = None, ridge: float | Fraction = 0
    ) -> "Problem":
        data = as_data({"x": x, "y": y} | ({} if weights is None else {"weights": weights}))
        checked = None if weights is None else as_weights(data["weights"], "weights")
        penalty = as_array(ridge, "ridge")
        if penalty.ndim or penalty < 0:
            raise DataError("the ridge penalty must be one number, zero or more")
        matrix, vector = as_matrix(data["x"], "x"), as_vector(data["y"], "y")
        return cls(matrix, vector, intercept, checked, _fraction(ridge), (x, y))

    @property
    def names(self) -> Sequence[str]:
        """A data frame's own names for the columns of x, or else their positions."""
        if hasattr(self.given[0], "columns"):
            return [str(name) for name in self.given[0].columns]
        count = self.x.shape[1]
        return ["x"] if count == 1 else [f"x[:, {j}]" for j in range(count)]

    def precision(self) -> Floats:
        """For each column of x, the relative error that the type it came in may have left."""
        x = self.given[0]
        types = list(x.dtypes) if hasattr(x, "columns") and hasattr(x, "dtypes") else [getattr(x, "dtype", None)]
        return np.full(self.x.shape[1], [_precision(dtype) for dtype in types])

    def rounding(self) -> list[float]:
        """`precision`, but zero for columns that were never rounded: whole numbers, fractions and decimals."""
        exact = _unrounded(self.given[0], self.x)
        errors = []
        for j, (column, error) in enumerate(zip(self.x.T, self.precision().tolist(), strict=True)):
            # The first few values spare most columns a pass over the data.
            whole = all((part == np.trunc(part)).all() for part in (column[:16], column))
            whole = whole and np.abs(column).max() * error < _ROUNDINGS / 2
            rational = exact is not None and not any(isinstance(value, float) for value in exact[:, j])
            errors.append(0.0 if whole or rational else error)
        return errors

    def fits_float64(self) -> bool:
        """Whether `x` and `y` are the very numbers that were given."""
        return _unrounded(self.given[0], self.x) is None and _unrounded(self.given[1], self.y) is None

    def gram(self) -> Gram:
        """The exact weighted sums of products of the columns of [x, 1, y]. The 1 is there only with an intercept."""
        parts = [self.x, np.ones((len(self.x), int(self.intercept))), self.y[:, None]]
        if self.fits_float64():
            with suppress(FloatingPointError):
                return gram_of_floats(parts, self.weights)
        for at, given in ((0, self.given[0]), (2, self.given[1])):
            if (exact := _unrounded(given, parts[at])) is not None:
                parts[at] = exact
        scaled = [over_one_denominator(map(_fraction, column.tolist())) for part in parts for column in part.T]
        columns, denominators = zip(*scaled, strict=True)
        if self.weights is None:
            return gram_of_integers(columns, denominators)
        weights, denominator = over_one_denominator(self.weights.tolist())
        return gram_of_integers(columns, denominators, weights).over(denominator)


@cache
def _precision(dtype: Hashable) -> float:
    """The type is known by its name, since NumPy, pandas and Polars each have their own."""
    return _ROUNDINGS * {"float32": 2.0**-23, "float16": 2.0**-10}.get(str(dtype).lower(), 2.0**-52)


def _unrounded(given: Any, floats: Floats) -> np.ndarray | None:
    """The given numbers as Python objects, if float64 changed some: fractions, decimals, integers past 2⁵³."""
    types = given.dtypes if hasattr(given, "iloc") and given.ndim == 2 else [getattr(given, "dtype", None)]
    kinds = {getattr(dtype, "kind", None) for dtype in types}
    if kinds == {"f"}:
        return None
    kind = "i" if kinds <= set("biuf") else np.asarray(given).dtype.kind
    if kind != "O" and max(floats.max(), -floats.min()) < 2**53:
        return None
    # A data frame must convert itself, or its integer columns would pass through float64.
    exact = np.asarray(given.astype(object) if hasattr(given, "iloc") else given, dtype=object).reshape(floats.shape)
    same = all(_fraction(a) == b for a, b in zip(exact.flat, floats.ravel().tolist(), strict=True))
    return None if same else exact


def _fraction(value: Any) -> Fraction:
    return Fraction(value.item() if isinstance(value, np.generic | np.ndarray) else value)
