"""Makes up small values for the symbols that have none, from a seed, so that every declaration holds."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from random import Random

import numpy as np

from derive import terms as t
from derive.errors import InputError
from derive.examples.inputs import Inputs, Unsuited
from derive.examples.numerals import Exact, exact, numbers_in
from derive.examples.sample import Sample
from derive.kernel import NoValue, examples, unfold
from derive.terms import SCALAR, Sym
from numeric import datasets

_ATTEMPTS = 48
_POOLS: tuple[Sequence[int | Fraction], ...] = (
    (1, 2, 3),
    (1, 2, 3, 4, 5),
    (0, 1),
    [Fraction(k, 10) for k in (1, 2, 4, 5, 8)],
    (-1, 1),
    (-3, -2, -1),
    (6, 8, 10, 20),
)
"""What is tried for a symbol, in turn, while a declaration about it fails."""


class NoSample(InputError):
    """No values were given, and none that were tried meet the declarations."""


def course_points(inputs: Inputs) -> dict[Sym, Exact]:
    """The course's five points, or nothing for a model that they would not suit."""
    if len(inputs.predictors) != 1 or inputs.response is None or inputs.response.shape.cols != t.ONE:
        return {}
    return (
        {}
        if inputs.predictors[0].shape.cols.constant > 1
        else inputs.by_column(exact(np.transpose(datasets.five_points())))
    )


def usual_sample(inputs: Inputs, given: Mapping[Sym, Exact]) -> Sample:
    """On the course's five points where they are admissible, and on others where not."""
    try:
        return completed(inputs, {**course_points(inputs), **given})
    except InputError:
        return completed(inputs, given)


def completed(inputs: Inputs, given: Mapping[Sym, Exact], seed: int = 0, generic: bool = False) -> Sample:
    """The given values, with small ones for the rest. `generic` ones have nothing special that could hide a mistake."""
    derivation = inputs.derivation
    if inputs.functions:
        raise Unsuited(
            f"{inputs.functions[0]} is an arbitrary function, so {derivation.name} has no values to work out"
        )
    draw = Draw(inputs, given, Random(seed), generic)
    values, failure = draw.everything(), ""
    for attempt in range(1, _ATTEMPTS):
        sample = Sample(values, derivation.context)
        blamed, failure = _obstacle(inputs, sample)
        if not failure:
            return sample
        if not (again := [symbol for symbol in values if symbol in blamed and symbol not in given]):
            break
        # The columns of data stay unless they alone can be at fault.
        again = [symbol for symbol in again if symbol not in inputs.predictors] or again if attempt % 8 else again
        values = {**values, **{symbol: draw.value(symbol, attempt) for symbol in again}}
    if given:
        raise InputError(failure)
    for sample in _found_by_kernel(inputs):
        if not _obstacle(inputs, sample)[1]:
            return sample
    raise NoSample(f"no small values were found that would do: {failure}")


def _found_by_kernel(inputs: Inputs) -> Iterator[Sample]:
    """For declarations that chance never meets, such as QᵀQ = I. The largest come first."""
    context, wanted = inputs.derivation.context, (*inputs.symbols, *inputs.indices)
    for point in reversed(list(examples([*inputs.terms, *inputs.symbols], context))):
        if all(symbol in point for symbol in wanted):
            yield Sample({symbol: numbers_in(point[symbol]) for symbol in wanted}, context)


def _obstacle(inputs: Inputs, sample: Sample) -> tuple[frozenset[Sym], str]:
    """Why the sample will not do, and the symbols that could change that."""
    derivation = inputs.derivation
    for fact in dict.fromkeys((*derivation.context.facts, *derivation.conditions)):
        if not sample.meets(fact):
            involved = unfold(fact.left, sample.context).free | unfold(fact.right, sample.context).free
            equal = [x for x in inputs.predictors if x in involved and len(set(sample.values[x].flat)) == 1]
            why = f": all {equal[0]} are equal" if equal and fact in derivation.conditions else ""
            why = ": there is only one point" if why and len(sample.values[equal[0]]) == 1 else why
            return involved, f"the derivation needs {fact}, which does not hold for these values{why}"
    for term in inputs.terms:
        if unfold(term, sample.context).free <= {*sample.values, *map(Sym, sample.sizes)}:
            try:
                sample(term)
            except NoValue as error:
                return frozenset(sample.values), f"on these values {error}"
    return frozenset(), ""


class Draw:
    def __init__(self, inputs: Inputs, given: Mapping[Sym, Exact], random: Random, generic: bool = False) -> None:
        self.inputs, self.given, self.random, self.generic = inputs, given, random, generic
        self.sizes = dict(Sample(given, inputs.derivation.context).sizes)
        if inputs.count is not None and len(inputs.count.letters) == 1:
            spare = max(len(inputs.derivation.parameters) - 3, 0)
            self.sizes.setdefault(inputs.count.letters[0], (9 if generic else 5) + spare)

    def everything(self) -> dict[Sym, Exact]:
        values = dict(self.given)
        for symbol in dict.fromkeys((*self.inputs.columns, *self.inputs.symbols)):
            if symbol not in values:
                values[symbol] = self._column(symbol, values) if symbol in self.inputs.columns else self.value(symbol)
        return values | {index: exact(2) for index in self.inputs.indices if index not in values}

    def value(self, symbol: Sym, attempt: int = 0) -> Exact:
        if symbol in self.inputs.indices or symbol in self.inputs.counts:
            return exact(1 if symbol in self.inputs.indices else 4 + attempt % 8)
        rows, cols = self._extent(symbol)
        derivation = self.inputs.derivation
        if symbol == derivation.step_size:
            return exact(Fraction(1, 100 if self.inputs.columns else 10))
        if symbol in derivation.parameters and self.inputs.response and not (attempt or self.generic):
            return exact(np.zeros((rows, cols), dtype=int))
        pool = _POOLS[self.random.randrange(min(attempt, len(_POOLS) - 1) + 1)]
        if self.generic and attempt < 4:
            pool = [Fraction(k, 10) for k in range(1, 10)]
        cells = exact([[self.random.choice(pool) for _ in range(cols)] for _ in range(rows)])
        weights = cells.diagonal() if symbol.shape.is_square else cells.ravel()
        if len(weights) > 1 and len(set(weights)) == 1:  # Equal weights would show no weighting.
            cells[-1, -1] = Fraction(next(each for each in pool if each != cells[-1, -1]))
        if symbol.shape == SCALAR or not symbol.shape.is_square:
            return cells
        identity = exact(np.eye(rows, dtype=int))
        kinds = [cells, (cells + cells.T) / 2 + 2 * rows * identity, cells * identity, identity]
        return kinds[(attempt + 2 * (not self.generic)) % len(kinds)]

    def _extent(self, symbol: Sym) -> list[int]:
        usual = 3 if self.generic else 2
        return [size.constant + sum(self.sizes.setdefault(k, usual) for k in size.letters) for size in symbol.shape]

    def _column(self, symbol: Sym, values: Mapping[Sym, Exact]) -> Exact:
        """Data as a textbook would have it: x rising, and y scattered about a trend."""
        if symbol in self.inputs.weights:
            return self.value(symbol)
        (rows, cols), random = self._extent(symbol), self.random
        if self.generic:
            cells = exact([[Fraction(random.randrange(2, 50), 10) for _ in range(cols)] for _ in range(rows)])
            return sum((values[x][:, :1] for x in self.inputs.predictors if symbol == self.inputs.response), cells)
        if symbol == self.inputs.response:
            trends = [random.choice((-1, 1, 1, 2)) * values[x][:, -1:] for x in self.inputs.predictors]
            y = sum(trends, exact([[random.randint(-2, 2) for _ in range(cols)] for _ in range(rows)]))
            return np.asarray(y - y.min() + random.randint(1, 3))
        first = random.randint(0, 1)
        columns = [sorted(random.sample(range(first, first + rows + 2), rows)) for _ in range(cols)]
        if symbol != self.inputs.predictors[0] or cols > 2:
            columns = [[random.randint(0, 4) for _ in range(rows)] for _ in range(cols)]
        if self.inputs.needs_ones and cols > 1:
            columns[0] = [1] * rows
        return exact(columns).T
