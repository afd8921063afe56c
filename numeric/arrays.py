"""Decides what counts as numerical input, and turns it into float64. It knows nothing of what the numbers are for."""

from collections.abc import Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]


class DataError(ValueError):
    """The numbers cannot be used; the message names the cause."""


def as_array(values: object, name: str, *, finite: bool = True) -> Floats:
    """A number, list, array or data frame as float64, of the same shape. An array of float64 is not copied.

    Text, complex numbers, dates, masked entries, ragged rows and empty input raise `DataError`, and so do NaN and
    infinity. With `finite=False` those two are left for `require_finite`, which saves a pass over the data.

    >>> as_array([1, 2], "x")
    array([1., 2.])
    >>> as_array([1, float("nan")], "x")
    Traceback (most recent call last):
    numeric.arrays.DataError: x[1] is NaN; every value must be a finite number
    """
    # Naming `np.ma` imports it, which is slow, so a plain array is told apart first.
    if hasattr(values, "mask") and isinstance(values, np.ma.MaskedArray) and values.mask.any():
        raise DataError(f"{_entry(name, np.argwhere(values.mask)[0])} is masked; remove or fill the masked values")
    try:
        array = np.asarray(values)
    except ValueError:
        raise DataError(f"the rows of {name} have unequal lengths") from None
    if array.size == 0:
        raise DataError(f"{name} is empty")
    if array.dtype.kind == "O":
        for index, value in np.ndenumerate(array):
            if not isinstance(value, Real | Decimal | np.bool_):
                raise DataError(f"{_entry(name, index)} is {value!r:.60}, which is not a real number")
    elif array.dtype.kind not in "biuf":
        held = {"c": "complex numbers", "M": "dates", "m": "durations", "V": "records"}.get(array.dtype.kind, "text")
        raise DataError(f"{name} holds {held}; it must hold real numbers")
    try:
        floats = array.astype(np.float64, copy=False)
    except OverflowError:
        raise DataError(f"{name} holds a number too large for float64") from None
    if finite and array.dtype.kind in "fO":
        require_finite(floats, name)
    return floats


def require_finite(array: Floats, name: str) -> None:
    """Raise `DataError` at the first NaN or infinity. Finite data costs no extra memory."""
    with np.errstate(all="ignore"):
        if np.isfinite(array.sum()):
            return
    # The sum may merely have overflowed.
    for index in np.argwhere(~np.isfinite(array))[:1]:
        what = "NaN" if np.isnan(array[tuple(index)]) else "infinite"
        raise DataError(f"{_entry(name, index)} is {what}; every value must be a finite number")


def as_data(named: Mapping[str, object], *, finite: bool = True) -> dict[str, Floats]:
    """`as_array` for several inputs that each hold one value, or one row, for every data point.

    >>> as_data({"x": [1, 2, 3], "y": [1, 2]})
    Traceback (most recent call last):
    numeric.arrays.DataError: unequal lengths: x has 3, y has 2
    """
    arrays = {name: as_array(values, name, finite=finite) for name, values in named.items()}
    for name, array in arrays.items():
        if array.ndim == 0:
            raise DataError(f"{name} is a single number; it needs a value for each data point")
    if len({len(array) for array in arrays.values()}) > 1:
        raise DataError("unequal lengths: " + ", ".join(f"{name} has {len(array)}" for name, array in arrays.items()))
    return arrays


def as_matrix(array: Floats, name: str) -> Floats:
    """The array with one row for each point: a vector becomes one column."""
    if array.ndim not in (1, 2):
        raise DataError(f"{name} has shape {array.shape}; it must be a vector, or a matrix with a row for each point")
    return array.reshape(len(array), -1)


def as_vector(array: Floats, name: str) -> Floats:
    """The array with one value for each point: a single column becomes a vector."""
    if array.shape[1:] not in ((), (1,)):
        raise DataError(f"{name} has shape {array.shape}; it must hold one value for each point")
    return array.reshape(-1)


def as_weights(array: Floats, name: str) -> Floats:
    weights = as_vector(array, name)
    require_finite(weights, name)
    if weights.min() < 0 or weights.max() == 0:
        raise DataError(f"{name} must not be negative, nor all zero")
    return weights


def _entry(name: str, index: Any) -> str:
    return f"{name}[{', '.join(map(str, index))}]" if len(index) else name
