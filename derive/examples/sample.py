"""Values for the symbols of a derivation, and what its formulas come to on them. Their source is left to others."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from derive import terms as t
from derive.examples.numerals import Exact, exact, is_decimal, literal, numbers_in
from derive.kernel import NoValue, Verdict, evaluate, judge, unfold
from derive.kernel.survey import Survey
from derive.terms import ONE, SCALAR, Context, Dim, Relation, Shape, Sym, Term, python_name

if TYPE_CHECKING:
    from derive.codegen import Function


@dataclass(frozen=True, eq=False)
class Sample:
    values: Mapping[Sym, Exact]
    context: Context

    def __call__(self, term: Term) -> Term:
        """The exact value."""
        return evaluate(term, self._literals, self.context)

    def numbers(self, term: Term) -> Exact:
        return numbers_in(self(term))

    def with_values(self, values: Mapping[Sym, Exact]) -> Sample:
        return replace(self, values={**self.values, **values})

    def at(self, parameters: Sequence[Sym], point: Sequence[Any]) -> Sample:
        """With these parameters set from one flat list."""
        return self.with_values({symbol: exact(part) for symbol, part in self.split(parameters, point).items()})

    @cached_property
    def _literals(self) -> dict[Sym, Term]:
        return {symbol: literal(value) for symbol, value in self.values.items()}

    @cached_property
    def sizes(self) -> dict[str, int]:
        """The value of each letter in a shape, as the first symbol that has it shows."""
        return {
            size.letters[0]: length - size.constant
            for symbol, value in reversed(list(self.values.items()))
            for size, length in zip(symbol.shape, value.shape, strict=True)
            if len(size.letters) == 1
        }

    @cached_property
    def in_decimals(self) -> bool:
        """Whether the data has decimal places, so that its sums are best written with them."""
        cells = [cell for value in self.values.values() for cell in value.flat]
        return all(map(is_decimal, cells)) and any(cell.denominator > 1 for cell in cells)

    def length(self, size: Dim) -> int:
        return size.constant + sum(self.sizes[letter] for letter in size.letters)

    def extent(self, term: Term) -> tuple[int, int]:
        return self.length(term.shape.rows), self.length(term.shape.cols)

    def coordinates(self, parameters: Sequence[Sym]) -> list[Term]:
        """The name of each number among the parameters: w, w₁ or B₁₂."""
        return [
            symbol if symbol.shape == SCALAR else t.Entry(symbol, place[: 1 if symbol.shape.cols == ONE else 2])
            for symbol in parameters
            for place in product(*[[t.num(k + 1) for k in range(length)] for length in self.extent(symbol)])
        ]

    def split(self, parameters: Sequence[Sym], point: Sequence[Any] | np.ndarray) -> dict[Sym, np.ndarray]:
        """A flat list as the value of each parameter."""
        flat, parts, start = np.ravel(point), {}, 0
        for symbol in parameters:
            rows, cols = self.extent(symbol)
            parts[symbol] = flat[start : start + rows * cols].reshape(rows, cols)
            start += rows * cols
        return parts

    def summands(self, binder: t.Binder) -> list[Term]:
        """Those of a sum or a mean that runs from 1."""
        points = range(1, int(self.numbers(binder.upper)[0, 0]) + 1)
        return [t.substitute(binder.body, {binder.index: t.num(k)}) for k in points]

    def concrete(self, term: Term) -> Term:
        """The term with its definitions, data and sizes put in and nothing worked out, for the kernel to judge."""
        counts = {Sym(letter): t.num(size) for letter, size in self.sizes.items()}
        return self.sized(t.substitute(unfold(term, self.context), {**counts, **self._literals}))

    def sized(self, term: Term) -> Term:
        """With numbers for the letters in its shapes."""
        match term:
            case Sym() | t.Zero():
                return replace(term, declared=Shape.of(*self.extent(term)))
            case t.Identity(size) | t.Ones(size) | t.Unit(_, size):
                return replace(term, size=Dim.of(self.length(size)))
        return term.map(self.sized)

    def judge(self, claim: Relation) -> Verdict:
        return judge(Relation(self.concrete(claim.left), claim.sign, self.concrete(claim.right)))

    def meets(self, fact: Relation) -> bool:
        """A fact about every point is tried at each. One about a symbol that has no value here says nothing."""
        survey = Survey([unfold(fact.left, self.context), unfold(fact.right, self.context)], [])
        known = {*self.values, *map(Sym, self.sizes)}
        if survey.functions or not known.issuperset([*survey.unknowns, *survey.counts]):
            return True
        ranges = [range(1, int(self.numbers(last)[0, 0]) + 1) for _, last in survey.indices.values()]
        points = (dict(zip(survey.indices, map(exact, point), strict=True)) for point in product(*ranges))
        try:
            values = [(at(fact.left), at(fact.right)) for at in map(self.with_values, points)]
        except NoValue:
            return False
        return all(judge(Relation(left, fact.sign, right)) for left, right in values)

    def arguments(self, function: Function, among: Container[Sym] | None = None) -> dict[str, Any]:
        """The values that a compiled function takes, as floats. `among` tells the number x from the data x."""
        values = {symbol: value for symbol, value in self.values.items() if among is None or symbol in among}
        known = {python_name(symbol.name): argument(symbol, value) for symbol, value in values.items()}
        known = {python_name(letter): size for letter, size in self.sizes.items()} | known
        return {name: known[name] for name in signature(function).parameters if name in known}


def argument(symbol: Sym, value: np.ndarray, kind: type = float) -> Any:
    """A value as a compiled function takes it: a number, a flat vector or a matrix."""
    array: np.ndarray = value.astype(kind)
    return array.item() if symbol.shape == SCALAR else array.ravel() if ONE in symbol.shape else array


def flat(results: Any) -> np.ndarray:
    """All the numbers that a compiled function gave, in order."""
    return np.concatenate([np.ravel(part) for part in (results if isinstance(results, tuple) else (results,))])
