"""Exact numbers, intervals, and matrices of either: their arithmetic, and how they are written as terms."""

from fractions import Fraction
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from derive import terms as t
from derive.errors import InputError
from derive.kernel.limits import MAX_BITS
from derive.kernel.ratios import fraction
from derive.terms import Term

Value = Any
"""An `fmpq` or `arb` for a number, an `fmpq_mat` or `arb_mat` otherwise."""

PRECISION = 400
"""Bits. Two intervals agree if they overlap and are narrower than `TOLERANCE`, relative to their size."""
TOLERANCE = fmpq(1, 2**200)


class NoValue(InputError):
    """The term has no value at this point. Most are never read, so the parts of the message are joined late."""

    def __str__(self) -> str:
        return " ".join(map(str, self.args))


def entries(value: Value) -> list[Value]:
    return value.entries() if isinstance(value, fmpq_mat | arb_mat) else [value]


def matrix(rows: int, cols: int, cells: list[Value]) -> Value:
    return (arb_mat if any(isinstance(cell, arb) for cell in cells) else fmpq_mat)(rows, cols, cells)


def scaled(value: Value, factor: Value) -> Value:
    return (arb_mat(value) if isinstance(factor, arb) and isinstance(value, fmpq_mat) else value) * factor


def sign_of(number: Value) -> int:
    """0 also for an interval about zero that is narrow enough."""
    if number > 0 or number < 0:
        return 1 if number > 0 else -1
    if isinstance(number, arb) and not number.rad() < TOLERANCE:
        raise NoValue("an interval is too wide to tell")
    return 0


def whole_power(value: Value, times: int) -> Value:
    bits = max(1 if isinstance(entry, arb) else entry.height_bits() for entry in entries(value))
    if times * (bits + len(entries(value))) > MAX_BITS:
        if isinstance(value, fmpq | arb) and times.bit_length() < 64:
            return finite(arb(value) ** times)
        raise NoValue("a number in the formula is too large to compute")
    if isinstance(value, arb) and 0 in value:
        # Arb's own power is not a number on an interval about zero.
        return arb(0, value.abs_upper() ** times) if times and not value.is_zero() else fmpq(not times)
    return value**times


def square_root(value: Value) -> Value:
    if not value >= 0:
        raise NoValue("a root is taken of a negative number")
    if isinstance(value, fmpq) and value.p.is_square() and value.q.is_square():
        return value.sqrt()
    return arb(value).sqrt()


def odd_root(value: Value, degree: int) -> Value:
    if isinstance(value, fmpq) and degree < 100:
        root = fmpq(abs(value.p).root(degree), value.q.root(degree))
        if root**degree == abs(value):
            return root if value > 0 else -root
    return finite(sign_of(value) * abs(arb(value)) ** arb(fmpq(1, degree)))


def elementary(name: str, value: Value) -> Value:
    if name in ("sqrt", "abs"):
        return square_root(value) if name == "sqrt" else abs(value)
    if name == "log" and not value > 0:
        raise NoValue("a logarithm is taken of a number that is not positive")
    if isinstance(value, fmpq) and value == (name == "log"):
        return fmpq(name in ("exp", "cos", "cosh"))
    return finite(getattr(arb(value), "atan" if name == "arctan" else name)())


def finite(value: arb) -> arb:
    if not value.is_finite():
        raise NoValue("a number in the formula is too large to compute")
    return value


def shown(value: Value, digits: int = 6) -> Term:
    """A value as a term; an interval as a decimal."""
    if isinstance(value, fmpq_mat | arb_mat):
        return t.Matrix(tuple(tuple(shown(entry, digits) for entry in row) for row in value.tolist()))
    if isinstance(value, fmpq) and value.height_bits() < 2000:
        return t.num(fraction(value))
    interval = arb(value)
    if not sign_of(interval):
        return t.NOUGHT
    mantissa, _, exponent = abs(interval).mid().str(digits, radius=False).partition("e")
    size: Term = t.Num(Fraction(mantissa), mantissa)
    if exponent:
        size = t.mul(size, t.power(t.num(10), int(exponent)))
    return size if interval > 0 else t.Neg(size)


def number_shown(term: Term) -> Fraction:
    """The number that `shown` wrote, which may be a decimal such as 1.5 · 10²⁰."""
    match term:
        case t.Neg(size):
            return -number_shown(size)
        case t.Mul((mantissa, t.Pow(_, exponent))):
            return number_shown(mantissa) * Fraction(10) ** int(number_shown(exponent))
        case t.Mul((mantissa, ten)):
            return number_shown(mantissa) * number_shown(ten)
    assert isinstance(term, t.Num)
    return term.value
