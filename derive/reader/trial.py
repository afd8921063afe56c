"""Unifies the sizes of a problem under one choice of which letters are numbers, and says how well that went."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from derive import terms as t
from derive.reader.positions import INDEX_LETTERS
from derive.reader.problem import Column, Dot, Key, Problem, is_capital, key_of
from derive.reader.sizes import Sizes, dim_of, is_unknown
from derive.terms import ONE, SCALAR, Dim, Shape


class Trial(Sizes):
    def __init__(self, problem: Problem, surely_wide: set[Key], choices: dict[Key, bool]) -> None:
        super().__init__()
        self.problem, self.surely_wide, self.choices = problem, surely_wide, choices
        self.shapes = dict(problem.declared)
        self.plural |= problem.plural
        for pair in problem.same_sizes:
            first, second = (self.value(Dim.of(letter)) for letter in pair)
            self.values |= {second.letters[0]: first} if first != second else {}
        self.wide: dict[Key, bool] = {}
        """For each letter whose kind was free: whether it is, or its entries are, more than a number."""
        self.clashes: list[Sequence[t.Term]] = []
        self.strains: list[Sequence[t.Term]] = []
        """Places that fit only if a matrix shrinks, or a likely vector is a number."""
        self.results: dict[int, Shape] = {}
        self.bodies: dict[str, Shape] = {}
        self.reaches: list[tuple[Dim, Dim]] = []
        """Pairs of a length and the last position that a sum takes in it."""
        self.ranges: dict[str, Dim] = {}
        self.open_ranges: list[Dim] = []
        self.fresh = itertools.count()
        self.general: list[tuple[Key, Shape]] = []
        self.strain = 0.0
        self.spread: set[int] = set()
        """The sums in which a number is added to each entry of a vector."""
        self.zero_blocks: list[Dim] = []
        """Sizes of a 0 beside blocks, which are 1 if nothing else settles them."""
        for name in problem.definitions:
            self.body(name)
        for line in (*problem.subjects, *problem.facts):
            self.ranges = {}
            if isinstance(line, t.Relation):
                self.relation(line)
            else:
                self.of(line)
        self.link()
        for size in self.zero_blocks:
            self.default_to_one(size)
        self.strain += self.shrunk() + 1.5 * sum(
            is_capital(k.name) and not k.data and not w for k, w in self.wide.items()
        )
        self.cost = (len(self.clashes), self.strain)

    def shrunk(self) -> int:
        found = [(self.shape(shape), shape) for _, shape in self.general]
        return sum(2 * (now.rows == ONE) + (now.cols == ONE != was.cols) for now, was in found)

    def unknown(self, plural: bool = False) -> Dim:
        letter = f"?t{next(self.fresh)}"
        if plural:
            self.plural.add(letter)
        return Dim.of(letter)

    def require(self, first: Shape, second: Shape, *place: t.Term) -> None:
        if first is second:
            return
        before = len(self.values)
        if not self.match(first, second):
            self.clashes.append(place)
        elif len(self.values) > before and self.general and ONE in list(self.values.values())[before:]:
            self.strains.append(place)

    def doubt(self, *place: t.Term) -> None:
        self.strains.append(place)
        self.strain += 1

    def symbol(self, key: Key, likely_wide: bool = False) -> Shape:
        if (shape := self.shapes.get(key)) is not None:
            return self.shape(shape)
        definition = self.problem.definitions.get(key.name)
        if definition and not key.data and not isinstance(definition.head, t.Entry):
            return self.body(key.name)
        if not key.data and (key.name in self.problem.numbers or key.name[0] == "?"):
            return SCALAR
        matrix = is_capital(key.name) and not key.data
        if matrix and key.name in self.problem.oblong:
            shape = self.shapes[key] = Shape(self.unknown(True), self.unknown(True))
            self.oblong.append(shape)
            return shape
        sure = key in self.surely_wide
        wide = self.wide[key] = sure or self.choices.get(key, likely_wide or matrix)
        if key.data:
            shape = Shape(self.unknown(True), self.unknown(True) if wide else ONE)
        else:
            shape = Shape(self.unknown(sure), self.unknown() if matrix else ONE) if wide else SCALAR
            if wide:
                self.general.append((key, shape))
        self.shapes[key] = shape
        return shape

    def body(self, name: str) -> Shape:
        if name not in self.bodies:
            definition, outer = self.problem.definitions[name], self.ranges
            self.ranges = {}
            shape = self.bodies[name] = self.of(definition.body)
            if isinstance(definition.head, t.Entry):
                key = Key(name, True)
                if len(definition.head.indices) == 1:
                    self.shapes.setdefault(key, Shape(self.unknown(True), shape.rows))
                self.require(self.of(definition.head), shape, definition.body)
            else:
                self.require(self.shapes.setdefault(Key(name), shape), shape, definition.body)
                for parameter in definition.head.parts:
                    self.of(parameter)
            self.ranges = outer
        return self.shape(self.bodies[name])

    def link(self) -> None:
        """The vector x is the data of x_i, and the matrix X that of the rows x_i."""
        for key, shape in list(self.shapes.items()):
            plain = self.shape(self.shapes.get(Key(key.name), SCALAR)) if key.data else SCALAR
            alike = (plain.cols == ONE) == (self.value(shape.cols) == ONE) or is_unknown(plain.cols)
            if plain is not SCALAR and alike:
                self.require(plain, shape, t.Entry(t.Sym(key.name), ()))

    def relation(self, relation: t.Relation) -> None:
        sides = [side for side in (relation.left, relation.right) if side != t.NOUGHT]
        shapes = [self.of(side) for side in sides]
        if len(shapes) == 2:
            self.require(shapes[0], shapes[1], *sides)
        if shapes and relation.sign in "≻⪰":
            self.square(shapes[0], *sides)
        elif shapes and relation.sign in "<>≤≥":
            self.prefer_number(shapes[0], *sides)

    def square(self, shape: Shape, *place: t.Term) -> Shape:
        self.require(shape, shape if shape is SCALAR else shape.transposed, *place)
        return self.shape(shape)

    def prefer_number(self, shape: Shape, *place: t.Term) -> Shape:
        """An undeclared capital under a root or before > is a number."""
        shape = self.shape(shape)
        if is_unknown(shape.cols):
            shrinks = is_unknown(shape.rows) and shape.rows.letters[0] not in self.plural
            self.require(shape, SCALAR if shrinks else Shape(shape.rows, ONE), *place)
        return self.shape(shape)

    def widely(self, term: t.Term, entries: bool = False) -> Shape:
        """The shape of what is transposed or in a norm."""
        shape = self.of(term)
        if shape is SCALAR and self._could_widen(term, entries):
            self.doubt(term)
        return shape

    def _could_widen(self, term: t.Term, entries: bool = False) -> bool:
        """Whether a number could be a vector instead. `entries` allows that of x_i."""
        if (key := key_of(term)) is not None:
            return self.wide.get(key) is False and (entries or not key.data)
        if isinstance(term, t.Mean):
            # In x − x̄, the mean is taken from each entry of the vector x.
            data = key_of(term.body)
            return data is not None and self.wide.get(Key(data.name)) is False
        widens = (self._could_widen(part, entries) for part in term.parts)
        if isinstance(term, t.Mul):
            return all(self.of(factor) is SCALAR for factor in term.factors) and any(widens)
        return next(widens) if isinstance(term, t.Div) else isinstance(term, t.Add | t.Neg) and all(widens)

    def of(self, term: t.Term) -> Shape:
        match term:
            case t.Sym(name):
                return self.symbol(Key(name), bool(term.font))
            case t.Num() | t.Const():
                return SCALAR
            case t.Entry():
                return self.entry(term)
            case t.Mul(factors):
                return self.product(factors)
            case t.Add() | t.Hadamard():
                return self.alike(term)
            case t.Neg(arg):
                return self.of(arg)
            case t.Binder():
                return self.binder(term)
            case t.Div(top, bottom):
                self.require(self.of(bottom), SCALAR, bottom)
                return self.of(top)
            case t.Pow(t.Const(), exponent):
                return self.prefer_number(self.of(exponent), exponent)
            case t.Pow(base, exponent):
                self.require(self.of(exponent), SCALAR, exponent)
                shape = self.of(base)
                return SCALAR if self.is_vector(shape) and t.number_in(exponent) == 2 else self.square(shape, base)
            case t.Transpose(arg):
                return self.shape(self.widely(arg, entries=True).transposed)
            case t.Norm(arg):
                self.widely(arg)
                return SCALAR
            case t.Call():
                return self.call(term)
            case t.Apply():
                shape = self.results[id(term)] = self.apply(term)
                return shape
            case t.Derivative():
                return self.derivative(term)
            case Dot(left, right):
                first, second = self.of(left), self.of(right)
                if term.inner or (first.cols == ONE == second.cols and SCALAR not in (first, second)):
                    self.require(first, second, right, left)
                    return SCALAR
                return self.chain((left, right), [first, second])
            case Column(t.Sym(name), size):
                shape = self.symbol(Key(name, True))
                self.require(shape, Shape(size, ONE), term)
                return Shape(size, ONE)
            case t.Matrix(rows):
                return self.blocks(rows)
            case t.Identity(size):
                self.plural.update(self.value(size).letters)
                return self.shape(Shape(size, size))
            case t.Unit(index, size):
                self.plural.update(self.value(size).letters)
                self.locate(index, size)
                return self.shape(Shape(size, ONE))
            case t.Ones(size):
                return self.shape(Shape(size, ONE))
        return self.shape(term.shape)

    def alike(self, term: t.Add | t.Hadamard) -> Shape:
        """The one shape of the operands."""
        parts = term.parts
        shapes = [self.widely(part) if isinstance(term, t.Hadamard) else self.of(part) for part in parts]
        widest = next((k for k, shape in enumerate(shapes) if shape is not SCALAR), None)
        if widest is None:
            return SCALAR
        for part, shape in sorted(zip(parts, shapes, strict=True), key=lambda pair: pair[1] is SCALAR):
            is_column = shape is SCALAR and self.value(shapes[widest].cols) == ONE
            if is_column and isinstance(term, t.Add) and self.is_surely_a_number(part):
                self.spread.add(id(term))
            else:
                self.require(shapes[widest], shape, part, parts[widest])
        return self.shape(shapes[widest])

    def is_surely_a_number(self, term: t.Term) -> bool:
        """Whether this is made of numerals, declared numbers and the means of vectors."""
        if isinstance(term, t.Mean) and (key := key_of(term.body)):
            return self.shape(self.shapes.get(Key(key.name), SCALAR)) is not SCALAR
        if isinstance(term, t.Sym):
            return self.problem.declared.get(Key(term.name)) is SCALAR
        kinds = t.Num | t.Const | t.Neg | t.Add | t.Mul | t.Div | t.Pow
        return isinstance(term, kinds) and all(map(self.is_surely_a_number, term.parts))

    def is_vector(self, shape: Shape) -> bool:
        """Whether this is a column that cannot turn out to be a number."""
        rows, cols = self.shape(shape)
        return cols == ONE != rows and (not is_unknown(rows) or rows.letters[0] in self.plural)

    def entry(self, term: t.Entry, likely_wide: bool = False) -> Shape:
        if (key := key_of(term)) is None:
            shape = self.widely(term.base)
        else:
            if key.name in self.problem.definitions:
                whole = self.body(key.name)
                if whole is not SCALAR and isinstance(self.problem.definitions[key.name].head, t.Sym):
                    self.shapes.setdefault(key, whole)
                elif key not in self.shapes and isinstance(self.problem.definitions[key.name].head, t.Sym):
                    self.clashes.append([t.Sym(key.name)])
            bold = isinstance(term.base, t.Sym) and bool(term.base.font) and term.style != "bare"
            shape = self.symbol(
                key,
                likely_wide or (bold and Key(key.name) not in self.surely_wide and Key(key.name) not in self.shapes),
            )
        for index, length in zip(term.indices, shape if shape.rows != ONE else shape[1:], strict=False):
            self.locate(index, length)
        return self.shape(Shape(shape.cols, ONE)) if len(term.indices) == 1 and shape.rows != ONE else SCALAR

    def locate(self, index: t.Term, length: Dim) -> None:
        place = dim_of(index)
        if place is None or not place.letters:
            return
        letter = place.letters[0]
        if letter not in self.ranges and letter not in INDEX_LETTERS:
            self.reaches.append((length, place))
            return
        last = self.ranges.setdefault(letter, self.unknown())
        if last.letters[:1] and last.letters[0][0] == "?":
            self.unify(last, length)
        else:
            self.reaches.append((length, last._replace(constant=last.constant + place.constant)))

    def binder(self, term: t.Binder) -> Shape:
        last = dim_of(term.upper)
        if last is not None and is_unknown(last):
            self.open_ranges.append(last)
        elif last is None or any(letter in self.ranges for letter in last.letters):
            inherited = [self.ranges[s.name] for s in term.upper.free if s.name in self.ranges]
            last = inherited[0] if inherited else self.unknown()
        name = term.index.name
        outer = self.ranges.get(name)
        self.ranges[name] = last
        shape = self.of(term.body)
        del self.ranges[name]
        if outer is not None:
            self.ranges[name] = outer
        return shape

    def product(self, factors: Sequence[t.Term]) -> Shape:
        shapes = [self.of(factor) for factor in factors[:-1]]
        final = factors[-1]
        # What ends a product after a matrix is likely to be the vector that the matrix acts on.
        acted_on = shapes[-1].cols != ONE
        if isinstance(final, t.Sym):
            shapes.append(self.symbol(Key(final.name), acted_on or bool(final.font)))
        else:
            shapes.append(
                self.entry(final, shapes[-1].rows == ONE != shapes[-1].cols)
                if isinstance(final, t.Entry)
                else self.of(final)
            )
        if acted_on and shapes[-1] is SCALAR and self._could_widen(final):
            self.doubt(final)
        return self.chain(factors, shapes)

    def chain(self, factors: Sequence[t.Term], shapes: Sequence[Shape]) -> Shape:
        runs: list[Shape] = []
        for shape in shapes:
            if (shape := self.shape(shape)) is SCALAR:
                continue
            # A row after a matrix starts a number, as in A xᵀy.
            if not runs or (shape.rows == ONE != self.value(runs[-1].cols)):
                runs.append(shape)
            elif (joined := self.join(runs.pop(), shape, factors)) is not SCALAR:
                runs.append(joined)
        while len(runs) > 1:
            runs[-2:] = [self.join(runs[-2], runs[-1], factors)]
        return self.shape(runs[0]) if runs else SCALAR

    def join(self, left: Shape, right: Shape, factors: Sequence[t.Term]) -> Shape:
        self.require(Shape(left.cols, ONE), Shape(right.rows, ONE), *factors)
        return self.shape(Shape(left.rows, right.cols))

    def call(self, term: t.Call) -> Shape:
        shape = self.of(term.arg)
        if term.name in ("tr", "det") or (term.style == "|" and ONE not in shape):
            self.square(shape, term.arg)
            return SCALAR
        if term.name == "diag":
            shape = self.widely(term.arg)
            self.require(shape, Shape(shape.rows, ONE), term.arg)
            return self.shape(Shape(shape.rows, shape.rows))
        return SCALAR if term.style == "|" else self.prefer_number(shape, term.arg)

    def apply(self, term: t.Apply) -> Shape:
        shapes = [self.of(arg) for arg in term.args]
        problem = self.problem
        if term.name in problem.definitions:
            result = self.body(term.name)
            wanted = [self.of(parameter) for parameter in problem.definitions[term.name].head.parts]
        elif term.name in problem.settled:
            result = problem.settled[term.name].body.shape
            wanted = [parameter.shape for parameter in problem.settled[term.name].head.parts]
        elif term.name in problem.signatures and len(shapes) == 1:
            wanted, result = [problem.signatures[term.name][0]], problem.signatures[term.name][1]
        else:
            wanted, result = shapes, SCALAR
        if wanted == [SCALAR] and result == SCALAR:
            return shapes[0]
        for arg, shape, parameter in zip(term.args, shapes, wanted, strict=False):
            self.require(shape, parameter, arg)
        for _ in range(term.primes):
            result = self.derived(result, wanted[0], term)
        return self.shape(result)

    def derivative(self, term: t.Derivative) -> Shape:
        body, variable = self.of(term.body), self.of(term.variable)
        shape = self.derived(body, variable, term)
        across = self.problem.layout == "rows" or (self.problem.layout == "jacobian" and body is not SCALAR)
        return self.shape(shape.transposed) if across and variable.cols == ONE != variable.rows else shape

    def derived(self, body: Shape, variable: Shape, place: t.Term) -> Shape:
        body, variable = self.shape(body), self.shape(variable)
        if body is SCALAR or variable is SCALAR:
            return variable if body is SCALAR else body
        if body.rows == ONE:
            body = body.transposed
        self.require(Shape(body.cols, variable.cols), SCALAR, place)
        return self.shape(Shape(variable.rows, body.rows))

    def default_to_one(self, size: Dim) -> None:
        if is_unknown(size := self.value(size)) and size.letters[0][1] != "t":
            self.unify(size, ONE)

    def blocks(self, rows: Sequence[Sequence[t.Term]]) -> Shape:
        shapes = [[self.of(cell) for cell in row] for row in rows]
        cells = zip(itertools.chain(*rows), itertools.chain(*shapes), strict=True)
        has_blocks = any(shape is not SCALAR and not isinstance(cell, t.Zero | t.Ones) for cell, shape in cells)
        for row, row_shapes in zip(rows, shapes, strict=True):
            for column, (cell, shape) in enumerate(zip(row, row_shapes, strict=True)):
                self.require(
                    shape, self.shape(Shape(row_shapes[0].rows, shapes[0][column].cols)), cell, row[0], rows[0][column]
                )
        for row, row_shapes in zip(rows, shapes, strict=True):
            for cell, shape in zip(row, row_shapes, strict=True):
                if isinstance(cell, t.Zero | t.Ones) and not any(isinstance(other, t.Identity) for other in row):
                    if isinstance(cell, t.Zero) and has_blocks:
                        self.zero_blocks += shape
                    else:
                        for size in shape:
                            self.default_to_one(size)
        return self.shape(Shape(Dim.total(row[0].rows for row in shapes), Dim.total(shape.cols for shape in shapes[0])))
