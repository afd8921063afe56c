"""Gives a letter to each size that is still unknown, and puts the shapes into the terms."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain, count

from derive import terms as t
from derive.reader.problem import Column, Dot, Key, is_capital
from derive.reader.roles import Roles
from derive.reader.sizes import is_unknown
from derive.reader.trial import Trial
from derive.terms import ONE, SCALAR, Dim, Misfit, Shape


class Shaping:
    def __init__(self, trial: Trial, roles: Roles) -> None:
        self.trial, self.roles = trial, roles
        self.matrices: dict[str, t.Term] = {}
        """The X whose rows, or columns, are the x_i."""
        taken = roles.plain | roles.named | roles.defined | roles.indices | roles.data.keys() | roles.sizes.keys()
        # In tr H = p, the p is the number of columns.
        has_trace = any(isinstance(part, t.Call) and part.name == "tr" for part in trial.problem.parts)
        if has_trace and trial.wide.get(Key("p")) is False and "p" not in roles.variables:
            taken -= {"p"}
        spare = chain("pqdrs", (f"p_{{{k}}}" for k in count(1)))
        self._letters = (letter for letter in spare if letter not in taken)
        self._find_matrices()
        self._fit_lengths()
        self._name_sizes()

    def _find_matrices(self) -> None:
        trial = self.trial
        for key, shape in trial.shapes.items():
            capital = Key(key.name.upper())
            if key.data and len(key.name) == 1 and key.name.islower() and trial.value(shape.cols) != ONE:
                whole = trial.shape(trial.shapes.get(capital, SCALAR))
                if ONE in whole or key.name in trial.problem.definitions:
                    continue
                lengths = [last for length, last in trial.reaches if trial.value(length) == trial.value(shape.rows)]
                by_columns = whole.cols in lengths and whole.rows not in lengths
                if not by_columns and trial.match(shape, whole):
                    self.matrices[key.name] = t.Sym(capital.name)
                elif trial.match(shape, whole.transposed):
                    self.matrices[key.name] = t.Transpose(t.Sym(capital.name))

    def _fit_lengths(self) -> None:
        """Makes data as long as the sums over it need."""
        trial = self.trial
        needs: dict[Dim, list[Dim]] = {}
        for length, last in trial.reaches:
            needs.setdefault(trial.value(length), []).append(last)
        counted_as_written = self.roles.whole | {name for name, _ in self.roles.zero_based}
        whole = {
            size for key, shape in trial.shapes.items() if key.name in counted_as_written for size in trial.shape(shape)
        }
        for length, lasts in needs.items():
            lettered = [last for last in lasts if last.letters] or lasts
            counted = [last for last in lettered if self.roles.count in last.letters] or lettered
            longest = max(counted, key=lambda last: (len(last.letters), last.constant))
            # In a claim, x_{n+1} is a further point, which the bar of x̄ does not take in.
            beyond = longest.letters and self.roles.has_claims and length not in whole
            trial.unify(length, longest._replace(constant=0 if beyond else max(longest.constant, 0)))

    def _name_sizes(self) -> None:
        trial = self.trial
        shapes = [(key, trial.shape(shape)) for key, shape in trial.shapes.items()]
        shapes.sort(key=lambda each: each[0].name != "X")
        points = Dim.of(self.roles.count)
        if self.roles.count not in self.roles.sizes:
            for key, shape in shapes:
                if key.data and key in trial.problem.declared and shape.rows.letters and "?" not in str(shape.rows):
                    points = shape.rows if self.roles.count not in self.roles.plain else points
        for _, shape in shapes:
            if (
                shape.cols != shape.rows
                and is_unknown(trial.value(shape.cols))
                and not any(key.data and other.cols != ONE and other.rows == shape.cols for key, other in shapes)
            ):
                trial.unify(shape.cols, Dim.of(next(self._letters)))
        lengths = [trial.value(shape.rows) for key, shape in shapes if key.data]
        known = {length for length in lengths if "?" not in str(length)}
        if len(known) == 1 and self.roles.count not in self.roles.plain | self.roles.sizes.keys():
            only = known.pop()
            points = only if all(trial.value(shape.cols) != only for _, shape in shapes) else points
        for size in (*lengths, *trial.open_ranges):
            if is_unknown(trial.value(size)):
                trial.unify(size, points)
        used = {letter for _, shape in shapes for size in trial.shape(shape) for letter in size.letters}
        if self.roles.count not in used and trial.shape(trial.shapes.get(Key(self.roles.count), SCALAR)) is SCALAR:
            self._letters = (letter for letter in chain([self.roles.count], self._letters))
        for _, shape in shapes:
            self.shape(shape)
        # In 1ᵀ1 = n, nothing but the n says how long the vector is.
        if len(counted := self.roles.sizes.keys() & self.roles.plain) == 1:
            for part in trial.problem.parts:
                if isinstance(part, t.Ones | t.Identity) and is_unknown(trial.value(part.size)):
                    trial.unify(part.size, Dim.of(min(counted)))

    def size(self, size: Dim) -> Dim:
        for letter in self.trial.value(size).letters:
            if letter[0] == "?" and letter not in self.trial.values:
                self.trial.values[letter] = Dim.of(next(self._letters))
        return self.trial.value(size)

    def shape(self, shape: Shape) -> Shape:
        return shape if shape is SCALAR else self.trial.shape(Shape(self.size(shape.rows), self.size(shape.cols)))

    @property
    def guessed(self) -> frozenset[str]:
        return frozenset(
            key.name
            for key, shape in self.trial.general
            if is_capital(key.name) and self.trial.shape(shape).cols != ONE
        )

    def relation(self, relation: t.Relation) -> t.Relation:
        return t.Relation(self.term(relation.left), relation.sign, self.term(relation.right))

    def definition(self, definition: t.Definition) -> t.Definition:
        head, body = definition.head, self.term(definition.body)
        if isinstance(head, t.Apply):
            return t.Definition(replace(head.map(self.term), result=self.shape(self.trial.bodies[head.name])), body)
        shaped = self.term(head)
        assert isinstance(shaped, t.Sym | t.Entry)
        return t.Definition(shaped, body)

    def _symbol(self, symbol: t.Sym, data: bool) -> t.Term:
        if data and symbol.name in self.matrices:
            return self.term(self.matrices[symbol.name])
        shape = self.shape(self.trial.shapes.get(Key(symbol.name, data), SCALAR))
        return symbol if shape is SCALAR else t.Sym(symbol.name, shape, symbol.font)

    def term(self, term: t.Term) -> t.Term:
        match term:
            case t.Sym(name):
                return t.count(self.size(Dim.of(name))) if name[0] == "?" else self._symbol(term, data=False)
            case t.Num():
                return term
            case t.Entry(t.Sym() as base, indices, style):
                return t.Entry(self._symbol(base, data=True), indices, style)
            case Column(t.Sym() as base):
                return self._symbol(base, data=True)
            case t.Mul(factors):
                return t.Mul(tuple(map(self.term, factors)))
            case t.Add(terms):
                shaped_terms = tuple(map(self.term, terms))
                return _spread(shaped_terms) if id(term) in self.trial.spread else t.Add(shaped_terms)
            case t.Neg(arg):
                return t.Neg(self.term(arg))
            case t.Sum(body, index, lower, upper, None, shown):
                return t.Sum(self.term(body), index, self.term(lower), self.term(upper), None, shown)
            case t.Mean(body, index, lower, upper):
                return t.Mean(self.term(body), index, self.term(lower), self.term(upper))
            case t.Identity(size, sized):
                return t.Identity(self.size(size), sized)
            case t.Ones(size):
                return t.UNITY if self.size(size) == ONE else t.Ones(self.size(size))
            case t.Unit(index, size):
                return t.Unit(index, self.size(size))
            case t.Zero(shape):
                return t.zero(self.shape(shape))
            case t.Apply():
                return replace(term.map(self.term), result=self.shape(self.trial.results[id(term)]))
            case t.Binder():
                return replace(term.map(self.term), index=term.index)
        shaped = term.map(self.term)
        if isinstance(shaped, t.Pow) and t.number_in(shaped.exponent) == 2:
            rows, cols = _shape_or_number(shaped.base)
            return replace(shaped, base=t.Norm(shaped.base)) if cols == ONE != rows else shaped
        return self._settle(shaped) if isinstance(shaped, Dot | t.Call | t.Derivative) else shaped

    def _settle(self, term: Dot | t.Call | t.Derivative) -> t.Term:
        """Chooses among the meanings that depend on shape."""
        first, last = _shape_or_number(term.parts[0]), _shape_or_number(term.parts[-1])
        if isinstance(term, Dot):
            inner = term.inner or (first.cols == ONE == last.cols and SCALAR not in (first, last))
            sides = (t.transpose(term.left) if inner and first != SCALAR else term.left, term.right)
            product = t.Mul(tuple(f for side in sides for f in (side.factors if isinstance(side, t.Mul) else (side,))))
            return t.Call("tr", product) if inner and first.cols != ONE else product
        if isinstance(term, t.Call):
            if term.style != "|":
                return term
            return (
                t.Call("abs", term.arg)
                if first == SCALAR
                else t.Norm(term.arg)
                if ONE in first
                else t.Call("det", term.arg)
            )
        if last.cols != ONE or last == SCALAR:
            return term
        if first.rows == ONE != first.cols:
            term = replace(term, body=t.transpose(term.body))
        layout = self.trial.problem.layout
        return t.Transpose(term) if layout == "rows" or (layout == "jacobian" and first != SCALAR) else term


def _spread(terms: tuple[t.Term, ...]) -> t.Term:
    """The sum, with each number added to every entry of the vector."""
    shapes = [_shape_or_number(term) for term in terms]
    ones = next((t.Ones(shape.rows) for shape in shapes if shape != SCALAR), t.UNITY)
    return t.Add(
        tuple(t.mul(term, ones) if shape == SCALAR else term for term, shape in zip(terms, shapes, strict=True))
    )


def _shape_or_number(term: t.Term) -> Shape:
    try:
        return term.shape
    except Misfit:
        return SCALAR
