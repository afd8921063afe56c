"""The functions and methods that are understood. A function is known by its identity, never by its name.

Each entry takes the reading and then just the arguments that it understands, so any other is refused.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any, Protocol

import numpy as np

from derive import terms as t
from derive.codegen.reading import arrays
from derive.codegen.reading.arrays import PLACES, Array, array_of, entrywise, number, require_equal
from derive.codegen.reading.source import Unsupported
from derive.terms import ONE, Dim, Sym, Term


class Reading(Protocol):
    taken: frozenset[Sym]

    def whole(self, array: Array) -> Term: ...


def integer(value: object) -> int:
    literal = t.number_in(value.cell) if isinstance(value, Array) and not value.sizes else None
    if literal is None or literal.denominator != 1:
        raise Unsupported("an axis or a slice must be a whole number as it stands")
    return int(literal)


def as_array(reading: Reading, value: object) -> Array:
    """Also of a list or tuple of numbers, or of rows."""
    if isinstance(value, Array):
        return value
    if not isinstance(value, tuple) or not value:
        raise Unsupported(f"{value!r:.40} is neither a number nor an array")
    rows = [as_array(reading, row) for row in value]
    if any(row.sizes != rows[0].sizes or len(row.sizes) > 1 for row in rows):
        raise Unsupported("the rows of an array differ in shape")
    if not rows[0].sizes:
        return array_of(t.Matrix(tuple((row.cell,) for row in rows)), 1)
    wholes = [reading.whole(row) for row in rows]
    cells = [
        row.parts if isinstance(row, t.Matrix) and len(row.rows[0]) == 1 else (t.transpose(row),) for row in wholes
    ]
    return array_of(t.Matrix(tuple(cells)), 2)


def matmul(reading: Reading, left: Array, right: Array, /) -> Array:
    require_equal(left.with_axes(1).sizes[-1], right.with_axes(1).sizes[0])
    first, second = reading.whole(left), reading.whole(right)
    if len(left.sizes) == 2:
        return array_of(t.mul(first, second), len(right.sizes))
    if len(right.sizes) == 1:
        return number(t.mul(t.transpose(first), second))
    return array_of(t.mul(t.transpose(second), first), 1)


def raised(_: Reading, base: Array, exponent: Array, /) -> Array:
    return entrywise(t.Pow, base, exponent)


def _reduction(
    kind: type[t.Binder], reading: Reading, array: Array, /, axis: Any = None, *, keepdims: Any = False
) -> Array:
    count = len(array.with_axes(1 if axis is None or integer(axis) < 1 else 2).sizes)
    if not isinstance(keepdims, bool) or (axis is not None and not -count <= integer(axis) < count):
        raise Unsupported("there is no such axis")
    if axis is not None:
        return arrays.reduced(kind, array, integer(axis) % count, reading.taken, keepdims)
    for each in reversed(range(count)):
        array = arrays.reduced(kind, array, each, reading.taken, keepdims)
    return array


_sum, _mean = partial(_reduction, t.Sum), partial(_reduction, t.Mean)


def _average(reading: Reading, array: Array, /, *, weights: Any = None) -> Array:
    if weights is None:
        return _mean(reading, array)
    if weights.with_axes(1).sizes != array.with_axes(1).sizes:
        raise arrays.Mismatch(weights.sizes[0], array.sizes[0])
    return arrays.divided(_sum(reading, arrays.multiplied(weights, array)), _sum(reading, weights))


def _variance(reading: Reading, array: Array, /, axis: Any = None, *, ddof: Any = None) -> Array:
    centre = _mean(reading, array, axis, keepdims=axis is not None)
    squares = entrywise(lambda value, mean: t.power(t.sub(value, mean), 2), array, centre)
    count = _size(array) if axis is None else t.count(array.sizes[integer(axis)])
    divisor = t.sub(count, t.num(0 if ddof is None else integer(ddof)))
    return arrays.multiplied(number(t.Div(t.UNITY, divisor)), _sum(reading, squares, axis))


def _deviation(reading: Reading, array: Array, /, axis: Any = None, *, ddof: Any = None) -> Array:
    return arrays.applied("sqrt", _variance(reading, array, axis, ddof=ddof))


def _size(array: Array) -> Term:
    return t.mul(*map(t.count, array.with_axes(1).sizes))


def _square(reading: Reading, array: Array) -> Term:
    require_equal(*array.with_axes(2).sizes)
    return reading.whole(array)


def _inverse(reading: Reading, array: Array, /) -> Array:
    return array_of(t.inverse(_square(reading, array)), 2)


def dim(value: object) -> Dim:
    parts = (value.cell.terms if isinstance(value.cell, t.Add) else (value.cell,)) if isinstance(value, Array) else ()
    if not parts or not all(isinstance(part, Sym | t.Num | t.Neg) for part in parts):
        raise Unsupported("a length must be a sum of counts")
    return Dim.total(Dim.of(part.name if isinstance(part, Sym) else integer(number(part))) for part in parts)


def _filled(value: Term, _: Reading, shape: Any, /) -> Array:
    sizes = tuple(map(dim, shape if isinstance(shape, tuple) else [shape]))
    if not 0 < len(sizes) < 3:
        raise Unsupported("an array has more than two axes")
    filled = Array(value, sizes)
    ones = [t.UNITY if size == ONE else t.Ones(size) for size in filled.shape]
    return replace(filled, whole=t.mul(value, ones[0], t.transpose(ones[1])))


def _converted(reading: Reading, value: Any, /, dtype: Any = float) -> Array:
    if dtype is not float and dtype is not np.float64:
        raise Unsupported("a conversion to anything but float changes the numbers")
    return as_array(reading, value)


def _copied(reading: Reading, value: Any, /, dtype: Any = float) -> Array:
    return replace(_converted(reading, value, dtype), memory=object())


def _columns(reading: Reading, parts: Any, /) -> Array:
    if not isinstance(parts, tuple):
        raise Unsupported("columns must be listed")
    columns = [as_array(reading, part).with_axes(1) for part in parts]
    for column in columns:
        require_equal(columns[0].sizes[0], column.sizes[0])
    return array_of(t.Matrix((tuple(map(reading.whole, columns)),)), 2)


def _flat(_: Reading, array: Array, /) -> Array:
    if len(array.with_axes(1).sizes) == 1:
        return array
    column = array if array.sizes[1] == ONE else array.transposed()
    if column.sizes[1] != ONE:
        raise Unsupported("a matrix is flattened")
    return replace(column, sizes=column.sizes[:1])


def _reshaped(reading: Reading, array: Array, /, *shape: Any) -> Array:
    lengths = tuple(map(integer, shape[0] if isinstance(shape[0], tuple) else shape))
    keys: dict[tuple[int, ...], list[slice | None]] = {
        (-1,): [slice(None)],
        (-1, 1): [slice(None), None],
        (1, -1): [None],
    }
    if lengths not in keys:
        raise Unsupported("only a row or a column can be reshaped")
    return arrays.indexed(_flat(reading, array), keys[lengths])


def _diagonal(reading: Reading, array: Array, /) -> Array:
    if len(array.with_axes(1).sizes) == 1:
        return array_of(t.Call("diag", reading.whole(array)), 2)
    require_equal(*array.sizes)
    return Array(array.at(PLACES[0], PLACES[0]), array.sizes[:1], None, array.memory)


def _outer(reading: Reading, left: Array, right: Array, /) -> Array:
    return array_of(t.mul(reading.whole(_flat(reading, left)), t.transpose(reading.whole(_flat(reading, right)))), 2)


def _elementary(name: str, _: Reading, array: Array, /) -> Array:
    return arrays.applied(name, array)


def _of_a_number(name: str, _: Reading, array: Array, /) -> Array:
    if array.sizes:
        raise Unsupported("an array is used as a number")
    return arrays.applied(name, array) if name else array


def _logaddexp(*exponents: Term) -> Term:
    return t.Call("log", t.add(*[t.UNITY if t.is_zero(each) else t.Call("exp", each) for each in exponents]))


def _builtin_sum(reading: Reading, value: Any, /) -> Array:
    if isinstance(value, tuple):
        return reduce(arrays.added, [as_array(reading, part) for part in value])
    return arrays.reduced(t.Sum, as_array(reading, value).with_axes(1), 0, reading.taken)


Entry = Callable[..., Array]

_SHARED: dict[str, Entry] = {
    "sum": _sum,
    "mean": _mean,
    "var": _variance,
    "std": _deviation,
    "dot": matmul,
    "transpose": lambda _, array, /: array.with_axes(1).transposed(),
    "trace": lambda reading, array, /: number(t.Call("tr", _square(reading, array))),
    "ravel": _flat,
    "reshape": _reshaped,
    "copy": lambda reading, array, /: _copied(reading, array),
}
"""Each is both a method of arrays and a function of NumPy."""

FUNCTIONS: dict[object, Entry] = {
    **{getattr(np, name): entry for name, entry in _SHARED.items()},
    **{getattr(np, name): partial(_elementary, name) for name in t.ELEMENTARY},
    **{
        getattr(math, {"arctan": "atan", "abs": "fabs"}.get(name, name)): partial(_of_a_number, name)
        for name in t.ELEMENTARY
    },
    abs: partial(_elementary, "abs"),
    float: partial(_of_a_number, ""),
    len: lambda _, array, /: number(t.count(array.with_axes(1).sizes[0])),
    sum: _builtin_sum,
    math.fsum: _builtin_sum,
    pow: raised,
    np.power: raised,
    np.square: lambda reading, array, /: raised(reading, array, number(t.num(2))),
    np.multiply: lambda _, left, right, /: arrays.multiplied(left, right),
    np.log1p: lambda _, array, /: entrywise(lambda cell: t.Call("log", t.add(t.UNITY, cell)), array),
    np.expm1: lambda _, array, /: entrywise(lambda cell: t.sub(t.Call("exp", cell), t.UNITY), array),
    np.logaddexp: lambda _, left, right, /: entrywise(_logaddexp, left, right),
    np.average: _average,
    np.matmul: matmul,
    np.outer: _outer,
    np.diag: _diagonal,
    np.asarray: _converted,
    np.array: _copied,
    np.column_stack: _columns,
    np.ones: partial(_filled, t.UNITY),
    np.zeros: partial(_filled, t.NOUGHT),
    np.ones_like: lambda reading, array, /: _filled(t.UNITY, reading, attribute(array, "shape")),
    np.eye: lambda _, size, /: array_of(t.Identity(dim(size)), 2),
    np.identity: lambda _, size, /: array_of(t.Identity(dim(size)), 2),
    np.linalg.inv: _inverse,
    np.linalg.solve: lambda reading, matrix, right, /: matmul(
        reading, _inverse(reading, matrix), as_array(reading, right)
    ),
    np.linalg.det: lambda reading, array, /: number(t.Call("det", _square(reading, array))),
    np.linalg.trace: _SHARED["trace"],
    np.linalg.norm: lambda reading, array, /: number(t.Norm(reading.whole(array.with_axes(1)))),
    np.linalg.matrix_power: lambda reading, array, times, /: array_of(
        t.Pow(_square(reading, array), t.num(integer(times))), 2
    ),
}
METHODS: dict[str, Entry] = {
    **_SHARED,
    "astype": _copied,
    "flatten": lambda reading, array, /: _copied(reading, _flat(reading, array)),
}


def attribute(array: Array, name: str) -> object:
    if name == "T":
        return array.with_axes(1).transposed()
    if name == "shape":
        return tuple(number(t.count(size)) for size in array.with_axes(1).sizes)
    if name == "size":
        return number(_size(array))
    raise Unsupported(f".{name} is not understood")
