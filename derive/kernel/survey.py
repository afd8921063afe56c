"""Sorts the symbols of a claim into counts, free indices and real unknowns.

A count is a letter in a shape, in a sum's limits or in a matrix's exponent, or an undeclared n, m or N in any
exponent; it is a whole number from 1 up.
A free index, the k of x_k, is any one point of its data.
"""

from collections.abc import Container, Iterable, Sequence
from fractions import Fraction
from math import ceil, floor

from derive import terms as t
from derive.terms import ONE, SCALAR, UNITY, Dim, Relation, Sym, Term

Range = tuple[Term, Term]
_COUNTING = frozenset(map(Sym, "nmN"))


def subterms(terms: Iterable[Term]) -> list[Term]:
    """Each distinct subterm once, in reading order."""
    seen: dict[Term, None] = {}
    pending = list(terms)[::-1]
    while pending:
        term = pending.pop()
        if term not in seen:
            seen[term] = None
            pending.extend(term.parts[::-1])
    return list(seen)


def indexed_sizes(entry: t.Entry) -> list[tuple[Term, Dim]]:
    """Each index with the size that it runs through."""
    rows, cols = entry.base.shape
    sizes = (cols,) if rows == ONE and len(entry.indices) == 1 else (rows, cols)
    return list(zip(entry.indices, sizes, strict=False))


def points_between(lower: Term, upper: Term) -> Term:
    return upper if lower == UNITY else t.add(upper, t.neg(lower), UNITY)


class Survey:
    def __init__(self, terms: Sequence[Term], facts: Sequence[Relation]) -> None:
        self.sides = sides = [*terms, *[side for fact in facts for side in (fact.left, fact.right)]]
        self.parts = subterms(sides)
        free = frozenset().union(*[side.free for side in sides])
        declared = frozenset().union(*[side.free for side in sides[len(terms) :]])
        self.dimensions: dict[Sym, None] = {}
        self.sizes: set[Dim] = set()
        counts: dict[Sym, None] = {}
        places: list[tuple[Term, Dim]] = []
        for part in self.parts:
            if isinstance(part, t.Num | t.Add | t.Mul | t.Neg | t.Div):
                continue
            match part:
                case Sym() | t.Identity() | t.Ones() | t.Zero() | t.Unit() | t.Apply() if part.shape != SCALAR:
                    self.dimensions.update((Sym(letter), None) for size in part.shape for letter in size.letters)
                    self.sizes.update(part.shape)
                case t.Binder(_, _, lower, upper):
                    counts.update(dict.fromkeys(_ordered((lower.free | upper.free) & free)))
                case t.Pow(base, exponent) if base.shape != SCALAR:
                    counts.update(dict.fromkeys(_ordered(exponent.free & free)))
                case t.Pow(_, exponent):
                    counts.update(dict.fromkeys(_ordered(exponent.free & free & _COUNTING - declared)))
            match part:
                case t.Entry():
                    places += indexed_sizes(part)
                case t.Unit(index, size):
                    places.append((index, size))
                case t.Sum(skip=Term() as skip, upper=Sym(name)):
                    places.append((skip, Dim.of(name)))
        self.counts = [count for count in self.dimensions | counts if count.shape == SCALAR]
        self.indices: dict[Sym, Range] = {}
        for index, size in places:
            for symbol in _ordered(index.free & free):
                if symbol not in self.counts and symbol.shape == SCALAR:
                    self.indices.setdefault(symbol, self._range(size))
        whole = {*self.counts, *self.indices}
        self.unknowns = [part for part in self.parts if isinstance(part, Sym) and part in free and part not in whole]
        self.functions = list(dict.fromkeys(part.name for part in self.parts if isinstance(part, t.Apply)))
        self.minimum = {count: Fraction(1) for count in self.counts}
        for fact in facts:
            self._raise_minimum(fact)
        self.minimum.update((index, t.number_in(lower) or Fraction(0)) for index, (lower, _) in self.indices.items())

    def _range(self, size: Dim) -> Range:
        """From 1, unless the claim's own sums count this data from 0."""
        for part in self.parts:
            if isinstance(part, t.Binder) and part.lower == t.NOUGHT and part.upper.free == t.count(size).free:
                return part.lower, part.upper
        return UNITY, t.count(size)

    def _raise_minimum(self, fact: Relation) -> None:
        fact = upright(fact)
        bound = t.number_in(fact.right)
        if isinstance(fact.left, Sym) and fact.left in self.minimum and bound is not None and fact.sign in "=≥>":
            least = floor(bound) + 1 if fact.sign == ">" else ceil(bound)
            self.minimum[fact.left] = max(self.minimum[fact.left], Fraction(least))

    def least(self, term: Term) -> Fraction | None:
        """The smallest value of a sum of counts and numbers, such as 2n − 1."""
        if (literal := t.number_in(term)) is not None:
            return literal
        match term:
            case Sym():
                return self.minimum.get(term)
            case t.Add(parts) | t.Mul(parts):
                values = [value for part in parts if (value := self.least(part)) is not None]
                if len(values) == len(parts) and isinstance(term, t.Add):
                    return sum(values, Fraction(0))
                if len(values) == len(parts) == 2 and min(values) >= 0:
                    return values[0] * values[1]
        return None

    def never_negative(self, term: Term) -> bool:
        least = self.least(term)
        return least is not None and least >= 0

    def is_whole(self, term: Term, bound: Container[Term] = ()) -> bool:
        """Whether the term is a whole number by its form; `bound` are the indices of the sums around it."""
        match term:
            case t.Num(value):
                return value.denominator == 1
            case Sym():
                return term in self.minimum or term in bound
            case t.Add() | t.Neg() | t.Mul():
                return all(self.is_whole(part, bound) for part in term.parts)
        return False


def upright(relation: Relation) -> Relation:
    """a < b as b > a."""
    if relation.sign in "<≤":
        return Relation(relation.right, ">" if relation.sign == "<" else "≥", relation.left)
    return relation


def _ordered(symbols: Iterable[Sym]) -> list[Sym]:
    # A set's order changes from run to run; a verdict must not.
    return sorted(symbols, key=lambda symbol: symbol.name)
