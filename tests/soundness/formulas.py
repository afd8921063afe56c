"""Formulas as nested tuples, with their LaTeX and their values. Shares no code with the product.

Values are Fractions, or NumPy arrays of them. exp, log and roots are rounded to 120 digits and a derivative is a
difference quotient, so two values are compared to 20 digits.
"""

from fractions import Fraction

import mpmath
import numpy as np

STEP = Fraction(1, 10**32)
TINY = Fraction(1, 10**30)
SHAPES = {"A": "pp", "B": "pp", "S": "pp", "X": "np", "Z": "np", "u": "p1", "v": "p1", "r": "n1", "s": "n1"}
GIVEN = [
    r"A, B, S \in \mathbb{R}^{p \times p}",
    r"X, Z \in \mathbb{R}^{n \times p}",
    r"u, v \in \mathbb{R}^p",
    r"r, s \in \mathbb{R}^n",
    r"S = S^\top",
]


class Undefined(Exception):
    pass


def latex(formula):
    kind, *args = formula
    if kind in ("num", "sym", "mat"):
        return str(args[0])
    if kind == "at":
        return f"{args[0]}_{{{args[1]}}}"
    if kind == "bar":
        return rf"\bar{{{args[0]}}}"
    if kind == "eye":
        return f"I_{args[0]}"
    if kind == "sum":
        index, lower, upper, skip, body = args
        below = rf"{index} \ne {skip}" if skip else f"{index}={lower}"
        return rf"\left(\sum_{{{below}}}{'' if skip else f'^{{{upper}}}'} \left({latex(body)}\right)\right)"
    if kind == "d":
        return rf"\left(\frac{{\partial}}{{\partial {latex(args[0])}}} \left({latex(args[1])}\right)\right)"
    if kind == "pow":
        return rf"\left({latex(args[0])}\right)^{{{args[1]}}}"
    patterns = {
        "add": r"\left(%s + %s\right)",
        "sub": r"\left(%s - %s\right)",
        "mul": r"\left(%s \, %s\right)" if _is_matrix(formula) else r"\left(%s \cdot %s\right)",
        "div": r"\frac{%s}{%s}",
        "T": r"\left(%s\right)^\top",
        "tr": r"\left(\operatorname{tr}\left(%s\right)\right)",
        "det": r"\left(\det\left(%s\right)\right)",
        "norm2": r"\left\|%s\right\|_F^2",
        "sqrt": r"\sqrt{%s}",
        "abs": r"\left|%s\right|",
    }
    return patterns.get(kind, rf"\left(\{kind}\left(%s\right)\right)") % tuple(map(latex, args))


def _is_matrix(formula):
    return formula[0] in ("mat", "eye") or any(isinstance(part, tuple) and _is_matrix(part) for part in formula)


def value(formula, point):
    """`point` maps a name to a number or a matrix, and (name, k) to the k-th datum."""
    kind, *args = formula
    match kind:
        case "num":
            return Fraction(args[0])
        case "sym" | "mat":
            return point[args[0]]
        case "eye":
            return np.eye(int(point[args[0]]), dtype=int).astype(object) * Fraction(1)
        case "at":
            return _datum(args[0], _whole(args[1], point), point)
        case "bar":
            return sum(_datum(args[0], k + 1, point) for k in range(int(point["n"]))) / point["n"]
        case "sum":
            index, lower, upper, skip, body = args
            places = range(_whole(lower, point), _whole(upper, point) + 1)
            kept = [k for k in places if not skip or k != _whole(skip, point)]
            return sum((value(body, {**point, index: Fraction(k)}) for k in kept), Fraction(0))
        case "d":
            return _derivative(*args, point)
        case "pow":
            base = value(args[0], point)
            base = _inverse(base) if args[1] < 0 else base
            return np.linalg.matrix_power(base, abs(args[1])) if np.ndim(base) else base ** abs(args[1])
    a, *rest = [value(arg, point) for arg in args]
    match kind:
        case "add" | "sub":
            return a + rest[0] if kind == "add" else a - rest[0]
        case "mul":
            return a @ rest[0] if np.ndim(a) and np.ndim(rest[0]) else a * rest[0]
        case "div":
            return a * _inverse(rest[0])
        case "T":
            return a.T
        case "tr":
            return np.trace(a)
        case "det":
            return _eliminated(a)[0]
        case "norm2":
            return (a * a).sum()
        case "abs":
            return abs(a)
    if (kind == "log" and a < TINY) or (kind == "sqrt" and a < 0) or (kind == "exp" and abs(a) > 25):
        raise Undefined
    with mpmath.workdps(140):
        return Fraction(int(getattr(mpmath, kind)(mpmath.mpf(a.numerator) / a.denominator) * 10**120), 10**120)


def _whole(text, point):
    name, _, offset = str(text).replace("-", "+-").partition("+")
    return int(point.get(name, name)) + int(offset or 0)


def _datum(name, place, point):
    if name in SHAPES:
        return point[name][place - 1, 0]
    if (name, place) not in point:
        raise Undefined
    return point[name, place]


def _derivative(variable, body, point):
    def quotient(shifted):
        here, up, down = (value(body, {**point, **shifted(h)}) for h in (0, STEP, -STEP))
        if not close((up - here) / STEP, (here - down) / STEP, digits=12):
            raise Undefined
        return (up - down) / (2 * STEP)

    if variable[0] != "mat":
        key = variable[1] if variable[0] == "sym" else (variable[1], _whole(variable[2], point))
        return quotient(lambda h: {key: value(variable, point) + h})
    matrix = point[variable[1]]
    units = np.eye(matrix.size, dtype=int).reshape(-1, *matrix.shape).astype(object)
    slopes = [quotient(lambda h, unit=unit: {variable[1]: matrix + h * unit}) for unit in units]
    return np.array(slopes, dtype=object).reshape(matrix.shape)


def _eliminated(matrix):
    """The determinant and, if there is one, the inverse."""
    size, determinant = len(matrix), Fraction(1)
    rows = [[*row, *[Fraction(j == k) for k in range(size)]] for j, row in enumerate(matrix)]
    for k in range(size):
        best = max(range(k, size), key=lambda j: abs(rows[j][k]))
        rows[k], rows[best] = rows[best], rows[k]
        pivot = rows[k][k]
        determinant *= pivot if best == k else -pivot
        if not pivot:
            return determinant, None
        top = [x / pivot for x in rows[k]]
        rows = [
            top if j == k else [x - row[k] * y for x, y in zip(row, top, strict=True)] for j, row in enumerate(rows)
        ]
    return determinant, np.array([row[size:] for row in rows], dtype=object)


def _inverse(a):
    determinant, inverse = _eliminated(a) if np.ndim(a) else (a, None)
    if abs(determinant) < TINY:
        raise Undefined
    return 1 / a if inverse is None else inverse


def close(left, right, digits=20):
    gap, size = np.abs(left - right), np.abs(left) + np.abs(right)
    return bool(np.all(gap * 10**digits <= 1 + size))
