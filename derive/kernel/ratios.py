"""Rational functions over the rationals, in atoms.

An atom is anything that the algebra cannot take apart: a symbol, Σx, uᵀAv, log u. Atoms are treated as independent
unknowns, so an identity in them is an identity in whatever they stand for; the converse fails, which is why a normal
form that is not zero refutes nothing. Each atom keeps a term that it is the normal form of.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from math import comb

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from derive import terms as t
from derive.errors import TooLarge
from derive.kernel.limits import ALGEBRA_STEPS, MAX_BITS, MAX_DEGREE, MAX_MONOMIALS, Budget
from derive.terms import Sym, Term

Polynomial = fmpq_mpoly


class OutOfAtoms(Exception):
    """A polynomial ring has a fixed number of variables: start again in a larger one."""


class Ratio:
    """In lowest terms with a monic denominator, so that equal functions have equal keys."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial) -> None:
        if not bottom.is_one():
            if bottom.is_zero():
                raise ZeroDivisionError
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, bottom

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        common = self.bottom.gcd(other.bottom)
        mine, theirs = self.bottom / common, other.bottom / common
        return Ratio(times(self.top, theirs) + times(other.top, mine), times(self.bottom, theirs))

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        return Ratio(times(self.top, other.top), times(self.bottom, other.bottom))

    def __truediv__(self, other: Ratio) -> Ratio:
        return Ratio(times(self.top, other.bottom), times(self.bottom, other.top))

    def __pow__(self, exponent: int) -> Ratio:
        top, bottom = (self.top, self.bottom) if exponent >= 0 else (self.bottom, self.top)
        return Ratio(_raised(top, abs(exponent)), _raised(bottom, abs(exponent)))

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    @property
    def key(self) -> str:
        return f"{self.top}|{self.bottom}"

    @property
    def constant(self) -> Fraction | None:
        if not (self.top.is_constant() and self.bottom.is_one()):
            return None
        return fraction(self.top.leading_coefficient())


def fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def rational(number: Fraction | int) -> fmpq:
    return fmpq(number.numerator, number.denominator)


def times(left: Polynomial, right: Polynomial) -> Polynomial:
    if right.is_one() or left.is_one():
        return right if left.is_one() else left
    _require_small(len(left) * len(right) // 100, 0)
    product = left * right
    _require_small(len(product), int(product.total_degree()))
    return product


def _raised(base: Polynomial, exponent: int) -> Polynomial:
    if base.is_one() or exponent == 1:
        return base
    if exponent * max([c.height_bits() for c in base.coeffs()], default=0) > MAX_BITS:
        raise TooLarge(f"a number in the formula has more than {MAX_BITS:,} binary digits")
    degree = max(0, int(base.total_degree())) * exponent
    _require_small(0, degree)
    if len(base) > 1:
        variables = sum(1 for d in base.degrees() if d > 0)
        _require_small(min(comb(len(base) + exponent - 1, exponent), comb(variables + degree, variables)), 0)
    return base**exponent


def _require_small(monomials: int, degree: int) -> None:
    if monomials > MAX_MONOMIALS or degree > MAX_DEGREE:
        raise TooLarge(f"multiplied out, the formula passes {MAX_MONOMIALS:,} terms or degree {MAX_DEGREE:,}")


class Field:
    """The atoms met so far in one claim."""

    def __init__(self, capacity: int) -> None:
        self.ring = fmpq_mpoly_ctx.get(("a", capacity), "lex")
        self.budget = Budget(ALGEBRA_STEPS)
        self.unit = self.ring.constant(1)
        self.zero, self.one = self.number(0), self.number(1)
        self.places: dict[Hashable, int] = {}
        self.keys: list[Hashable] = []
        self.terms: list[Term] = []
        self.roots: dict[int, tuple[int, Ratio]] = {}
        """For an atom s with s^k = r, its k and r."""

    def number(self, value: Fraction | int) -> Ratio:
        return self.whole(self.ring.constant(rational(value)))

    def whole(self, polynomial: Polynomial) -> Ratio:
        return Ratio(polynomial, self.unit)

    def atom(self, key: Hashable, term: Callable[[], Term]) -> Ratio:
        if key not in self.places:
            if len(self.terms) == self.ring.nvars():
                raise OutOfAtoms
            self.places[key] = len(self.terms)
            self.keys.append(key)
            self.terms.append(term())
        return self.whole(self.ring.gen(self.places[key]))

    def root(self, key: Hashable, term: Callable[[], Term], degree: int, power: Ratio) -> Ratio:
        atom = self.atom(key, term)
        self.roots[self.places[key]] = degree, power
        return atom

    def relate(self, zero: Polynomial, places: Sequence[int]) -> None:
        """Takes `zero` = 0 as the value of a power of one of these atoms, as y² − y = 0 gives y² = y."""
        for place in places:
            exponents, lead = list(self.split(zero, [place]))[-1]
            if lead.is_constant() and isinstance(self.terms[place], t.Entry):
                rest = self.monomial(exponents) - zero / lead
                self.roots.setdefault(place, (exponents[place], self.whole(rest)))
                return

    def present(self, polynomial: Polynomial) -> list[int]:
        return [place for place, degree in enumerate(polynomial.degrees()[: len(self.terms)]) if degree > 0]

    def depending(self, polynomial: Polynomial, index: Sym) -> list[int]:
        return [place for place in self.present(polynomial) if index in self.terms[place].free]

    def split(self, polynomial: Polynomial, places: Sequence[int]) -> Iterator[tuple[dict[int, int], Polynomial]]:
        """The polynomial as monomials in these atoms, each as its exponents, with coefficients in the other atoms."""
        if not places:
            yield {}, polynomial
            return
        atom, exponent = self.ring.gen(places[0]), 0
        while not polynomial.is_zero():
            self.budget.spend()
            polynomial, rest = divmod(polynomial, atom)
            if not rest.is_zero():
                for exponents, coefficient in self.split(rest, places[1:]):
                    yield ({places[0]: exponent, **exponents} if exponent else exponents), coefficient
            exponent += 1

    def monomial(self, exponents: dict[int, int]) -> Polynomial:
        product = self.unit
        for place, exponent in exponents.items():
            product = product * self.ring.gen(place) ** exponent
        return product

    def reduced(self, ratio: Ratio) -> Ratio:
        """With (√u)² put back as u, and likewise for every root."""
        for place, (degree, power) in reversed(self.roots.items()):
            if max(ratio.top.degrees()[place], ratio.bottom.degrees()[place]) >= degree:
                sides = []
                for side in (ratio.top, ratio.bottom):
                    total = self.zero
                    for exponents, coefficient in self.split(side, [place]):
                        whole, rest = divmod(exponents.get(place, 0), degree)
                        total += self.whole(coefficient * self.monomial({place: rest})) * power**whole
                    sides.append(total)
                return self.reduced(sides[0] / sides[1])
        return ratio

    def term(self, ratio: Ratio) -> Term:
        return t.div(self._polynomial_term(ratio.top), self._polynomial_term(ratio.bottom))

    def _polynomial_term(self, polynomial: Polynomial) -> Term:
        self.budget.spend(len(polynomial))
        present = self.present(polynomial)
        return t.add(
            *[
                t.mul(t.num(fraction(c)), *[t.power(self.terms[k], int(e[k])) for k in present if e[k]])
                for e, c in polynomial.terms()
            ]
        )
