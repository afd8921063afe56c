"""Points at which to evaluate a claim: seeded, small ones first, and each meeting every fact.

Bounds, symmetry, definiteness, orthonormality and projections are met by construction, other equations by solving for
an unknown that they are linear in, and the rest by trying again. Whatever the means, each point is then checked.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import combinations, product
from random import Random

from flint import arb, fmpq, fmpq_mat

from derive import terms as t
from derive.kernel.evaluation import Evaluation, coefficients_of
from derive.kernel.limits import EVALUATION_STEPS, Budget
from derive.kernel.ratios import rational
from derive.kernel.survey import Survey, indexed_sizes, subterms, upright
from derive.kernel.values import NoValue, Value, entries
from derive.terms import SCALAR, UNITY, Relation, Sym, Term

MAX_SIZE = 250
MAX_SOLVED = 60
"""Entries that are solved for at once."""
_BLANK = Sym("#")
STYLES = ("small", "positive", "whole", "fraction", "wide", "negative", "near", "edge", "ones", "sparse")
EXTREME = "extreme"
"""One more style, for exact arithmetic only: it would defeat floating point."""


class Sampler:
    def __init__(self, survey: Survey, facts: Sequence[Relation], effort: float) -> None:
        self.survey, self.facts = survey, [upright(fact) for fact in facts]
        self.random, self.budget = Random(0), Budget(int(effort * EVALUATION_STEPS))
        self.unknowns = survey.unknowns + [coefficients_of(name) for name in survey.functions]
        self.implied = list(self._implied())
        self.roots = {fact: root for fact in self.facts if (root := _squared(fact)) in survey.unknowns and root}
        """For s² = u, the s. It is drawn as ±√u, so the fact holds though intervals cannot show it."""
        self.choices: dict[Sym, list[fmpq]] = {}
        self.commuting: list[Sym] = []
        """Square matrices to be drawn as polynomials in one matrix."""

    @cached_property
    def constants(self) -> list[Fraction]:
        return sorted({part.value for part in self.survey.parts if isinstance(part, t.Num)})

    def _is_used_whole(self, data: Sym) -> bool:
        return data in self.survey.sides or any(
            data in part.parts for part in self.survey.parts if not isinstance(part, t.Entry)
        )

    def _implied(self) -> Iterator[Relation]:
        """What an author takes for granted: x_3 needs three points, and a sum does not run backwards."""
        counts = set(self.survey.counts)
        for part in self.survey.parts:
            limits: list[tuple[Term, Term]] = []
            if isinstance(part, t.Binder) and not (part.lower == UNITY and isinstance(part.upper, Sym)):
                limits = [(part.upper, t.sub(part.lower, UNITY))]
            elif isinstance(part, t.Entry):
                places = indexed_sizes(part)
                limits = [(t.count(size), k) for k, size in places if not k.free and size.letters]
                limits += [(k, UNITY) for k, _ in places if k.free and k.parts]
            for above, below in limits:
                in_counts = above.free and above.free | below.free <= counts
                if in_counts and not self.survey.never_negative(t.sub(above, below)):
                    yield Relation(above, "≥", below)

    def sizes(self, level: int) -> Iterator[dict[Sym, int]]:
        """Choices of the counts, the largest of which is `level`: all different in several orders, equal, and any."""
        counts, random = self.survey.counts, self.random
        falling = tuple(max(1, level - k) for k in range(len(counts)))
        choices = [falling, falling[::-1], (level,) * len(counts)]
        # One size well above the others, as two blocks of columns need.
        lopsided = (level, *range(2, len(counts) + 1)) if level > len(counts) > 2 else ()
        choices += [lopsided[k:] + lopsided[:k] for k in range(len(lopsided))]
        for _ in counts[1:]:
            drawn = [level, *[random.randint(1, level) for _ in counts[1:]]]
            choices += [tuple(random.sample(sizes, len(sizes))) for sizes in (falling, falling, drawn, drawn)]
        for choice in dict.fromkeys(choices):
            yield dict(zip(counts, choice, strict=True))

    def levels_named(self) -> list[int]:
        """Sizes at and just past the numbers in the claim, as (n − 1)(n − 2)…(n − 20) = 0 needs."""
        named = [int(c) + k for c in self.constants[-3:] if 5 < c < MAX_SIZE - 2 for k in (0, 1, 2)]
        return named if self.survey.counts else []

    def point(self, sizes: dict[Sym, int], style: str) -> Evaluation | None:
        values: dict[Sym, Value] = {count: fmpq(size) for count, size in sizes.items()}
        point = self.evaluation(values, style)
        with suppress(NoValue):
            if not all(
                point.holds(fact)
                for fact in self.facts + self.implied
                if _free(fact) <= sizes.keys() and not self._has_function(fact)
            ):
                return None
            for index, (lower, upper) in self.survey.indices.items():
                values[index] = fmpq(
                    self.random.randint(point.whole(lower), max(point.whole(lower), point.whole(upper)))
                )
            seed: dict[int, fmpq_mat] = {}
            for unknown in self.unknowns:
                rows, cols = map(point.size, unknown.shape)
                values[unknown] = self._value(unknown, rows, cols, style, seed)
            for fact, root in self.roots.items():
                values[root] = point(t.Call("sqrt", fact.right)) * (-1 if style == "negative" else 1)
            return point if self.admits(point) else self._solved(values, style)
        return None

    def _has_function(self, fact: Relation) -> bool:
        return any(isinstance(part, t.Apply) for side in (fact.left, fact.right) for part in side.walk())

    def evaluation(self, values: dict[Sym, Value], style: str = "small") -> Evaluation:
        point = Evaluation(self.survey, values, self.budget)

        def draw_beyond(data: Sym) -> Value:
            if self._is_used_whole(data):
                raise NoValue(f"an index runs outside the vector {data}")
            return self._number(data, style)

        point.draw_beyond = draw_beyond
        return point

    def admits(self, point: Evaluation) -> bool:
        return all(
            point.holds(fact, fact not in self.roots) for fact in self.facts for _ in self._everywhere(point, fact)
        )

    def _everywhere(self, point: Evaluation, fact: Relation) -> Iterator[None]:
        """Binds a fact's free indices to each point in turn, those beyond 1…n that were drawn included."""
        indices = [index for index in self.survey.indices if index in _free(fact)]
        beyond = sorted({point.whole(k) for entry in point.beyond if entry.base in _free(fact) for k in entry.indices})
        ranges = [
            [*range(point.whole(a), point.whole(b) + 1), *beyond]
            for a, b in map(self.survey.indices.__getitem__, indices)
        ]
        for places in product(*ranges):
            self.budget.spend()
            point.bound = dict(zip(indices, map(fmpq, places), strict=True))
            try:
                yield
            finally:
                point.bound = {}

    def _number(self, symbol: Sym, style: str) -> fmpq:
        if symbol not in self.choices:
            self.choices[symbol] = self._choices(symbol)
        if self.choices[symbol]:
            return self.random.choice(self.choices[symbol])
        number = self._draw(style)
        low, high = self._bounds(symbol, ">≥")
        if style == "edge" and self._bounds(symbol, ">") == (None, None):
            return low if low is not None else high if high is not None else fmpq(0)
        if style in ("near", EXTREME) and (low is None) != (high is None) and self.random.random() < 0.5:
            step = abs(self._draw("fraction" if style == "near" else style))
            number = low + step if low is not None else (high or fmpq(0)) - step
        if (low is None or number > low) and (high is None or number < high):
            return number
        if low is not None and high is not None:
            return low + (high - low) * fmpq(self.random.randint(1, 7), 8)
        step = abs(number) or fmpq(1)
        return low + step if low is not None else high - step if high is not None else number

    def _choices(self, symbol: Sym) -> list[fmpq]:
        """The simple solutions of an equation in this number alone, or in each entry alone, such as y_i ∈ {0, 1}."""
        for fact in filter(lambda fact: fact.sign == "=" and symbol in _free(fact), self.facts):
            names = {part for part in subterms([fact.left, fact.right]) if self._names(part, symbol)}
            blanks = {name: _BLANK for name in names if name.shape == SCALAR}
            sides = [t.substitute(side, blanks) for side in (fact.left, fact.right)]
            if len(blanks) == 1 and sides[0].free | sides[1].free == {_BLANK}:
                found = []
                for number in sorted(
                    {sign * c for c in (*map(Fraction, range(4)), *self.constants) for sign in (1, -1)}
                ):
                    with suppress(NoValue, KeyError):
                        if self.evaluation({_BLANK: rational(number)}).holds(Relation(sides[0], "=", sides[1]), True):
                            found.append(rational(number))
                return found if len(found) > 1 else []
        return []

    def _draw(self, style: str) -> fmpq:
        whole = self.random.randint
        match style:
            case "small":
                return fmpq(self.random.choice((0, 1, 1, 2, 2, 3, -1)))
            case "positive" | "negative":
                return fmpq(whole(1, 9)) if style == "positive" else -fmpq(whole(1, 9), self.random.choice((1, 10)))
            case "sparse":
                return fmpq(self.random.randint(-1, 1))
            case _ if style == EXTREME:
                return (
                    self.random.choice((1, 1, -1)) * whole(1, 9) * fmpq(10) ** self.random.choice((-9, -4, -3, 3, 12))
                )
            case "ones":
                return fmpq(1)
            case "whole":
                return fmpq(whole(-9, 9))
            case "fraction":
                return fmpq(whole(1, 19), 20)
            case "near" if self.constants:
                return self.random.choice((1, 1, -1)) * (
                    rational(self.random.choice(self.constants)) + fmpq(whole(-2, 2), 2)
                )
        return fmpq(whole(-999, 999), whole(10, 99))

    def _bounds(self, symbol: Sym, signs: str) -> tuple[fmpq | None, fmpq | None]:
        low = high = None
        for fact in self.facts:
            if fact.sign in signs:
                if self._names(fact.left, symbol) and (bound := t.number_in(fact.right)) is not None:
                    low = rational(bound) if low is None else max(low, rational(bound))
                if self._names(fact.right, symbol) and (bound := t.number_in(fact.left)) is not None:
                    high = rational(bound) if high is None else min(high, rational(bound))
        return low, high

    def _names(self, term: Term, symbol: Sym) -> bool:
        """Whether the term is the symbol, or stands for each of its entries."""
        if isinstance(term, t.Entry):
            return term.base == symbol and len(self.survey.indices.keys() & term.indices) == len(term.indices)
        return term == symbol

    def _value(self, symbol: Sym, rows: int, cols: int, style: str, seed: dict[int, fmpq_mat]) -> Value:
        if symbol.shape == SCALAR:
            return self._number(symbol, style)

        def drawn(rows: int, cols: int) -> fmpq_mat:
            self.budget.spend(rows * cols)
            return fmpq_mat(rows, cols, [self._number(symbol, style) for _ in range(rows * cols)])

        def declared(left: Term, right: Term, signs: str = "=") -> bool:
            return any(f.sign in signs and {f.left, f.right} == {left, right} for f in self.facts)

        flipped = t.Transpose(symbol)
        definite = declared(symbol, t.Zero(symbol.shape), "≻⪰")
        symmetric = definite or declared(symbol, flipped)
        try:
            if declared(t.Mul((flipped, symbol)), t.Identity(symbol.shape.cols)) and rows >= cols:
                return self._orthonormal(drawn(rows, rows), cols, symmetric)
            if declared(t.Mul((symbol, flipped)), t.Identity(symbol.shape.rows)) and rows <= cols:
                return self._orthonormal(drawn(cols, cols), rows, symmetric).transpose()
            if declared(t.power(symbol, 2), symbol) or declared(t.Mul((symbol, symbol)), symbol):
                basis = drawn(rows, self.random.randint(1, rows))
                along = (basis if symmetric else drawn(rows, basis.ncols())).transpose()
                return basis * (along * basis).inv() * along
        except ZeroDivisionError:
            raise NoValue("a drawn matrix is singular") from None
        value = drawn(rows, cols)
        if definite:
            return value * value.transpose() + _identity(rows) * int(declared(symbol, t.Zero(symbol.shape), "≻"))
        if symbol.shape.is_square and any(f.sign in "≻⪰" and symbol in _free(f) for f in self.facts):
            # A heavy diagonal gives a fact such as A + Aᵀ ≻ 0 a chance.
            value += _identity(rows) * (self.random.randint(0, 2) * max(map(abs, value.entries())) * rows)
        if symmetric:
            return fmpq_mat(rows, rows, [value[min(j, k), max(j, k)] for j in range(rows) for k in range(rows)])
        if symbol in self.commuting:
            base = seed.setdefault(rows, value)
            return base * self._draw(style) + _identity(rows) * self._draw(style)
        return value

    def _orthonormal(self, square: fmpq_mat, cols: int, symmetric: bool) -> fmpq_mat:
        """Cayley's (I − S)(I + S)⁻¹ is a rational rotation for any skew S; a sign on each column allows reflections."""
        size = square.nrows()
        skew = square - square.transpose()
        rotation = (_identity(size) - skew) * (_identity(size) + skew).inv()
        signs = [self.random.choice((1, -1)) * (j == k) for j in range(size) for k in range(cols)]
        columns = rotation * fmpq_mat(size, cols, signs)
        return columns * rotation.transpose() if symmetric else columns

    def _solved(self, values: dict[Sym, Value], style: str) -> Evaluation | None:
        equations = [fact for fact in self.facts if fact.sign == "="]
        involved = [u for u in self.unknowns if u not in self.survey.unknowns or any(u in _free(e) for e in equations)]
        if not equations or not any(self._residual(values, equations)):
            return None
        # Solving for a different unknown each time reaches every branch of an equation such as xy = 0.
        self.random.shuffle(involved)
        numbers = tuple(unknown for unknown in involved if unknown.shape == SCALAR)
        choices = [*combinations(involved, 1), numbers, *combinations(involved, 2)]
        for chosen in list(dict.fromkeys(choices))[:20]:
            with suppress(NoValue):
                point = self.evaluation(self._newton_step(values, chosen, equations), style)
                if self.admits(point):
                    return point
        return None

    def _residual(self, values: dict[Sym, Value], equations: Sequence[Relation]) -> list[fmpq]:
        point = Evaluation(self.survey, values, self.budget)
        gaps = [
            x for e in equations for _ in self._everywhere(point, e) for x in entries(point(e.left) - point(e.right))
        ]
        if any(isinstance(gap, arb) for gap in gaps):
            raise NoValue("an equation among the facts has no exact solution")
        return gaps

    def _newton_step(
        self, values: dict[Sym, Value], chosen: Sequence[Sym], equations: Sequence[Relation]
    ) -> dict[Sym, Value]:
        """Exact if the equations are linear in the chosen unknowns."""
        places = [(unknown, k) for unknown in chosen for k in range(len(entries(values[unknown])))]
        if not 0 < len(places) <= MAX_SOLVED:
            raise NoValue("too many entries to solve for")
        self.random.shuffle(places)
        start = self._residual(values, equations)
        columns = [self._residual(moved(values, *place, by=fmpq(1)), equations) for place in places]
        system = [[column[j] - gap for column in columns] + [-gap] for j, gap in enumerate(start)]
        echelon, rank = fmpq_mat(system).rref()
        for row in echelon.tolist()[:rank]:
            pivot = next(k for k, entry in enumerate(row) if entry)
            if pivot == len(places):
                raise NoValue("the equations have no solution in these unknowns")
            values = moved(values, *places[pivot], by=row[-1])
        return values


def moved(values: dict[Sym, Value], unknown: Sym, place: int, by: fmpq) -> dict[Sym, Value]:
    """The values with one entry changed."""
    old = values[unknown]
    if unknown.shape == SCALAR:
        return {**values, unknown: old + by}
    cells = old.entries()
    cells[place] += by
    return {**values, unknown: fmpq_mat(old.nrows(), old.ncols(), cells)}


def _squared(fact: Relation) -> Sym | None:
    match fact:
        case Relation(t.Pow(Sym() as root, t.Num(power)), "=", square) if power == 2 and root.shape == SCALAR:
            return root if square.free and root not in square.free else None
    return None


def _identity(size: int) -> fmpq_mat:
    return fmpq_mat(size, size, [int(j == k) for j in range(size) for k in range(size)])


def _free(relation: Relation) -> frozenset[Sym]:
    return relation.left.free | relation.right.free
