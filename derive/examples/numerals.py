"""Turns numbers into terms and back, and decides how a number is spelled on the page.

A float is rounded twice, first with two digits to spare, so that its last bits decide neither a tie nor the sign of 0.
"""

from collections.abc import Iterable
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derive import terms as t
from derive.kernel import number_shown
from derive.steps import Value, phrase
from derive.terms import Term

Exact = NDArray[Any]
"""Fractions in rows and columns. A number is 1×1, and a vector is a column."""

_MOST_PLACES = 12
_SHOWN_DIGITS = 5


def exact(numbers: object) -> Exact:
    array = np.array(numbers, dtype=object)
    array = array.reshape(-1, 1) if array.ndim < 2 else array
    return np.array([[Fraction(cell) for cell in row] for row in array.tolist()], dtype=object)


def numbers_in(value: Term) -> Exact:
    """Those of a value that the kernel gave."""
    rows = value.rows if isinstance(value, t.Matrix) else ((value,),)
    return exact([[number_shown(cell) for cell in row] for row in rows])


def is_irrational(value: Term) -> bool:
    """The kernel gives such a value as a decimal, and any other as a fraction."""
    return any(isinstance(part, t.Num) and part.text for part in value.walk())


def is_long(numbers: Exact) -> bool:
    """Whether their fractions would tell a reader less than a few decimals do."""
    return bool(max(cell.denominator for cell in numbers.flat) > 10**6)


def is_unwieldy(value: Term) -> bool:
    """Whether it is better rounded than written exactly, if it can be at all."""
    numbers = numbers_in(value)
    return is_irrational(value) or (is_long(numbers) and not all(map(is_decimal, numbers.flat)))


def is_decimal(number: Fraction) -> bool:
    return pow(10, _MOST_PLACES, number.denominator) == 0


def as_decimal(number: Fraction) -> Term:
    """A decimal if it ends, and otherwise a fraction."""
    if number.denominator == 1 or not is_decimal(number):
        return t.num(number)
    whole, part = divmod(int(abs(number) * 10**_MOST_PLACES), 10**_MOST_PLACES)
    size = t.Num(abs(number), f"{whole}.{part:0{_MOST_PLACES}}".rstrip("0"))
    return size if number > 0 else t.Neg(size)


def literal(numbers: Exact, decimal: bool = False) -> Term:
    rows = tuple(tuple(map(as_decimal if decimal else t.num, row)) for row in numbers.tolist())
    return rows[0][0] if numbers.size == 1 else t.Matrix(rows)


def rounded(number: float | Fraction, digits: int = _SHOWN_DIGITS) -> Term:
    """To so many significant digits, with a power of ten only where the zeros would be many."""
    size = Context(digits).normalize(Decimal(f"{abs(float(number)):.{min(digits + 2, 15)}e}"))
    text = f"{size:f}" if -4 <= size.adjusted() < max(digits, 6) else f"{size:e}"
    term = t.Num(Fraction(size), text)
    return t.neg(term) if number < 0 else term


def rounded_each(numbers: Exact, digits: int = _SHOWN_DIGITS) -> Term:
    rows = tuple(tuple(rounded(cell, digits) for cell in row) for row in numbers.tolist())
    return rows[0][0] if numbers.size == 1 else t.Matrix(rows)


def fixed(number: float | Fraction, places: int) -> str:
    """For a column of a table."""
    if abs(number) >= 10 ** (13 - places):
        return f"{float(number):.{places}e}"
    return f"{round(Decimal(f'{float(number):.{places + 2}f}'), places) + 0:f}"


def together(values: Iterable[Value]) -> Value:
    """w = 1 and b = 2, which some languages join otherwise than they do two names."""
    items = tuple(values)
    return phrase("example.both", first=items[0], second=items[1]) if len(items) == 2 else items


def stated(name: Term, value: Term) -> Value:
    """`name` with its value as a sentence gives it: b = 2, b = 1/2 = 0.5, b = 1/3 ≈ 0.33333 or b ≈ 1.4142."""
    numbers = numbers_in(value)
    if is_irrational(value) or is_long(numbers):
        return phrase("example.about", exact=name, decimal=rounded_each(numbers))
    equation = t.Relation(name, "=", value)
    if all(cell.denominator == 1 for cell in numbers.flat):
        return equation
    if all(map(is_decimal, numbers.flat)):
        return phrase("example.equal", exact=equation, decimal=literal(numbers, decimal=True))
    return phrase("example.about", exact=equation, decimal=rounded_each(numbers))
