"""A least-squares problem as the caller gave it: checked, named, and with what is known of its rounding.

It decides which numbers are "the data given", and leaves the solving to others.
"""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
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
        return cls(matrix, vector, intercept, checked, Fraction(_plain(ridge)), (x, y))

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
        errors = []
        for j, (column, error) in enumerate(zip(self.x.T, self.precision().tolist(), strict=True)):
            # The first few values spare most columns a pass over the data.
            whole = all((part == np.trunc(part)).all() for part in (column[:16], column))
            whole = whole and np.abs(column).max() * error < _ROUNDINGS / 2
            rational = j in self._unrounded and not any(isinstance(value, float) for value in self._unrounded[j])
            errors.append(0.0 if whole or rational else error)
        return errors

    def fits_float64(self) -> bool:
        """Whether `x` and `y` are the very numbers that were given."""
        return not self._unrounded

    def gram(self) -> Gram:
        """The exact weighted sums of products of the columns of [x, 1, y]. The 1 is there only with an intercept."""
        parts, exact = [self.x, np.ones((len(self.x), int(self.intercept))), self.y[:, None]], self._unrounded
        columns = [column for part in parts for column in part.T]
        # A long integer, such as a time in nanoseconds, is the sum of two floats.
        if all(isinstance(value, int) and abs(value) < 2**106 for values in exact.values() for value in values):
            rests = [np.array([value - int(float(value)) for value in values], float) for values in exact.values()]
            with suppress(FloatingPointError):
                return gram_of_floats([*parts, *(rest[:, None] for rest in rests)], self.weights).folded([*exact])
        scaled = [over_one_denominator(exact.get(j) or column.tolist()) for j, column in enumerate(columns)]
        numerators, denominators = zip(*scaled, strict=True)
        if self.weights is None:
            return gram_of_integers(numerators, denominators)
        weights, denominator = over_one_denominator(self.weights.tolist())
        return gram_of_integers(numerators, denominators, weights).over(denominator)

    @cached_property
    def _unrounded(self) -> dict[int, list[Any]]:
        """By position in [x, 1, y], the columns that float64 changed: fractions, decimals, integers past 2⁵³."""
        last = self.x.shape[1] + self.intercept
        y = _changed(self.given[1], self.y[:, None])
        return _changed(self.given[0], self.x) | ({last: y[0]} if y else {})


@cache
def _precision(dtype: Hashable) -> float:
    """The type is known by its name, since NumPy, pandas and Polars each have their own."""
    return _ROUNDINGS * {"float32": 2.0**-23, "float16": 2.0**-10}.get(str(dtype).lower(), 2.0**-52)


def _changed(given: Any, floats: Floats) -> dict[int, list[Any]]:
    is_frame = hasattr(given, "iloc") and given.ndim == 2
    kinds = {getattr(dtype, "kind", None) for dtype in (given.dtypes if is_frame else [getattr(given, "dtype", None)])}
    if kinds == {"f"}:
        return {}
    suspects = list(range(floats.shape[1]))
    if kinds <= set("biuf") or np.asarray(given).dtype.kind != "O":
        if max(floats.max(), -floats.min()) < 2**53:
            return {}
        suspects = np.flatnonzero(np.maximum(floats.max(axis=0), -floats.min(axis=0)) >= 2**53).tolist()
    # Each column must keep its own type: in one array with floats, integers would be rounded.
    if is_frame:
        columns = given.iloc
    else:
        columns = np.asarray(given, dtype=None if hasattr(given, "dtype") else object).reshape(floats.shape)
    exact = {j: list(map(_plain, columns[:, j].tolist())) for j in suspects}
    return {j: values for j, values in exact.items() if values != floats[:, j].tolist()}


def _plain(value: Any) -> Any:
    """As one of Python's own numbers, which compare exactly."""
    value = value.item() if isinstance(value, np.generic | np.ndarray) else value
    return value if isinstance(value, int | float) else Fraction(value)
