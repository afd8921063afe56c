"""Calls a user's function of a number or a vector in one way: flat float64 in, float64 out, NaN for no value."""

import re
from collections.abc import Callable
from math import prod
from typing import Any, TypeAlias

import numpy as np

from numeric.arrays import DataError, Floats

Function: TypeAlias = Callable[[Any], Any]
Field: TypeAlias = Callable[[Floats], Floats]

# NumPy has no error of its own for arrays that do not fit together, which is a mistake at every point alike.
_MISFIT = re.compile("shape|dimension|unpack")


def flattened(function: Function, name: str, like: Floats, shape: tuple[int, ...]) -> Field:
    """`function`, which takes points shaped `like` that one, as a map from flat vectors to arrays of `shape`."""

    def call(x: Floats) -> Floats:
        try:
            with np.errstate(all="ignore"):
                value = np.asarray(function(x.reshape(like.shape).copy() if like.ndim else x[0]))
        except OverflowError:
            return np.full(shape, np.inf)
        except (ArithmeticError, ValueError) as error:
            if _MISFIT.search(str(error)):
                raise DataError(f"{name} cannot take a point of shape {like.shape}: {error}") from error
            # Python's math module, like a checked function, reports a point outside its domain in this way.
            return np.full(shape, np.nan)
        if value.dtype.kind == "c":
            value = np.where(value.imag == 0, value.real, np.nan)
        if value.size != prod(shape):
            raise DataError(f"{name} gives {value.size} values, where {prod(shape)} are needed")
        return value.astype(np.float64).reshape(shape)

    return call


def length(vector: Floats) -> float:
    """The largest entry's size, which unlike the Euclidean norm can neither overflow nor underflow."""
    return float(np.abs(vector).max())
