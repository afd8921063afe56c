"""What must hold for a term to have a value: each division, inverse, logarithm and root leaves a condition.

An index that is bound in the term is free in its condition, which then holds at each point of the sum.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction

from derive import terms as t
from derive.kernel.survey import Survey, points_between, subterms
from derive.terms import NOUGHT, SCALAR, Relation, Sym, Term


def conditions(terms: Iterable[Term], survey: Survey) -> list[Relation]:
    parts = subterms(terms)
    bound = {part.index for part in parts if isinstance(part, t.Binder)} - set(survey.unknowns)
    partial = [part for part in parts if isinstance(part, t.Div | t.Pow | t.Call | t.Mean)]
    return list(dict.fromkeys(needed for part in partial for needed in _of_node(part, survey, bound)))


def _of_node(term: Term, survey: Survey, bound: set[Sym]) -> Iterator[Relation]:
    match term:
        case t.Div(_, bottom):
            yield from nonzero(bottom)
        case t.Pow(base, exponent):
            literal = t.number_in(exponent)
            if base.shape == SCALAR and not (survey.is_whole(exponent, bound) or is_odd_root(literal)):
                yield Relation(base, "≥" if is_square_root(literal) else ">", NOUGHT)
            elif not survey.never_negative(exponent):
                yield from nonzero(base)
        case t.Call("log", arg):
            yield Relation(arg, ">", NOUGHT)
        case t.Call("sqrt", arg):
            yield Relation(arg, "≥", NOUGHT)
        case t.Call("tan", arg):
            yield Relation(t.Call("cos", arg), "≠", NOUGHT)
        case t.Mean(_, _, lower, upper) if (survey.least(points_between(lower, upper)) or 0) < 1:
            yield Relation(upper, "≥", lower)


def is_odd_root(exponent: Fraction | None) -> bool:
    """x^{1/3} exists for every x."""
    return exponent is not None and exponent.denominator % 2 == 1


def is_square_root(exponent: Fraction | None) -> bool:
    """x^{1/2} and x^{3/2} exist at 0. Any power that is neither whole nor a root needs a positive base."""
    return exponent is not None and exponent > 0 and exponent.denominator == 2


def nonzero(term: Term) -> Iterator[Relation]:
    """Factor by factor, so that dividing by 2S² asks only for S ≠ 0."""
    match term:
        case t.Neg(arg) | t.Div(arg) | t.Pow(arg) | t.Call("sqrt" | "abs", arg):
            yield from nonzero(arg)
        case t.Mul(factors) if len(parts := _square_factors(factors)) > 1:
            for part in parts:
                yield from nonzero(part)
        case _:
            yield Relation(term if term.shape == SCALAR else t.Call("det", term), "≠", NOUGHT)


def _square_factors(factors: tuple[Term, ...]) -> list[Term]:
    numbers, chain = t.split_product(factors)
    return numbers + (chain if all(matrix.shape.is_square for matrix in chain) else [t.Mul(tuple(chain))])
