"""Constructors that tidy as a person would: no `+ 0`, no `1 ·`, no `− −`, no brackets that say nothing.

They keep the order of what they are given, and they never collect like terms or cancel.
"""

from fractions import Fraction

from derive.terms.shapes import SCALAR, Dim, Shape
from derive.terms.tree import Add, Div, Identity, Mul, Neg, Num, Pow, Sym, Term, Transpose, Zero


def num(value: int | Fraction) -> Term:
    """A negative number is a `Neg`, as the reader gives it."""
    return Num(Fraction(value)) if value >= 0 else Neg(Num(Fraction(-value)))


NOUGHT, UNITY = num(0), num(1)


def number_in(term: Term) -> Fraction | None:
    """The value of a literal such as 2, −1 or 1/2."""
    match term:
        case Num(value):
            return value
        case Neg(arg) if (inner := number_in(arg)) is not None:
            return -inner
        case Div(top, bottom) if (above := number_in(top)) is not None and (below := number_in(bottom)):
            return above / below
    return None


def zero(shape: Shape) -> Term:
    return NOUGHT if shape == SCALAR else Zero(shape)


def is_zero(term: Term) -> bool:
    return isinstance(term, Zero) or (isinstance(term, Num) and not term.value)


def add(*terms: Term) -> Term:
    kept = [part for term in terms for part in (term.terms if isinstance(term, Add) else (term,)) if not is_zero(part)]
    if len(kept) > 1:
        return Add(tuple(kept))
    return kept[0] if kept else (terms[0] if terms else NOUGHT)


def neg(term: Term) -> Term:
    return term.arg if isinstance(term, Neg) else term if is_zero(term) else Neg(term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def mul(*factors: Term) -> Term:
    """The product, with its sign in front."""
    kept: list[Term] = []
    negative = False
    for factor in factors:
        while isinstance(factor, Neg):
            factor, negative = factor.arg, not negative
        kept.extend(factor.factors if isinstance(factor, Mul) else () if factor == UNITY else (factor,))
    product = Mul(tuple(kept)) if len(kept) > 1 else kept[0] if kept else UNITY
    if any(is_zero(factor) for factor in kept):
        return zero(product.shape)
    return Neg(product) if negative else product


def div(top: Term, bottom: Term) -> Term:
    if isinstance(top, Neg):
        return neg(div(top.arg, bottom))
    return top if bottom == UNITY or is_zero(top) else Div(top, bottom)


def power(base: Term, exponent: int | Fraction) -> Term:
    return base if exponent == 1 else Pow(base, num(exponent))


def inverse(matrix: Term) -> Term:
    return Pow(matrix, num(-1))


def transpose(term: Term) -> Term:
    if isinstance(term, Transpose):
        return term.arg
    if is_zero(term):
        return zero(term.shape.transposed)
    return term if term.shape == SCALAR or isinstance(term, Identity) else Transpose(term)


def count(size: Dim) -> Term:
    """A size as a number."""
    return add(*[Sym(letter) for letter in size.letters], num(size.constant))
