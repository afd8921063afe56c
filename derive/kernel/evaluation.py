"""The value of an unfolded term at one point: exact rationals, or intervals once exp, log or a root comes in.

It shares nothing with the algebra. Where an interval is too wide to tell, the term has no value at that point.
"""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import add

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpq_poly

from derive import terms as t
from derive.kernel.conditions import is_odd_root, is_square_root
from derive.kernel.limits import Budget
from derive.kernel.ratios import rational
from derive.kernel.survey import Survey, indexed_sizes
from derive.kernel.values import (
    NoValue,
    Value,
    elementary,
    entries,
    finite,
    matrix,
    odd_root,
    scaled,
    sign_of,
    square_root,
    whole_power,
)
from derive.terms import ONE, SCALAR, Dim, Relation, Shape, Sym, Term


def coefficients_of(function: str) -> Sym:
    """An arbitrary function is tried as a polynomial, whose coefficients are one more unknown."""
    return Sym(f"{function}()", Shape.of(5))


class Evaluation:
    def __init__(self, survey: Survey, values: dict[Sym, Value], budget: Budget) -> None:
        self.survey, self.values, self.budget = survey, values, budget
        self.beyond: dict[t.Entry, Value] = {}
        """Entries such as x_0 and x_{n+1}, of data that is never used as a whole vector."""
        self.draw_beyond: Callable[[Sym], Value] | None = None
        self.bound: dict[Sym, fmpq] = {}
        self.known: dict[object, Value] = {}
        self.empty_sum = False

    def size(self, dim: Dim) -> int:
        size = dim.constant + sum(int(self.values[Sym(letter)]) for letter in dim.letters)
        if size < 1:
            raise NoValue(f"{dim} is not a size")
        return size

    def whole(self, term: Term) -> int:
        value = self(term)
        if not isinstance(value, fmpq) or value.q != 1:
            raise NoValue(term, "is not a whole number")
        return int(value.p)

    def at(self, index: Sym, points: Iterator[int] | range | list[int]) -> Iterator[None]:
        """Yields once for each point, with the index bound to it."""
        outer = self.bound
        try:
            for point in points:
                self.bound = {**outer, index: fmpq(point)}
                yield
        finally:
            self.bound = outer

    def __call__(self, term: Term) -> Value:
        if isinstance(term, Sym):
            return self.bound[term] if term in self.bound else self.values[term]
        if isinstance(term, t.Num):
            return rational(term.value)
        if isinstance(term, t.Entry) and term.shape == SCALAR:
            return self._entry(term)
        moving = term.free.intersection(self.bound) if self.bound else None
        key = (term, *[(index, int(self.bound[index])) for index in moving]) if moving else term
        value = self.known.get(key)
        if value is None:
            self.budget.spend()
            value = self._rule(term)
            if isinstance(value, fmpq_mat | arb_mat):
                self.budget.spend(value.nrows() * value.ncols() // 16)
                value = value[0, 0] if term.shape == SCALAR else value
            self.known[key] = value
        return value

    def _matrix(self, term: Term) -> Value:
        return matrix(1, 1, [self(term)]) if term.shape == SCALAR else self(term)

    def _rule(self, term: Term) -> Value:
        match term:
            case t.Add(parts):
                return reduce(add, map(self, parts))
            case t.Neg(arg):
                return -self(arg)
            case t.Mul(factors):
                numbers, chain = t.split_product(factors)
                if len(numbers) == 1 and numbers == [term]:
                    numbers, chain = [], list(factors)
                return reduce(scaled, map(self, chain + numbers))
            case t.Pow(base, exponent):
                return self._power(base, exponent)
            case t.Div(top, bottom):
                return scaled(self(top), self._inverse(bottom))
            case t.Binder():
                return self._sum(term)
            case t.Entry():
                return self._entry(term)
            case t.Transpose(arg):
                return self._matrix(arg).transpose()
            case t.Norm(arg):
                return square_root(sum(entry * entry for entry in entries(self(arg))))
            case t.Call("tr", arg):
                square = self._matrix(arg)
                return sum(square[k, k] for k in range(square.nrows()))
            case t.Call("det", arg):
                return self._matrix(arg).det()
            case t.Call(name, arg):
                return elementary(name, self(arg))
            case t.Apply():
                return self._application(term)
            case t.Matrix(rows):
                blocks = [[self._matrix(cell).tolist() for cell in row] for row in rows]
                lines = [[x for block in line for x in block] for row in blocks for line in zip(*row, strict=True)]
                return matrix(len(lines), len(lines[0]), [x for line in lines for x in line])
            case t.Const(name):
                return arb.pi() if name == "pi" else arb.const_e()
            case t.Where(value, guard):
                self(guard)
                return self(value)
        return self._constant(term)

    def _constant(self, term: Term) -> Value:
        rows, cols = map(self.size, term.shape)
        self.budget.spend(rows * cols // 16)
        match term:
            case t.Identity():
                return fmpq_mat(rows, cols, [int(j == k) for j in range(rows) for k in range(cols)])
            case t.Ones():
                return fmpq_mat(rows, 1, [1] * rows)
            case t.Zero():
                return fmpq_mat(rows, cols)
            case t.Unit(index) if 1 <= (place := self.whole(index)) <= rows:
                return fmpq_mat(rows, 1, [int(k + 1 == place) for k in range(rows)])
        raise NoValue("an index is outside its vector")

    def _entry(self, entry: t.Entry) -> Value:
        places = [self.whole(index) - 1 for index in entry.indices]
        if isinstance(entry.base, t.Identity) and len(places) == 2:
            return fmpq(places[0] == places[1])
        base = self._matrix(entry.base)
        if entry.base.shape.rows == ONE and len(places) == 1:
            places = [0, *places]
        if min(places) < 0 or places[0] >= base.nrows() or (len(places) == 2 and places[1] >= base.ncols()):
            return self._beyond(entry)
        if len(places) == 2 or entry.shape == SCALAR:
            return base[places[0], places[1] if len(places) == 2 else 0]
        return matrix(base.ncols(), 1, [base[places[0], k] for k in range(base.ncols())])

    def _beyond(self, entry: t.Entry) -> Value:
        point = t.Entry(entry.base, tuple(t.num(self.whole(index)) for index, _ in indexed_sizes(entry)))
        if point not in self.beyond:
            if self.draw_beyond is None or not isinstance(entry.base, Sym) or entry.shape != SCALAR:
                raise NoValue(f"{entry.base} has no entry {point}")
            self.beyond[point] = self.draw_beyond(entry.base)
        return self.beyond[point]

    def _sum(self, term: t.Binder) -> Value:
        lower, upper = self.whole(term.lower), self.whole(term.upper)
        self.budget.spend(max(0, upper - lower))
        skip = self.whole(term.skip) if isinstance(term, t.Sum) and term.skip is not None else None
        points = [point for point in range(lower, upper + 1) if point != skip]
        if not points:
            self.empty_sum |= bool(term.upper.free) and (term.lower.free | term.upper.free).isdisjoint(self.bound)
            if isinstance(term, t.Mean):
                raise NoValue("a mean is taken of nothing")
            return self(t.zero(term.shape))
        total = reduce(add, [self(term.body) for _ in self.at(term.index, points)])
        return scaled(total, fmpq(1, len(points))) if isinstance(term, t.Mean) else total

    def _inverse(self, term: Term) -> Value:
        value = self(term)
        if term.shape == SCALAR:
            if value > 0 or value < 0:
                return 1 / value
            raise NoValue(term, "is zero")
        try:
            return value.inv()
        except ZeroDivisionError:
            raise NoValue(term, "has no inverse") from None

    def _power(self, base: Term, exponent: Term) -> Value:
        if isinstance(base, t.Norm) and t.number_in(exponent) == 2:
            return sum(entry * entry for entry in entries(self(base.arg)))
        value, power = self(base), self(exponent)
        if base.shape != SCALAR or self.survey.is_whole(exponent, self.bound.keys()):
            times = self.whole(exponent)
            return whole_power(self._inverse(base) if times < 0 else value, abs(times))
        literal = t.number_in(exponent)
        if literal is not None and is_square_root(literal):
            return whole_power(square_root(value), literal.numerator)
        if literal is not None and is_odd_root(literal):
            return whole_power(
                odd_root(self._inverse(base) if literal < 0 else value, literal.denominator), abs(literal.numerator)
            )
        if not value > 0:
            raise NoValue(base, "is not positive")
        if isinstance(power, fmpq) and power.q == 1:
            return whole_power(1 / value if power < 0 else value, abs(int(power.p)))
        return finite(arb(value) ** arb(power))

    def _application(self, call: t.Apply) -> Value:
        """f(u₁, u₂, …) is tried as P(u₁) + 2P(u₂) + …, for a polynomial P."""
        polynomial = fmpq_poly(entries(self.values[coefficients_of(call.name)]))
        for _ in range(call.primes):
            polynomial = polynomial.derivative()
        inputs = [entry for arg in call.args for entry in entries(self(arg))]
        pieces = [
            (k + 1) * reduce(lambda total, c: total * u + c, reversed(polynomial.coeffs()), fmpq(0))
            for k, u in enumerate(inputs)
        ]
        size, side = len(pieces), call.args[0].shape.rows
        if call.result == SCALAR:
            return sum(pieces)
        if call.result == Shape(side, ONE) and size == self.size(side):
            return matrix(size, 1, pieces)
        if call.result == Shape(side, side) and size == self.size(side):
            return matrix(size, size, [piece if j == k else 0 for j, piece in enumerate(pieces) for k in range(size)])
        raise NoValue(f"the kernel cannot make up a function like {call}")

    def holds(self, relation: Relation, certainly: bool = False) -> bool:
        """Intervals that overlap count as equal, unless the relation has to hold `certainly`."""
        gap = self._matrix(relation.left) - self._matrix(relation.right)
        if relation.sign in "≻⪰":
            if isinstance(gap, arb_mat):
                raise NoValue("definiteness is tested on exact matrices only")
            # The eigenvalues are not negative exactly if the characteristic polynomial alternates in sign.
            alternating = [c * (-1) ** k for k, c in enumerate(reversed(gap.charpoly().coeffs()))]
            return gap == gap.transpose() and all(c > 0 or (c == 0 and relation.sign == "⪰") for c in alternating)
        scale = 1 + sum(abs(x) for x in entries(self(relation.left))) if isinstance(gap, arb_mat) else 1
        signs = [sign_of(x / scale) for x in gap.entries()]
        blurred = any(isinstance(x, arb) and 0 in x and not x.is_zero() for x in gap.entries())
        if blurred and (certainly or relation.sign in "≠<>"):
            raise NoValue("intervals cannot show that two numbers are equal")
        if relation.sign == "≠":
            return any(signs)
        return set(signs) <= {"=": {0}, ">": {1}, "≥": {0, 1}, "<": {-1}, "≤": {-1, 0}}[relation.sign]
