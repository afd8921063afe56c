"""What a formula's function takes, under which names, and whether a call's values fit."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from derive import terms as t
from derive.codegen.code import Names
from derive.codegen.indices import free_ranges
from derive.errors import InputError
from derive.terms import Dim, Sym, Term, python_name
from numeric import as_array


class Arguments:
    """Arrays come first, then numbers. A size such as n is read off an array, where one has it."""

    def __init__(self, terms: Sequence[Term]) -> None:
        symbols = frozenset().union(*[term.free - free_ranges(term).keys() for term in terms])
        counts: set[Sym] = set()
        for part in {part for term in terms for part in term.walk()}:
            letters = {Sym(letter) for size in part.shape for letter in size.letters}
            symbols |= letters
            counts |= letters.union(*[whole.free for whole in _whole_parts(part)])
        ordered = sorted(symbols, key=lambda s: (s.shape == t.SCALAR, python_name(s.name).lower(), s.name, s.shape))
        names = Names()
        self.names = {symbol: names.new(python_name(symbol.name)) for symbol in ordered}
        self.counts = frozenset(counts & symbols)
        self.arrays = [symbol for symbol in ordered if symbol.shape != t.SCALAR]
        self.measured: dict[Sym, tuple[Sym, int, int]] = {}
        """For each size that an array shows: the array, the axis, and by how much its length exceeds the size."""
        self._axes = {array: [size for size in array.shape if size != t.ONE] for array in self.arrays}
        self._sizes = [
            (array, axis, tuple(map(Sym, size.letters)), size.constant)
            for array, sizes in self._axes.items()
            for axis, size in enumerate(sizes)
        ]
        for array, axis, letters_here, constant in self._sizes:
            if len(letters_here) == 1:
                self.measured.setdefault(letters_here[0], (array, axis, constant))
        self.parameters = {name: symbol for symbol, name in self.names.items() if symbol not in self.measured}
        self.numbers = [symbol for symbol in ordered if symbol.shape == t.SCALAR and symbol not in self.counts]

    def bind(self, given: Mapping[str, object]) -> dict[Sym, Any]:
        """A value for each symbol. Arrays keep their type, so that none is copied; NaN is not yet looked for."""
        stated = {} if given.keys() == self.parameters.keys() else self._stated_sizes(given)
        values: dict[Sym, Any] = {}
        for name, symbol in self.parameters.items():
            value = given[name]
            if symbol in self._axes:
                values[symbol] = _shaped(_real(value, name), name, self._axes[symbol])
            else:
                values[symbol] = _whole(value, name) if symbol in self.counts else as_array(value, name)[()]
        for size, (array, axis, constant) in self.measured.items():
            values[size] = values[array].shape[axis] - constant
            if stated.get(size, values[size]) != values[size]:
                raise InputError(
                    f"{self.names[size]} is given as {stated[size]}, but {self._length(values, array, axis)}"
                )
        for array, axis, letters, length in self._sizes:
            for letter in letters:
                length += values[letter]
            if values[array].shape[axis] != length:
                causes = [self._length(values, *self.measured[each][:2]) for each in letters if each in self.measured]
                expected = f"it must have {length}" + (f", as {' and '.join(causes)}" if causes else "")
                raise InputError(f"unequal lengths: {self._length(values, array, axis)}, but {expected}")
        return values

    def _stated_sizes(self, given: Mapping[str, object]) -> dict[Sym, int]:
        sizes = {self.names[size]: size for size in self.measured}
        missing = [name for name in self.parameters if name not in given]
        unknown = [name for name in given if name not in self.parameters and name not in sizes]
        faults = [
            f"{kind} {', '.join(names)}"
            for kind, names in (("missing", missing), ("unknown argument", unknown))
            if names
        ]
        if faults:
            raise InputError(f"{'; '.join(faults)}: the function takes {', '.join(self.parameters) or 'no arguments'}")
        return {sizes[name]: _whole(value, name) for name, value in given.items() if name in sizes}

    def _length(self, values: Mapping[Sym, Any], array: Sym, axis: int) -> str:
        length = values[array].shape[axis]
        unit = "value" if values[array].ndim == 1 else ("row", "column")[axis]
        return f"{self.names[array]} has {length} {unit}{'s' * (length != 1)}"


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


def _shaped(array: Any, name: str, sizes: Sequence[Dim]) -> Any:
    """A single column is a vector, and a vector or a number is a matrix of one column."""
    if array.ndim == len(sizes):
        return array
    if len(sizes) == 2 and array.ndim < 2:
        return array.reshape(-1, 1)
    if array.ndim == 2 and 1 in array.shape:
        return array.reshape(-1)
    found = f"has shape {array.shape}" if array.ndim else "is a single number"
    raise InputError(
        f"{name} {found}; it must be {'a matrix' if len(sizes) == 2 else 'a vector, with one value for each point'}"
    )
