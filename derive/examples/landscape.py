"""A derivation's function and its derivatives on given data, as functions of one flat vector of parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from derive import terms as t
from derive.codegen import compile_function
from derive.derivation import Derivation
from derive.examples.numerals import Exact, exact
from derive.examples.sample import Sample, argument
from derive.kernel import unfold
from derive.rules.calculus import degree
from derive.terms import Context, Term, python_name

Field = Callable[[Any], Any]
_compile = lru_cache(maxsize=16)(compile_function)
"""One formula is tried on many samples in a row."""


@dataclass(frozen=True)
class Landscape:
    """The parameters' values in `sample`, if it has any, are where a run starts."""

    derivation: Derivation
    sample: Sample

    def compiled(self, term: Term | None) -> Field:
        """With the declarations left out: a method may wander outside them, and a numerical derivative must."""
        assert term is not None
        function = _compile(term, Context(self.sample.context.definitions))
        parameters, free = self.derivation.parameters, unfold(term, self.sample.context).free
        fixed = self.sample.arguments(function, free)
        places = self.sample.split(parameters, np.arange(len(self.coordinates)))
        taken = {python_name(each.name): argument(each, places[each], int) for each in parameters if each in free}

        def at(point: Any) -> Any:
            numbers = np.ravel(point)
            return function(**(fixed | {name: numbers[place] for name, place in taken.items()}))

        return at

    @cached_property
    def value(self) -> Field:
        return self.compiled(self.derivation.loss)

    @cached_property
    def gradient(self) -> Field:
        return self.compiled(self.derivation.gradient)

    @cached_property
    def hessian(self) -> Field:
        return self.compiled(self.derivation.hessian)

    @cached_property
    def update(self) -> Field:
        return self.compiled(self.derivation.update)

    @cached_property
    def coordinates(self) -> list[Term]:
        return self.sample.coordinates(self.derivation.parameters)

    @property
    def start(self) -> list[float]:
        return [float(cell) for each in self.derivation.parameters for cell in self.sample.values[each].flat]

    @cached_property
    def is_quadratic(self) -> bool:
        loss = self.derivation.loss
        return loss is not None and degree(unfold(loss, self.sample.context), self.derivation.parameters) == 2

    @cached_property
    def quadratic(self) -> tuple[Exact, Exact]:
        """H and r of a loss ½θᵀHθ − rᵀθ + c, from its exact values at a few points.

        Only the loss is used, so what follows from these owes nothing to the lines of the derivation.
        """
        assert self.derivation.loss is not None
        loss, units = unfold(self.derivation.loss, self.sample.context), np.eye(len(self.coordinates), dtype=int)

        def value(point: np.ndarray) -> Fraction:
            found: Fraction = self.sample.at(self.derivation.parameters, point.tolist()).numbers(loss)[0, 0]
            return found

        origin, along = value(0 * units[0]), [value(unit) for unit in units]
        hessian = exact(0 * units)
        for j, k in combinations_with_replacement(range(len(units)), 2):
            hessian[j, k] = hessian[k, j] = value(units[j] + units[k]) - along[j] - along[k] + origin
        return hessian, exact([hessian[j, j] / 2 + origin - along[j] for j in range(len(units))])

    def rate(self, name: Term, *by: Term) -> Term:
        """∂E/∂w, or a higher derivative."""
        for variable in by:
            name = t.Derivative(name, variable, "total" if len(self.coordinates) == 1 else "partial")
        return name
