"""The shapes of SymPy's indexed data, which need not state them: they are read off the sums that run over it."""

from typing import Any

import sympy

from derive.bridge.spelling import term_name
from derive.errors import InputError
from derive.terms import ONE, Dim, Shape


def dim_of(size: Any) -> Dim:
    constant, letters = sympy.Add(size).as_coeff_add()
    if not constant.is_Integer or not all(letter.is_Symbol for letter in letters):
        raise InputError(f"{size} cannot be a size: use a whole number, a letter, or a sum of these")
    return Dim(tuple(sorted(term_name(letter.name) for letter in letters)), int(constant))


def counted_from_zero(expr: Any) -> set[Any]:
    """The bases that have an entry 0, as in Σ x[i] for i = 0 … n − 1."""
    return {
        entry.base
        for entry, ranges in _entries(expr, {})
        for index in entry.indices
        if _extreme(index, ranges, -1) == 0
    }


def data_shapes(expr: Any) -> dict[Any, Shape]:
    """For each base its stated shape, or else the furthest that its indices reach. Outside sums, it has n rows."""
    from_zero = counted_from_zero(expr)
    reached: dict[Any, list[list[Dim]]] = {}
    for entry, ranges in _entries(expr, {}):
        axes = reached.setdefault(entry.base, [[] for _ in entry.indices])
        if len(axes) != len(entry.indices) or len(axes) > 2:
            raise InputError(f"{entry.base} must have either one index everywhere or two everywhere")
        for axis, index in zip(axes, entry.indices, strict=True):
            if index.free_symbols & ranges.keys():
                axis.append(dim_of(_extreme(index, ranges, 1) + int(entry.base in from_zero)))
    shapes = {}
    for base, axes in reached.items():
        if base.shape:
            sizes = [dim_of(size) for size in base.shape]
        else:
            sizes = [_furthest(axis, letter) for axis, letter in zip(axes, "np", strict=False)]
        shapes[base] = Shape(*[*sizes, ONE][:2])
    return shapes


def _extreme(index: Any, ranges: dict[Any, tuple[Any, Any]], sign: int) -> Any:
    """The greatest value of the index or, for the sign −1, the least."""
    for bound, (lower, upper) in reversed(ranges.items()):
        index = index.xreplace({bound: upper if (sign * index.coeff(bound)).is_positive else lower})
    return index


def _furthest(reached: list[Dim], default: str) -> Dim:
    size = max(reached, key=lambda dim: (len(dim.letters), dim.constant), default=Dim.of(default))
    # A sum that stops at n − 1 leaves out the last of n points.
    return Dim(size.letters, max(size.constant, 0))


def _entries(expr: Any, ranges: dict[Any, tuple[Any, Any]]) -> list[tuple[Any, dict[Any, tuple[Any, Any]]]]:
    if isinstance(expr, sympy.Indexed):
        return [(expr, ranges)]
    if isinstance(expr, sympy.Sum):
        inner = {index: (lower, upper) for index, lower, upper in reversed(expr.limits)}
        return _entries(expr.function, ranges | inner)
    return [found for arg in expr.args for found in _entries(arg, ranges)]
