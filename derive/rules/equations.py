"""Equations that are linear in their unknowns: reading off the coefficients, and writing them back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from derive import terms as t
from derive.errors import InputError
from derive.rules.algebra import collected, common_factor, holds, untransposed
from derive.rules.monomials import Monomial, addends, expanded, monomial, product, total
from derive.terms import SCALAR, Context, Relation, Sym, Term


class NotLinear(InputError):
    """An unknown cannot be moved to the end of each term that it is in."""


@dataclass(frozen=True)
class Row:
    """Σ coefficient · unknown = right. A matrix unknown may also have a factor `behind` it, as in A X B = C."""

    coefficients: Mapping[Sym, Term]
    right: Term
    behind: Term | None = None

    @property
    def equation(self) -> Relation:
        behind = [self.behind] if self.behind else []
        left = [times(coefficient, unknown, *behind) for unknown, coefficient in self.coefficients.items()]
        return Relation(t.add(t.zero(self.right.shape), *left), "=", self.right)

    def coefficient(self, unknown: Sym) -> Term:
        return self.coefficients.get(unknown) or t.zero(t.Shape(self.right.shape.rows, unknown.shape.rows))

    def rest(self, unknown: Sym) -> Term:
        """The right side, less the terms in the other unknowns."""
        others = [times(coefficient, other) for other, coefficient in self.coefficients.items() if other != unknown]
        return t.add(self.right, *map(t.neg, others))


def times(coefficient: Term, *factors: Term) -> Term:
    """A bracket stands before the unknown, as in (A + λI)w, and a sum behind it, as in w Σx."""
    if isinstance(coefficient, t.Add) and coefficient.shape == SCALAR:
        return t.mul(coefficient, *factors)
    return product(coefficient, *factors)


def opened(term: Term, unknowns: Sequence[Sym], *, sums: bool = True) -> list[Monomial]:
    """Multiplies out the brackets that hold an unknown, and no others."""
    return expanded(term, lambda bracket: bracket is term or not bracket.free.isdisjoint(unknowns), sums=sums)


def row_of(zero: Term, unknowns: Sequence[Sym], context: Context, *, sums: bool = True) -> Row:
    """The equation `zero` = 0, with the unknowns on the left."""
    sides: dict[Sym, list[tuple[Monomial, tuple[Term, ...]]]] = {unknown: [] for unknown in unknowns}
    constant = []
    for part in opened(zero, unknowns, sums=sums):
        held = [unknown for unknown in unknowns if unknown in part.term.free]
        if held:
            before, behind = _without(part, held[0], context)
            if any(not factor.free.isdisjoint(unknowns) for factor in (before.term, *behind)):
                raise NotLinear(f"{part.term} is not linear in {held[0]}")
            sides[held[0]].append((before, behind))
        else:
            constant.append(-part)
    right = gathered(constant, zero.shape, context)
    sides = {unknown: pairs for unknown, pairs in sides.items() if pairs}
    if len(behinds := {behind for pairs in sides.values() for _, behind in pairs}) > 1 or any(behinds):
        return _two_sided(sides, right, context)
    coefficients = {}
    for unknown, pairs in sides.items():
        shape = t.Shape(zero.shape.rows, unknown.shape.rows) if unknown.shape != SCALAR else zero.shape
        coefficients[unknown] = gathered([before for before, _ in pairs], shape, context)
    return Row({unknown: each for unknown, each in coefficients.items() if not t.is_zero(each)}, right)


def _two_sided(sides: Mapping[Sym, list[tuple[Monomial, tuple[Term, ...]]]], right: Term, context: Context) -> Row:
    (unknown, pairs), *others = sides.items()
    rows, cols = unknown.shape
    if not others and len({before.chain for before, _ in pairs}) == 1:
        behind = gathered([replace(before, chain=after) for before, after in pairs], t.Shape(cols, cols), context)
        return Row({unknown: Monomial(chain=pairs[0][0].chain).term}, right, behind)
    if not others and len({after for _, after in pairs}) == 1:
        before = gathered([before for before, _ in pairs], t.Shape(rows, rows), context)
        return Row({unknown: before}, right, t.mul(*pairs[0][1]))
    raise NotLinear(f"{unknown} is multiplied from the left in one term and from the right in another")


def _without(part: Monomial, unknown: Sym, context: Context) -> tuple[Monomial, tuple[Term, ...]]:
    """What stands before the unknown in a product, and the matrices behind it."""
    if unknown.shape == SCALAR:
        return part * monomial(unknown) ** -1, ()
    runs, rest = part.parted(lambda base: unknown in base.free)
    chain = rest.chain
    if runs.powers and isinstance(run := runs.term, t.Mul):
        mirrored = Monomial(chain=run.factors).transposed.chain
        chain += run.factors if run.factors[-1] == unknown else tuple(untransposed(f, context) for f in mirrored)
    if unknown not in chain or (runs.powers and not isinstance(runs.term, t.Mul)):
        raise NotLinear(f"{unknown} cannot be taken out of {part.term}")
    at = chain.index(unknown)
    return replace(rest, chain=chain[:at]), chain[at + 1 :]


def gathered(parts: list[Monomial], shape: t.Shape, context: Context) -> Term:
    """One entry of a system. The matrices that terms start and end with go outside, as in Xᵀ(I − P)X + λI."""
    if any(fact.sign == "=" for fact in context.facts):
        parts = [replace(part, chain=()) if _is_identity(part.chain, context) else part for part in parts]
    parts = sorted(collected(parts, context), key=lambda part: shape != SCALAR and not part.chain)
    if any(part.chain for part in parts):
        parts = [part if part.chain else replace(part, chain=(t.Identity(shape.rows),)) for part in parts]
    ends = [part.chain[:1] + part.chain[-1:] for part in parts]
    alike = [part for part, end in zip(parts, ends, strict=True) if len(part.chain) > 1 and end == ends[0]]
    if len({part.coefficient for part in parts}) == 1 and parts[0].coefficient.denominator > 1:
        alike = parts
    if len(alike) > 1:
        return t.add(common_factor(alike), *[part.term for part in parts if part not in alike])
    return total(parts, shape) if parts else t.zero(shape)


def _is_identity(chain: tuple[Term, ...], context: Context) -> bool:
    """As QᵀQ is, for orthonormal columns."""
    matrix = t.mul(*chain)
    return (
        len(chain) > 1
        and matrix.shape.is_square
        and holds(Relation(matrix, "=", t.Identity(matrix.shape.rows)), context)
    )


def negated(term: Term) -> Term:
    """With the sign of each term changed, and what is added first."""
    return total(sorted([-part for part in addends(term)], key=lambda part: part.coefficient < 0), term.shape)


def scaled(term: Term, factor: Term) -> Term:
    """Term by term, also where the terms share a bracket with a constant in front."""
    front, bracket = in_front(term)
    if not (isinstance(bracket, t.Add) and any(part.chain or _has_sum(part) for part in addends(bracket))):
        front, bracket = Monomial(), term
    return total([monomial(factor) * front * part for part in addends(bracket)], term.shape)


def without_factor(zero: Term) -> tuple[Fraction, Relation]:
    """The equation `zero` = 0 with no number or minus sign in front, and what it was divided by for that."""
    first, *others = addends(zero)
    front = Fraction(-1 if first.coefficient < 0 else 1) if others else first.coefficient
    return front, Relation(negated(zero) if front == -1 else scaled(zero, t.num(1 / front)), "=", t.zero(zero.shape))


def in_front(term: Term) -> tuple[Monomial, Term]:
    """The number and single letters that a product starts with, such as 1/2n, and the rest of it."""
    letters, rest = monomial(term).parted(lambda base: isinstance(base, Sym))
    return replace(letters, coefficient=rest.coefficient), replace(rest, coefficient=rest.coefficient**0).term


def _has_sum(part: Monomial) -> bool:
    return any(isinstance(base, t.Sum) for base, _ in part.powers)
