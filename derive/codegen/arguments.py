"""What a formula's function takes, under which names, and whether a call's values fit."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from derive import terms as t
from derive.codegen.code import Names
from derive.codegen.indices import distinct, free_ranges
from derive.errors import InputError
from derive.terms import Sym, Term, python_name
from numeric import as_array


class Arguments:
    """Arrays come first, then numbers. A size such as n is read off an array, where one has it."""

    def __init__(self, terms: Sequence[Term]) -> None:
        symbols = frozenset().union(*[term.free - free_ranges(term).keys() for term in terms])
        counts: set[Sym] = set()
        for part in distinct(terms):
            letters = {Sym(letter) for size in part.shape for letter in size.letters}
            symbols |= letters
            counts |= letters.union(*[whole.free for whole in _whole_parts(part)])
        ordered = sorted(symbols, key=lambda s: (s.shape == t.SCALAR, python_name(s.name).lower(), s.name, s.shape))
        names = Names()
        self.names = {symbol: names.new(python_name(symbol.name)) for symbol in ordered}
        self.counts = frozenset(counts & symbols)
        # Calls look their values up by name, as a string hashes much faster than a term.
        named = {name: symbol for symbol, name in self.names.items()}
        self.arrays = {name: sum(size != t.ONE for size in s.shape) for name, s in named.items() if s.shape != t.SCALAR}
        """The number of axes of each."""
        self.numbers = [name for name, symbol in named.items() if name not in self.arrays and symbol not in counts]
        self.measured: dict[str, tuple[str, int, int]] = {}
        """For each size that an array shows: the array, the axis, and by how much its length exceeds the size."""
        self._lengths: list[tuple[str, int, list[str], int]] = []
        for array in self.arrays:
            for axis, size in enumerate(size for size in named[array].shape if size != t.ONE):
                terms_of_size = [self.names[Sym(letter)] for letter in size.letters]
                if len(terms_of_size) == 1 and terms_of_size[0] not in self.measured:
                    self.measured[terms_of_size[0]] = (array, axis, size.constant)
                else:
                    self._lengths.append((array, axis, terms_of_size, size.constant))
        self.parameters = {name: symbol for name, symbol in named.items() if name not in self.measured}

    def bind(self, given: Mapping[str, object]) -> dict[str, Any]:
        """A value for each name. Arrays keep their type, so that none is copied, and are not yet searched for NaN."""
        if given.keys() != self.parameters.keys():
            self._require_names(given)
        values: dict[str, Any] = {}
        for name, value in given.items():
            if axes := self.arrays.get(name):
                is_ready = type(value) is np.ndarray and value.ndim == axes and value.dtype.kind in "iuf" and value.size
                values[name] = value if is_ready else _shaped(_real(value, name), name, axes)
            else:
                values[name] = as_array(value, name)[()] if name in self.numbers else _whole(value, name)
        for size, (array, axis, excess) in self.measured.items():
            length = values[array].shape[axis] - excess
            if values.setdefault(size, length) != length:
                raise InputError(f"{size} is given as {values[size]}, but {_length(values, array, axis)}")
        for array, axis, sizes, length in self._lengths:
            for size in sizes:
                length += values[size]
            if values[array].shape[axis] != length:
                causes = [_length(values, *self.measured[size][:2]) for size in sizes if size in self.measured]
                expected = f"it must have {length}" + (f", as {' and '.join(causes)}" if causes else "")
                raise InputError(f"unequal lengths: {_length(values, array, axis)}, but {expected}")
        return values

    def _require_names(self, given: Mapping[str, object]) -> None:
        faults = {
            "missing": [name for name in self.parameters if name not in given],
            "unknown argument": [name for name in given if name not in self.parameters and name not in self.measured],
        }
        if found := "; ".join(f"{kind} {', '.join(names)}" for kind, names in faults.items() if names):
            raise InputError(f"{found}: the function takes {', '.join(self.parameters) or 'no arguments'}")


def _length(values: Mapping[str, Any], array: str, axis: int) -> str:
    length = values[array].shape[axis]
    unit = "value" if values[array].ndim == 1 else ("row", "column")[axis]
    return f"{array} has {length} {unit}{'s' * (length != 1)}"


def _whole_parts(term: Term) -> tuple[Term, ...]:
    """The subterms that must be whole numbers."""
    match term:
        case t.Entry(_, indices):
            return indices
        case t.Binder():
            return term.parts[2:]
        case t.Pow(base, exponent) if base.shape != t.SCALAR:
            return (exponent,)
    return ()


def _real(value: Any, name: str) -> Any:
    if type(value) is not np.ndarray and not isinstance(value, np.ma.MaskedArray):
        try:
            value = np.asarray(value)
        except ValueError:
            return as_array(value, name)
    if type(value) is np.ndarray and value.dtype.kind in "iuf" and value.size:
        return value
    return as_array(value, name, finite=False)


def _whole(value: object, name: str) -> int:
    number = as_array(value, name)
    if number.ndim or number < 0 or number != int(number):
        raise InputError(f"{name} counts something, so it must be a whole number from 0 up, not {value!r:.40}")
    return int(number)


def _shaped(array: Any, name: str, axes: int) -> Any:
    """A single column is a vector, and a vector or a number is a matrix of one column."""
    if array.ndim == axes:
        return array
    if axes == 2 and array.ndim < 2:
        return array.reshape(-1, 1)
    if array.ndim == 2 and 1 in array.shape:
        return array.reshape(-1)
    found = f"has shape {array.shape}" if array.ndim else "is a single number"
    raise InputError(
        f"{name} {found}; it must be {'a matrix' if axes == 2 else 'a vector, with one value for each point'}"
    )
