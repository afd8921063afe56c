"""Proves a relation from facts, by exact algebra. It does not ask whether the facts can hold together.

An equation is proved if the difference of its sides has the normal form 0, or comes to it
- by the equations among the facts (it lies in their ideal, perhaps after multiplying by what is not zero),
- after multiplying through by a matrix whose inverse it holds, or
- entry by entry.
An inequality is proved by the signs of its parts.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain
from math import lcm
from typing import Any

from flint import fmpz_mpoly_ctx, fmpz_mpoly_vec

from derive import terms as t
from derive.errors import TooLarge
from derive.kernel.algebra import Algebra
from derive.kernel.conditions import conditions, nonzero
from derive.kernel.limits import Undecidable
from derive.kernel.ratios import OutOfAtoms, Polynomial, Ratio, times
from derive.kernel.signs import Signs
from derive.kernel.survey import upright
from derive.kernel.words import Poly
from derive.terms import ONE, SCALAR, Relation, Shape, Term

CAPACITIES = (24, 96, 384)
"""The numbers of atoms tried in turn; small rings are faster."""
BASIS_LIMITS = (24, 400, 400)
"""For a Gröbner basis: polynomials, monomials in each, bits in a coefficient. An unfinished basis is still sound."""
COMPLETION_ROUNDS = 2


def prove(claim: Relation, facts: Sequence[Relation], signs: Signs) -> list[Relation] | None:
    """The conditions that the proof adds to the claim's own, or None if there is no proof."""
    if signs.show(claim):
        return []
    for written_out in (False, True) if _has_fixed_size(signs.survey.parts) else (False,):
        for goal in _forms(claim):
            with suppress(Undecidable, ZeroDivisionError, TooLarge, RecursionError):
                for capacity in CAPACITIES:
                    with suppress(OutOfAtoms):
                        proof = _Proof(Algebra(signs, capacity, written_out), facts, goal)
                        if proof.succeeds():
                            return proof.added_conditions()
                        break
    return None


def _has_fixed_size(parts: Sequence[Term]) -> bool:
    return any(
        (isinstance(part, t.Binder) and not part.upper.free)
        or any(size != ONE and not size.letters for size in part.shape)
        for part in parts
    )


def _forms(claim: Relation) -> Iterator[Relation]:
    """The claim, then M⁻¹ = N as MN = I, which needs no inverse of a matrix of blocks."""
    yield claim
    for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
        match side:
            case t.Pow(t.Matrix() as matrix, exponent) if claim.sign == "=" and t.number_in(exponent) == -1:
                yield Relation(t.Mul((matrix, other)), "=", t.Identity(side.shape.rows))


def learn(algebra: Algebra, facts: Sequence[Relation]) -> None:
    """Tells the algebra the facts: those about matrices first, shortest first, as they shape the atoms of the rest."""
    for fact in sorted(map(upright, facts), key=lambda f: (f.left.shape == SCALAR, f.sign != "≻", _length(f))):
        gap = t.sub(fact.left, fact.right)
        with suppress(Undecidable, ZeroDivisionError):
            if fact.sign == "=":
                for instance in chain(_instances(gap, algebra), _consequences(fact)):
                    _relate(algebra, instance)
            elif gap.shape != SCALAR:
                if fact.sign in "≻⪰":
                    _relate(algebra, t.sub(t.Transpose(gap), gap))
            elif ratio := algebra.scalar(gap):
                if fact.sign in "≠>≻":
                    algebra.nonzero.append(ratio.top)
                if fact.sign != "≠":
                    algebra.functions.not_negative.add(ratio.key)
                    algebra.positive.append((ratio, fact.sign in ">≻"))


def _instances(zero: Term, algebra: Algebra) -> Iterator[Term]:
    """A fact about every point holds at each free index with the same range, and so does its sum."""
    yield zero
    indices = algebra.signs.survey.indices
    general = [index for index in indices if index in zero.free]
    if len(general) == 1:
        (index,) = general
        yield t.Sum(zero, index, *indices[index])
        yield from (t.substitute(zero, {index: k}) for k in indices if k != index and indices[k] == indices[index])
        if zero.shape == SCALAR:
            algebra.pointwise.append((index, zero))
            algebra.forget()


def _consequences(equation: Relation) -> Iterator[Term]:
    """Of square matrices with AB = I, also BA = I and det A · det B = 1."""
    match equation.left, equation.right:
        case t.Mul((a, b)), t.Identity() as identity if a.shape == b.shape == identity.shape:
            yield t.sub(t.Mul((b, a)), identity)
            yield t.sub(t.Mul((t.Call("det", a), t.Call("det", b))), t.UNITY)


def _relate(algebra: Algebra, zero: Term) -> None:
    words = algebra.words
    cells = [cell for row in algebra.grid(zero).cells for cell in row]
    for cell in cells + [words.transpose(cell) for cell in cells if zero.shape != SCALAR]:
        words.relate(words.multiply(cell, {(): algebra.field.one}))
    if zero.shape != SCALAR:
        algebra.forget()


class _Proof:
    def __init__(self, algebra: Algebra, facts: Sequence[Relation], goal: Relation) -> None:
        self.algebra, self.field, self.words = algebra, algebra.field, algebra.words
        self.survey, self.goal = algebra.signs.survey, upright(goal)
        self.facts = facts
        self.is_rational = not any(
            isinstance(p, t.Call | t.Norm | t.Apply) or _is_radical(p) for p in self.survey.parts
        )
        # Signs only matter to an identity through a function, an inverse or a declared equation.
        inverts = any(isinstance(p, t.Pow) and p.shape != SCALAR for p in self.survey.parts)
        needs_signs = goal.sign != "=" or inverts or not self.is_rational or any(f.sign == "=" for f in facts)
        learn(algebra, [fact for fact in facts if needs_signs or fact.left.shape != SCALAR])

    def added_conditions(self) -> list[Relation]:
        divisors = [self.field.term(self.field.whole(divisor.top)) for divisor in self.words.divisors]
        return [condition for d in divisors for condition in nonzero(d) if not self._by_continuity(condition.left)]

    def _by_continuity(self, divisor: Term) -> bool:
        """A rational identity that holds wherever an unconstrained symbol is not zero holds where it is zero too."""
        free = not any(divisor in fact.left.free | fact.right.free for fact in self.facts)
        return self.is_rational and free and divisor in self.survey.unknowns

    def succeeds(self) -> bool:
        gap = t.sub(self.goal.left, self.goal.right)
        if self.goal.sign != "=":
            return self._has_sign(gap)
        for _ in range(COMPLETION_ROUNDS + 1):
            if self._vanishes(gap):
                return True
            if not (self.algebra.summation.grown or self.words.complete()):
                break
            self.algebra.forget()
        return False

    def _vanishes(self, gap: Term) -> bool:
        grid = self.algebra.grid(gap)
        return all(
            self._block_vanishes(cell, Shape(height, width))
            for row, height in zip(grid.cells, grid.rows, strict=True)
            for cell, width in zip(row, grid.cols, strict=True)
        )

    def _block_vanishes(self, poly: Poly, shape: Shape, depth: int = 2) -> bool:
        words = self.words
        if all(map(self._is_zero, poly.values())):
            return True
        if shape == SCALAR or not depth:
            return False
        letters = dict.fromkeys(letter for word in poly for letter in word)
        if any(isinstance(words.upright(letter), t.Sum) for letter in letters):
            entry = words.term(poly, shape)
            for name, size in zip(("row", "column"), shape, strict=True):
                if size != ONE:
                    span = self.algebra.summation.span(t.UNITY, t.count(size))
                    entry = t.mul(t.transpose(entry), t.Unit(self.algebra.summation.index(span, entry.free), size))
                elif name == "row":
                    entry = t.transpose(entry)
            if self._is_zero(self.algebra.scalar(entry)):
                return True
        for letter in words.letters[:]:
            if (matrix := letter.inverts) is not None:
                if letter.shape.rows == shape.rows and self._block_vanishes(
                    words.multiply(matrix, poly), shape, depth - 1
                ):
                    return True
                if letter.shape.cols == shape.cols and self._block_vanishes(
                    words.multiply(poly, matrix), shape, depth - 1
                ):
                    return True
        return False

    def _is_zero(self, ratio: Ratio) -> bool:
        top = self.field.reduced(ratio).top
        if top.is_zero():
            return True
        zeros = [zero.top for zero in self.words.vanishing]
        if not zeros:
            return False
        if any((top % zero).is_zero() for zero in zeros):
            return True
        return _in_ideal(top, zeros + self._root_relations(), self._not_zero)

    def _root_relations(self) -> list[Polynomial]:
        field = self.field
        return [(field.whole(field.ring.gen(place)) ** k - power).top for place, (k, power) in field.roots.items()]

    @cached_property
    def _not_zero(self) -> Polynomial:
        """The product of what the facts and the claim's own conditions say is not zero."""
        sides = [side for relation in (self.goal, *self.facts) for side in (relation.left, relation.right)]
        free = frozenset().union(*[side.free for side in sides]) - {
            p.index for p in self.survey.parts if isinstance(p, t.Binder)
        }
        factors = [*self.algebra.nonzero, *[self.algebra.scalar(count).top for count in self.survey.counts]]
        for condition in conditions(sides, self.survey):
            if condition.sign in "≠>" and condition.left.free <= free:
                with suppress(Undecidable):
                    factors.append(self.algebra.scalar(condition.left).top)
        product = self.field.unit
        for factor in factors:
            product = times(product, factor / factor.gcd(product))
        return product

    def _has_sign(self, gap: Term) -> bool:
        algebra, sign = self.algebra, self.goal.sign
        if gap.shape != SCALAR:
            return sign in "≻⪰" and algebra.signs.positive(algebra.blocks.term(algebra.grid(gap)), sign == "≻")
        ratio = algebra.scalar(gap)
        if sign == "≠" and algebra.is_nonzero(ratio):
            return True
        if not ratio:
            return sign in "≥⪰"
        strict = sign not in "≥⪰"
        if self._shows_positive(ratio, strict):
            return True
        for known, known_strictly in algebra.positive:
            multiple = ratio / known
            # What may be zero cannot be divided by.
            exact = known_strictly or (not strict and multiple.bottom == ratio.bottom)
            if exact and self._shows_positive(multiple, strict):
                return True
            if self._shows_positive(ratio - known, strict and not known_strictly):
                return True
        return False

    def _shows_positive(self, ratio: Ratio, strict: bool) -> bool:
        signs, term = self.algebra.signs, self.field.term
        if signs.positive(term(ratio), strict):
            return True
        return bool(ratio) and all(
            signs.positive(t.power(term(factor), k), strict) for factor, k in self.algebra.functions.factors(ratio)
        )


def _is_radical(term: Term) -> bool:
    return isinstance(term, t.Pow) and (t.number_in(term.exponent) or Fraction(1, 2)).denominator != 1


def _length(fact: Relation) -> int:
    return sum(1 for side in (fact.left, fact.right) for _ in side.walk())


def _in_ideal(target: Polynomial, zeros: Sequence[Polynomial], not_zero: Polynomial) -> bool:
    """Whether not_zero^k · target is a combination of the zeros, for k up to 3."""
    if max(map(len, [*zeros, not_zero])) > BASIS_LIMITS[1] or max(zero.total_degree() for zero in zeros) > 12:
        return False
    ring = fmpz_mpoly_ctx.get(("a", target.context().nvars()), "degrevlex")

    def integral(polynomial: Polynomial) -> Any:
        scale = lcm(*[int(c.q) for c in polynomial.coeffs()])
        return ring.from_dict({exponents: (c * scale).p for exponents, c in polynomial.terms()})

    basis, _ = fmpz_mpoly_vec([integral(zero) for zero in zeros], ring).buchberger_naive(limits=BASIS_LIMITS)
    rest = integral(target).reduction_primitive_part(basis)
    for _ in range(3):
        if rest.is_zero() or len(rest) > BASIS_LIMITS[1]:
            break
        rest = (rest * integral(not_zero)).reduction_primitive_part(basis)
    return bool(rest.is_zero())
