"""Lifts out of a formula the numbers that depend on the data through sums of polynomials alone, and gets them right.

Each such sum is a combination of moments, which one pass over the data gives. The moments come with their errors and
the rest is done in ball arithmetic, so it shows when a result has fewer than 13 digits; the moments are then summed
again, more closely or exactly. A part that is no polynomial, such as sin x_i, is rounded to float64 and from then on
counts as data.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from math import nan
from typing import Any

from flint import arb, ctx

from derive import terms as t
from derive.codegen.backends import BALLS, EXACT_BITS, is_rounding
from derive.codegen.emitter import Emitter
from derive.codegen.exponentials import stabilised
from derive.codegen.indices import distinct, free_ranges
from derive.codegen.polynomials import Monomial, Polynomial, atoms, expanded
from derive.codegen.summation import Summation, Sums
from derive.terms import Relation, Sym, Term

_TRUSTED_BITS = 43
"""A quick test for 13 digits, on the safe side."""
_WORKING_BITS = 192

_Tables = Sequence[Sequence[arb]]


class Vanishes(ArithmeticError):
    """The condition in `args[0]`, that a divisor is not 0, fails."""


class _Table:
    """The atoms and monomials of the sums up to one limit. In an atom, each datum is a number, called a cell."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.centred: dict[Term, bool] = {}
        self.moments: dict[Monomial, Sym] = {}

    def centre(self, at: int) -> Sym:
        return Sym(f"centre {at} of {self.name}")

    def polynomial(self, atom: Term) -> Polynomial:
        at = list(self.centred).index(atom)
        return {(at,): t.UNITY, (): self.centre(at)} if self.centred[atom] else {(at,): t.UNITY}

    def moment(self, monomial: Monomial) -> Sym:
        return self.moments.setdefault(monomial, Sym(f"moment {monomial} of {self.name}"))

    def symbols(self) -> list[Sym]:
        return [*map(self.centre, range(len(self.centred))), *self.moments.values()]

    def data(self) -> list[Sym]:
        cells = frozenset().union(*[atom.free for atom in self.centred])
        return sorted(cells, key=lambda cell: cell.name)


class Moments:
    """`rest` is the given terms with a symbol of `lifted` in place of each number that `values` computes."""

    def __init__(self, terms: Sequence[Term], names: Mapping[Sym, str]) -> None:
        self._numbers = frozenset(symbol for symbol in names if symbol.shape == t.SCALAR)
        self._tables: dict[Term, _Table] = {}
        self._cells: dict[Sym, Sym] = {}
        self._rewritten: dict[Term, Term | None] = {}
        self._divisors: dict[Term, Term] = {}
        self._found: dict[Term, Sym] = {}
        self._choose_centres([part for part in distinct(terms) if isinstance(part, t.Binder)])
        self.rest = [self._lift(term, frozenset(free_ranges(term))) for term in terms]
        self.lifted = list(self._found.values())
        tables = [table for table in self._tables.values() if table.moments]
        self._summations = [
            (_summation(table), [names[self._cells[cell]] for cell in table.data()]) for table in tables
        ]
        given = [
            symbol for symbol in names if symbol in self._numbers and any(symbol in term.free for term in self._found)
        ]
        self._given = [names[symbol] for symbol in given]
        self._symbols = [*given, *[symbol for table in tables for symbol in table.symbols()]]
        self._values = _compiled(self._symbols, [self._rewritten[term] or term for term in self._found])
        self.summed = {names[self._cells[atom]] for table in tables for atom in table.centred if isinstance(atom, Sym)}
        """The data that is summed as it is, in which a NaN or an infinity is sure to show."""

    def values(self, given: Mapping[str, Any]) -> list[float]:
        """NaN for a value that there is not. Raises `Vanishes` if a divisor is 0 to within the rounding of the data."""
        numbers = [arb(given[name]) for name in self._given]
        data = [(summation, [given[name] for name in names]) for summation, names in self._summations]
        with ctx.workprec(_WORKING_BITS):
            sums = [summation.estimated(arrays) for summation, arrays in data]
            bits = 0
            while True:
                values = self._at(numbers, [each.balls for each in sums])
                if (kept := min(map(arb.rel_accuracy_bits, values))) >= _TRUSTED_BITS:
                    return list(map(float, values))
                bits = max(bits, kept)
                # Only where the balls keep each divisor away from 0 is a small error sure to have a small effect.
                if any(each.variants for each in sums) and all(map(arb.is_finite, values)):
                    values = self._to_first_order(numbers, sums)
                if all(map(_has_13_digits, values)):
                    return [float(value) + 0.0 for value in values]
                if not any(each.closer for each in sums):
                    break
                sums = [each.closer() if each.closer else each for each in sums]
        with ctx.workprec(EXACT_BITS):
            exact = [summation.exact(arrays) for summation, arrays in data]
            if bits < _TRUSTED_BITS // 4 and self._divisors:
                self._require_divisors(numbers, exact, [each.exact(arrays, jiggle=True) for each, arrays in data])
            return [float(value) if value.is_finite() else nan for value in self._at(numbers, exact)]

    def _at(self, numbers: Sequence[arb], tables: _Tables) -> Sequence[arb]:
        values: Sequence[arb] = self._values(BALLS, *chain(numbers, *tables))
        return values

    def _to_first_order(self, numbers: Sequence[arb], sums: Sequence[Sums]) -> Sequence[arb]:
        """The values, with the effect of each error on its own. Balls count one twice where it really cancels."""
        with ctx.workprec(EXACT_BITS):
            variants = [each.variants() if each.variants else [each.balls] for each in sums]
            middle = [each[0] for each in variants]
            values = centres = self._at(numbers, middle)
            for at, each in enumerate(variants):
                for variant in each[1:]:
                    moved = zip(
                        values, centres, self._at(numbers, [*middle[:at], variant, *middle[at + 1 :]]), strict=True
                    )
                    values = [value + arb(0, 1) * (after - before) for value, before, after in moved]
        return values

    @cached_property
    def _divisor_values(self) -> Callable[..., Any]:
        return _compiled(self._symbols, list(self._divisors.values()))

    def _require_divisors(self, numbers: Sequence[arb], exact: _Tables, jiggled: _Tables) -> None:
        pairs = zip(*[self._divisor_values(BALLS, *chain(numbers, *each)) for each in (exact, jiggled)], strict=True)
        for divisor, pair in zip(self._divisors, pairs, strict=True):
            if is_rounding(*pair):
                raise Vanishes(Relation(divisor, "≠", t.NOUGHT))

    def _choose_centres(self, sums: Sequence[t.Binder]) -> None:
        """An atom is centred, unless it is a factor, as a weight is, and nowhere added to anything."""
        uses = [(each, *use) for each in sums for use in self._atoms(each) or ()]
        addends = {atom for _, _, atom, added in uses if added}
        factors = {atom for each, written, atom, _ in uses if written != each.body}
        for each, _, atom, _ in uses:
            table = self._tables.setdefault(each.upper, _Table(str(len(self._tables))))
            table.centred[atom] = atom in addends or atom not in factors
        self._rewritten |= {centre: centre for table in self._tables.values() for centre in table.symbols()}

    def _lift(self, term: Term, indices: frozenset[Sym]) -> Term:
        if not term.free & indices and not term.free <= self._numbers and self._in_moments(term) is not None:
            return self._found.setdefault(term, Sym(f"lifted {len(self._found)}"))
        inner = indices | {term.index} if isinstance(term, t.Binder) else indices
        return term.map(lambda part: self._lift(part, inner))

    def _in_moments(self, term: Term) -> Term | None:
        if term not in self._rewritten:
            self._rewritten[term] = self._rewrite(term)
        return self._rewritten[term]

    def _rewrite(self, term: Term) -> Term | None:
        if term.shape != t.SCALAR:
            return None
        if isinstance(term, t.Binder):
            return self._sum(term)
        if isinstance(term, Sym):
            return term if term in self._numbers else None
        if isinstance(term, t.Entry) or any(self._in_moments(part) is None for part in term.parts):
            return None
        rewritten = term.map(lambda part: self._rewritten[part] or part)
        if isinstance(term, t.Div | t.Pow):
            at = int(isinstance(term, t.Div))
            if (at or (t.number_in(term.parts[1]) or 0) < 0) and not term.parts[at].free <= self._numbers:
                self._divisors[term.parts[at]] = rewritten.parts[at]
        return rewritten

    def _sum(self, binder: t.Binder) -> Term | None:
        if (found := self._atoms(binder)) is None:
            return None
        table = self._tables.get(binder.upper, _Table(""))
        polynomial = expanded(
            binder.body, binder.index, {written: table.polynomial(atom) for written, atom, _ in found}
        )
        if polynomial is None or any(self._in_moments(factor) is None for factor in polynomial.values()):
            return None
        total = t.add(
            *[
                t.mul(self._rewritten[factor] or factor, table.moment(monomial) if monomial else binder.upper)
                for monomial, factor in polynomial.items()
            ]
        )
        return t.Div(total, binder.upper) if isinstance(binder, t.Mean) else total

    def _atoms(self, binder: t.Binder) -> list[tuple[Term, Term, bool]] | None:
        """Each atom as written and in cells, and whether it is added. None unless the sum is over all the data."""
        skips = isinstance(binder, t.Sum) and binder.skip is not None
        if skips or binder.lower != t.UNITY or binder.upper not in self._numbers or binder.shape != t.SCALAR:
            return None
        found = []
        for written, added in atoms(binder.body, binder.index):
            cells = dict(self._cells_in(written, binder))
            atom = t.substitute(written, cells)
            if not atom.free <= set(cells.values()) or any(isinstance(part, t.Binder) for part in atom.walk()):
                return None
            found.append((written, atom, added))
        return found

    def _cells_in(self, atom: Term, binder: t.Binder) -> Iterator[tuple[Term, Term]]:
        for part in atom.walk():
            match part:
                case t.Entry(Sym(name, (rows, t.ONE)) as data, (binder.index,)) if t.count(rows) == binder.upper:
                    cell = Sym(f"{name} at one of {rows} points")
                    self._cells[cell] = data
                    yield part, cell


def _has_13_digits(ball: arb) -> bool:
    """A ball has them too if all of it rounds to 0."""
    return bool(ball.rad() * 10**13 <= ball.abs_lower()) or not float(ball.abs_upper())


def _summation(table: _Table) -> Summation:
    emitter = Emitter.numbered(table.data())
    columns = [emitter.array(stabilised(atom)) for atom in table.centred]
    return Summation(list(emitter.variables.values()), columns, list(table.centred.values()), list(table.moments))


def _compiled(symbols: Sequence[Sym], terms: Sequence[Term]) -> Callable[..., Any]:
    emitter = Emitter.numbered(symbols)
    return emitter.function([emitter.array(term) for term in terms])
