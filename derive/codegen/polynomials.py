"""A summand as a polynomial in what varies with its index, and the nested sums that this takes apart.

A quantity that is added to something is measured from a centre first. Σ_j (x_i − x_j)² thus becomes a polynomial in
x_j − x̄ with powers of x_i − x̄ as coefficients, which does not cancel on offset data as powers of x itself would.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from derive import terms as t
from derive.codegen.indices import Scope, distinct, entered, free_ranges
from derive.terms import Sym, Term

Monomial: TypeAlias = tuple[int, ...]
"""Sorted positions in a list of atoms."""
Polynomial: TypeAlias = dict[Monomial, Term]

_HIGHEST_DEGREE = 24
_MOST_MONOMIALS = 150


def atoms(term: Term, index: Sym, added: bool = False) -> Iterator[tuple[Term, bool]]:
    """The parts that vary with the index and are no polynomials, each with whether it is added to something."""
    if index not in term.free:
        return
    if (operands := _operands(term, index)) is None:
        yield term, added
    else:
        for operand in operands:
            yield from atoms(operand, index, added or isinstance(term, t.Add))


def expanded(term: Term, index: Sym, known: Mapping[Term, Polynomial]) -> Polynomial | None:
    """The polynomial, given that of each atom. None if it would be too long to pay."""
    if index not in term.free:
        return {(): term}
    if (operands := _operands(term, index)) is None:
        return known[term]
    result: Polynomial = {} if isinstance(term, t.Add) else {(): t.num(-1) if isinstance(term, t.Neg) else t.UNITY}
    for operand in operands:
        if (other := expanded(operand, index, known)) is None:
            return None
        if isinstance(term, t.Add):
            pairs = [*result.items(), *other.items()]
        else:
            pairs = [(tuple(sorted(a + b)), _times(result[a], other[b])) for a in result for b in other]
        result = {}
        for monomial, coefficient in pairs:
            result[monomial] = (
                gathered([result[monomial], coefficient], brackets=False) if monomial in result else coefficient
            )
        if len(result) > _MOST_MONOMIALS or max(map(len, result)) > _HIGHEST_DEGREE:
            return None
    return result


def gathered(terms: list[Term], *, brackets: bool = True) -> Term:
    """The sum, with like terms taken together: 2u − (u − v) is u + v, unless `brackets` are to stay shut."""
    multiples: dict[Term, Fraction] = {}
    pending = [(term, Fraction(1)) for term in reversed(terms)]
    while pending:
        term, times = pending.pop()
        match term:
            case t.Add(parts) if brackets:
                pending += [(part, times) for part in reversed(parts)]
            case t.Neg(arg):
                pending.append((arg, -times))
            case t.Mul((t.Num(value), *others)):
                pending.append((t.mul(*others), times * value))
            case _:
                multiples[term] = multiples.get(term, 0) + times
    return t.add(*[t.mul(t.num(times), term) for term, times in multiples.items() if times])


def _times(left: Term, right: Term) -> Term:
    return t.power(left, 2) if left == right and left.free else t.mul(left, right)


def _operands(term: Term, index: Sym) -> tuple[Term, ...] | None:
    match term:
        case t.Add() | t.Neg() | t.Mul() if all(part.shape == t.SCALAR for part in term.parts):
            return term.parts
        case t.Div(top, bottom) if top != t.UNITY:
            return top, t.Div(t.UNITY, bottom)
        case t.Pow(base, t.Num(value)) if value.denominator == 1 and 0 < value <= _HIGHEST_DEGREE:
            return (base,) * int(value)
    return None


def factored(term: Term) -> Term:
    """The term with outer indices taken out of inner sums wherever the summand allows, which makes it linear in n."""
    ranges = free_ranges(term)
    sums = [part for part in distinct([term]) if isinstance(part, t.Binder)]
    indices = {*ranges, *[each.index for each in sums]}
    return _factored(term, ranges) if any(each.free & indices for each in sums) else term


def _factored(term: Term, scope: Scope) -> Term:
    if not isinstance(term, t.Binder):
        return term.map(lambda part: _factored(part, scope))
    binder, inner = entered(term, scope)
    binder = replace(binder, body=_factored(binder.body, inner))
    index, body, limits = binder.index, binder.body, inner[binder.index]
    skip = binder.skip if isinstance(binder, t.Sum) else None
    skips_a_point = isinstance(skip, Sym) and scope.get(skip) == limits and limits.first == limits.lower
    if body.shape != t.SCALAR or not (body.free & scope.keys() or skips_a_point):
        return binder
    found = list(atoms(body, index))
    if any(atom.free & scope.keys() for atom, _ in found):
        return binder
    centres = {atom: t.Mean(atom, index, limits.first, limits.last) for atom, added in found if added}
    order = list(dict.fromkeys(atom for atom, _ in found))
    known = {
        atom: {(at,): t.UNITY, **({(): centres[atom]} if atom in centres else {})} for at, atom in enumerate(order)
    }
    if (polynomial := expanded(body, index, known)) is None:
        return binder
    columns = [t.sub(atom, centres.get(atom, t.NOUGHT)) for atom in order]

    def total(summand: Term) -> Term:
        if skips_a_point and skip is not None:
            return t.sub(t.Sum(summand, index, binder.lower, binder.upper), t.substitute(summand, {index: skip}))
        return replace(binder, body=summand)

    return t.add(*[t.mul(factor, total(_power_product(part, columns))) for part, factor in polynomial.items()])


def _power_product(monomial: Monomial, columns: list[Term]) -> Term:
    return t.mul(*[t.power(columns[at], monomial.count(at)) for at in dict.fromkeys(monomial)])
