"""Whether values meet a declaration or a condition, and the message when they do not."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from derive import terms as t
from derive.codegen.backends import balanced
from derive.errors import InputError
from derive.terms import Relation, Sym

_ROUNDING = 1e-9
"""How far, relative to their size, the sides of a declared equality may differ."""


def _equal(left: Any, right: Any) -> Any:
    return np.abs(left - right) <= _ROUNDING * max(np.abs(left).max(), np.abs(right).max())


def _semidefinite(left: Any, right: Any) -> bool:
    matrix = np.atleast_2d(left - right)
    scale = np.sqrt(np.abs(np.diag(matrix))) + (np.diag(matrix) == 0)
    return bool(_equal(matrix, matrix.T).all() and np.linalg.eigvalsh(matrix / scale / scale[:, None])[0] >= -_ROUNDING)


TESTS: dict[str, Callable[[Any, Any], Any]] = {
    "=": _equal,
    "≠": operator.ne,
    ">": operator.gt,
    "≥": operator.ge,
    "<": operator.lt,
    "≤": operator.le,
    "⪰": _semidefinite,
    "≻": _semidefinite,  # that it is invertible too is found out by inverting it
}


def holds(relation: Relation, values: Mapping[str, Any], names: Mapping[Sym, str], left: Any, right: Any) -> bool:
    """False only if it is seen to fail, which it is not where a side has overflowed."""
    if isinstance(left, float) and isinstance(right, float) and TESTS[relation.sign](left, right):
        return True
    if not (np.isfinite(left).all() and np.isfinite(right).all()):
        return True
    if relation.sign == "=" and relation.right == t.NOUGHT:
        # Rounding is relative to the data, of which neither the 0 nor a count says anything.
        data = [values[name] for symbol, name in names.items() if symbol in relation.left.free]
        size = sum(np.abs(value).sum(dtype=float) for value in data if not isinstance(value, int))
        return bool(np.abs(left).max() <= _ROUNDING * size)
    somewhere = relation.sign == "≠" and relation.left.shape != t.SCALAR
    return bool((np.any if somewhere else np.all)(TESTS[relation.sign](left, right)))


def broken(
    relation: Relation, values: Mapping[str, Any], names: Mapping[Sym, str], left: Any = 0, right: Any = 0
) -> InputError:
    """The error for a relation that fails, in terms of the data where the cause shows there."""
    data = [name for symbol, name in names.items() if symbol in relation.left.free and np.ndim(values[name]) == 1]
    has_sum = any(isinstance(part, t.Binder) for part in relation.left.walk())
    level = [name for name in data if has_sum and not (np.ndim(left) == 0 and left) and _is_level(values[name])]
    if level and len(values[level[0]]) == 1:
        cause = "at least two points are needed"
    elif level:
        cause = " and ".join(f"all {name} are {'equal' if values[name][0] else 'equal to 0'}" for name in level)
    elif isinstance(relation.left, t.Call) and relation.left.name == "det":
        return InputError(f"{relation.left.arg} is singular{_dependence(left)}")
    elif relation.sign in "≻⪰":
        cause = f"{relation.left} is not symmetric and positive {'semi' * (relation.sign == '⪰')}definite"
    elif np.ndim(left) and (places := np.argwhere(~TESTS[relation.sign](left, right))).size:
        cause = f"{relation.left} is {left[tuple(places[0])]:g} at position {', '.join(map(str, places[0]))}"
    elif has_sum and relation.sign == "≠":
        cause = f"the data in {', '.join(data)} does not determine the result"
    else:
        cause = f"{relation.left} is {np.ravel(left)[0]:g}"
    return InputError(f"{cause}, but the formula needs {relation}")


def _is_level(data: Any) -> bool:
    rounding = 16 * np.finfo(data.dtype).eps * abs(data[0]) if data.dtype.kind == "f" else 0
    return bool(data.min() >= data.max() - rounding)


def _dependence(matrix: Any) -> str:
    if np.ndim(matrix) != 2:
        return ""
    weights = np.abs(np.linalg.svd(balanced(matrix))[2][-1])
    *others, last = np.flatnonzero(weights > 1e-6 * weights.max()) + 1
    if not others:
        return f": its column {last} is 0"
    return f": its columns {', '.join(map(str, others))} and {last} are linearly dependent"
