"""The normal form of an unfolded term: a `Ratio` for a number and a `Grid` for a matrix.

Two terms with the same normal form are equal wherever both have a value and the facts hold.
"""

from collections.abc import Hashable
from functools import reduce

from derive import terms as t
from derive.errors import TooLarge
from derive.kernel.blocks import MAX_ENTRIES, Blocks, Grid, finest
from derive.kernel.calculus import squared_norm
from derive.kernel.functions import Functions
from derive.kernel.limits import MAX_DEGREE, Undecidable
from derive.kernel.ratios import Field, Polynomial, Ratio
from derive.kernel.signs import Signs
from derive.kernel.summation import Summation
from derive.kernel.survey import indexed_sizes, points_between
from derive.kernel.words import Poly, Words, total
from derive.terms import ONE, SCALAR, Sym, Term


class Algebra:
    def __init__(self, signs: Signs, capacity: int, written_out: bool) -> None:
        """`written_out` spells out every sum and matrix whose size is a number."""
        self.signs, self.written_out = signs, written_out
        self.field = Field(capacity)
        self.words = Words(self.field, self.scalar, self.is_nonzero)
        self.blocks = Blocks(self.words)
        self.functions = Functions(self.field, signs)
        self.summation = Summation(self.words, signs.survey, self.poly)
        self.nonzero: list[Polynomial] = []
        self.positive: list[tuple[Ratio, bool]] = []
        """What the facts say is not negative, and whether it is positive."""
        self.pointwise: list[tuple[Sym, Term]] = []
        """What the facts say is zero at every point, with the index that it is written in."""
        self.scalars: dict[Term, Ratio] = {}
        self.grids: dict[Term, Grid] = {}

    def forget(self) -> None:
        """After a new relation or a larger shared denominator, the same term may come out simpler."""
        self.scalars.clear()
        self.grids.clear()
        self.summation.known.clear()
        self.summation.grown = False

    def is_nonzero(self, ratio: Ratio) -> bool:
        rest = ratio.top
        for known in self.nonzero:
            while not rest.is_constant() and not (common := rest.gcd(known)).is_one():
                rest = rest / common
        if rest.is_constant():
            return not rest.is_zero()
        return self.signs.nonzero(self.field.term(self.field.whole(rest)))

    def poly(self, term: Term) -> Poly:
        if (poly := self.grid(term).only) is None:
            raise Undecidable("a sum of matrices is cut into blocks")
        return poly

    def scalar(self, term: Term) -> Ratio:
        ratio = self.scalars.get(term)
        if ratio is None:
            self.field.budget.spend()
            ratio = self.scalars[term] = self.field.reduced(self._scalar(term))
        return ratio

    def _scalar(self, term: Term) -> Ratio:
        field = self.field
        match term:
            case t.Num(value):
                return field.number(value)
            case Sym() | t.Const("pi"):
                return field.atom(term, lambda: term)
            case t.Add(parts):
                return reduce(Ratio.__add__, map(self.scalar, parts))
            case t.Neg(arg):
                return -self.scalar(arg)
            case t.Mul(factors):
                numbers, _ = t.split_product(factors)
                if numbers == [term]:
                    return self._only_entry(reduce(self.blocks.multiply, map(self.grid, factors)))
                return reduce(Ratio.__mul__, map(self.scalar, numbers))
            case t.Entry(Sym(_, (size, cols)) as data, (index,)) if cols == ONE != size and not self.written_out:
                row = self.words.flip((self.words.unit(self.scalar(index), size),))
                return self.words.number((*row, self.words.letter(data, lambda: data)))
            case t.Entry():
                return self._only_entry(self._entry(term))
            case t.Div(top, bottom):
                return self.scalar(top) / self.scalar(bottom)
            case t.Pow(t.Norm(arg), exponent) if (literal := t.number_in(exponent)) and literal % 2 == 0:
                return self.scalar(squared_norm(arg)) ** int(literal / 2)
            case t.Pow(base, exponent):
                whole = self.signs.survey.is_whole(exponent, self.summation.spans)
                return self.functions.power(self.scalar(base), self.scalar(exponent), whole)
            case t.Binder():
                return self._only_entry(self._sum(term))
            case t.Const("e"):
                return self.functions.exp(field.one)
            case t.Norm(arg):
                return self.functions.sqrt(self.scalar(squared_norm(arg)))
            case t.Call("tr" | "det", arg) if arg.shape == SCALAR:
                return self.scalar(arg)
            case t.Call("tr", arg):
                return self.blocks.trace(self.grid(arg))
            case t.Call("det", arg):
                return self.blocks.determinant(self.grid(arg))
            case t.Call(name, arg):
                return self.functions.call(name, self.scalar(arg))
            case t.Apply():
                return field.atom(self._application_key(term), lambda: term)
            case t.Transpose(arg) | t.Where(arg) | t.Matrix(((arg,),)):
                return self.scalar(arg)
            case t.Identity() | t.Ones():
                return field.one
            case t.Zero():
                return field.zero
        raise Undecidable(f"the kernel has no rule for {term}")

    def _only_entry(self, grid: Grid) -> Ratio:
        return grid.cells[0][0].get((), self.field.zero)

    def _application_key(self, call: t.Apply) -> Hashable:
        return call.name, call.primes, call.result, tuple(self.grid(arg).key for arg in call.args)

    def grid(self, term: Term) -> Grid:
        if term.shape == SCALAR:
            ratio = self.scalar(term)
            return Grid.of({(): ratio} if ratio else {}, SCALAR)
        grid = self.grids.get(term)
        if grid is None:
            self.field.budget.spend()
            grid = self._grid(term)
            if self.written_out:
                grid = self.blocks.cut(grid, finest(grid.rows), finest(grid.cols))
            self.grids[term] = grid
        return grid

    def _grid(self, term: Term) -> Grid:
        blocks, words, one = self.blocks, self.words, self.field.one
        match term:
            case Sym() | t.Apply():
                key = self._application_key(term) if isinstance(term, t.Apply) else term
                return self._letter(words.letter(key, lambda: term))
            case t.Ones(size):
                return self._letter(words.ones(size))
            case t.Unit(index, size):
                return self._letter(words.unit(self.scalar(index), size))
            case t.Identity():
                return Grid.of({(): one}, term.shape)
            case t.Zero():
                return Grid.of({}, term.shape)
            case t.Add(parts):
                return reduce(blocks.add, map(self.grid, parts))
            case t.Neg(arg):
                return blocks.scale(self.grid(arg), -one)
            case t.Mul(factors):
                numbers, chain = t.split_product(factors)
                product = reduce(blocks.multiply, map(self.grid, chain))
                return blocks.scale(product, self.scalar(t.Mul(tuple(numbers)))) if numbers else product
            case t.Div(top, bottom):
                return blocks.scale(self.grid(top), one / self.scalar(bottom))
            case t.Transpose(arg):
                return blocks.transpose(self.grid(arg))
            case t.Pow(base, exponent):
                return self._power(base, exponent)
            case t.Matrix(rows):
                return blocks.join([[self.grid(cell) for cell in row] for row in rows])
            case t.Entry():
                return self._entry(term)
            case t.Binder():
                return self._sum(term)
            case t.Where(value):
                return self.grid(value)
        raise Undecidable(f"the kernel has no rule for {term}")

    def _letter(self, letter: int) -> Grid:
        return Grid.of(self.words.simplified((letter,)), self.words.letters[letter].shape)

    def _entry(self, entry: t.Entry) -> Grid:
        places = indexed_sizes(entry)
        if any(size == ONE and index != t.UNITY for index, size in places):
            raise Undecidable(f"{entry.base} has no entry {entry}")
        units = [self._letter(self.words.unit(self.scalar(k), size)) for k, size in places if size != ONE]
        grid = self.grid(entry.base)
        if entry.base.shape.rows == ONE:
            grid = self.blocks.transpose(grid)
        for unit in units:
            grid = self.blocks.multiply(self.blocks.transpose(grid), unit)
        return grid

    def _power(self, base: Term, exponent: Term) -> Grid:
        power = self.scalar(exponent)
        identity, matrix = self.grid(t.Identity(base.shape.rows)), self.grid(base)
        if power.constant is not None and power.constant.denominator == 1:
            times = int(power.constant)
            if abs(times) > MAX_DEGREE:
                raise TooLarge(f"a matrix is raised to a power above {MAX_DEGREE:,}")
            factor = self.blocks.inverse(matrix) if times < 0 else matrix
            return reduce(self.blocks.multiply, [factor] * abs(times), identity)
        if not self.signs.survey.is_whole(exponent, self.summation.spans):
            raise Undecidable("the kernel knows only whole powers of a matrix")
        rest, peeled = self.functions.peeled(power)
        letter = self._letter(self.words.letter((matrix.key, rest.key), lambda: t.Pow(base, self.field.term(rest))))
        if matrix.only is not None and letter.only is not None:
            commutator = [(self.words.multiply(matrix.only, letter.only), self.field.one)]
            self.words.relate(total([*commutator, (self.words.multiply(letter.only, matrix.only), -self.field.one)]))
        return reduce(self.blocks.multiply, [matrix] * peeled, letter)

    def _sum(self, term: t.Binder) -> Grid:
        if isinstance(term, t.Mean):
            length = points_between(term.lower, term.upper)
            return self.grid(t.Div(t.Sum(term.body, term.index, term.lower, term.upper), length))
        assert isinstance(term, t.Sum)
        span = self.summation.span(term.lower, term.upper, term.skip)
        if not all(self.signs.survey.is_whole(limit, self.summation.spans) for limit in span[:2]):
            raise Undecidable("the limits of a sum may not be whole numbers")
        first, last, skip = (None if limit is None else t.number_in(limit) for limit in span)
        if self.written_out and first is not None and last is not None and (span.skip is None or skip is not None):
            if last - first > 10 * MAX_ENTRIES:
                raise TooLarge("a sum has too many terms to write out")
            points = [t.num(k) for k in range(int(first), int(last) + 1) if k != skip]
            return self.grid(t.add(t.zero(term.shape), *[t.substitute(term.body, {term.index: k}) for k in points]))
        index = self.summation.index(span, term.free)
        self._apply_pointwise_facts(index)
        summand = self.grid(t.substitute(term.body, {term.index: index}))
        return summand.each(lambda cell: self.summation.over(cell, index))

    def _apply_pointwise_facts(self, index: Sym) -> None:
        # A fact may hold a sum itself, as x_i = x̄ does.
        facts, self.pointwise = self.pointwise, []
        for general, zero in facts:
            if self.summation.spans[index] == self.summation.span(*self.signs.survey.indices[general]):
                top = self.scalar(t.substitute(zero, {general: index})).top
                self.field.relate(top, self.field.depending(top, index))
                self.scalars.clear()
        self.pointwise = facts
