"""Draws small data from a seed until the answer is tidy, and sets it as an exercise with its solution."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from random import Random

import numpy as np

from derive import terms as t
from derive.codegen import compile_function
from derive.errors import InputError
from derive.examples.drawing import Draw, completed
from derive.examples.givens import list_data, state_givens
from derive.examples.inputs import Inputs
from derive.examples.landscape import Landscape
from derive.examples.numerals import is_decimal
from derive.examples.page import Page, name_of_loss
from derive.examples.results import formulas, named_parts, solved
from derive.examples.sample import Sample, flat
from derive.examples.starts import DESCENDING, descends, downhill, is_rational
from derive.examples.worked import work
from derive.kernel import unfold
from derive.steps import Premise, Section

_DRAWS = 1500
_STARTS = 6
_TIDY = {1: 0, 2: 0, 10: 1, 5: 1, 4: 2}
"""Denominators, and how far each is from the tidiest."""
_PATIENCE = 150
"""After so many draws, an answer one degree less tidy will do."""


def exercise(inputs: Inputs, seed: int) -> tuple[Section, Section]:
    derivation, sample = inputs.derivation, tidy_sample(inputs, seed)
    question = Page("exercise.title", sample)
    name = name_of_loss(derivation)
    stated = [Premise("definition", each) for each in derivation.context.definitions if each.name == name.name]
    if derivation.kind == "minimum":
        state_givens(question, inputs, "exercise.minimum", *stated, unknowns=derivation.parameters, loss=name)
    else:
        state_givens(question, inputs, "exercise.value", *stated, what=tuple(each for each, _ in formulas(derivation)))
    list_data(question, inputs)
    solution = Page("exercise.solution", sample)
    state_givens(solution, inputs, "exercise.recall")
    work(solution, inputs)
    return question.done(), solution.done(own_page=True)


def tidy_sample(inputs: Inputs, seed: int) -> Sample:
    """Where no answer is tidy, as with logarithms in the model, the data is merely small."""
    best: tuple[int, Sample] | None = None
    seeds = range(seed, seed + (_STARTS if inputs.derivation.kind in DESCENDING else 1))
    starts = [downhill(inputs, completed(inputs, {}, each)) for each in seeds]
    start = max(starts, key=lambda each: is_rational(inputs, each))
    for drawn, untidiness, sample in _candidates(inputs, start, seed):
        if best is None or untidiness < best[0]:
            with suppress(InputError):
                best = untidiness, _admitted(inputs, sample)
        if best and best[0] <= min(drawn // _PATIENCE, max(_TIDY.values())):
            break
    return best[1] if best else start


def _candidates(inputs: Inputs, start: Sample, seed: int) -> Iterator[tuple[int, int, Sample]]:
    """Floats only pick the candidates: they are compared after rounding, so the choice is the same on any machine."""
    derivation, random = inputs.derivation, Random(seed)
    context = solved(derivation).context
    answers = [term for _, term in formulas(derivation)]
    # A student divides early in these, so their decimals should end too.
    means = [name for name, formula in named_parts(answers, derivation.context) if isinstance(formula, t.Mean | t.Div)]
    means = [name for name in means if name.shape == t.SCALAR]
    terms = {f"r{at}": unfold(term, context) for at, term in enumerate((*means, *answers))}
    function = compile_function(terms, derivation.context)
    # A start, and what the declarations single out, such as a penalty or a matrix of weights, are drawn once.
    kept = [each for each in start.values if inputs.columns and (each.shape.is_square or each in derivation.parameters)]
    draw = Draw(inputs, {each: start.values[each] for each in kept}, random)
    for drawn in range(_DRAWS):
        sample = Sample(draw.everything(), derivation.context)
        try:
            values = flat(function(**sample.arguments(function)))
        except ValueError:
            continue
        found = [Fraction(round(value, 9)).limit_denominator(1000) for value in values]
        if all(abs(float(near) - value) < 1e-9 for near, value in zip(found, values, strict=True)):
            degrees = [_TIDY.get(each.denominator, each.denominator) for each in found[len(means) :]]
            has_zero = derivation.kind == "minimum" and not all(found[len(means) :])
            recurs = not all(map(is_decimal, found[: len(means)]))
            yield drawn, max(degrees) + 3 * recurs + 2000 * has_zero, sample


def _admitted(inputs: Inputs, sample: Sample) -> Sample:
    """Points that lie on the model would make a poor exercise in least squares, and so would a step uphill."""
    derivation = inputs.derivation
    if derivation.kind in DESCENDING and not descends(Landscape(derivation, sample)):
        raise InputError("the step does not lower the loss")
    sample = completed(inputs, sample.values)
    if derivation.model is not None and derivation.loss is not None and derivation.kind == "minimum":
        answers = replace(sample, context=solved(derivation).context)
        vectors = [answers.numbers(each) for each in derivation.parameters if each.shape != t.SCALAR]
        is_given = any(np.array_equal(found, value) for found in vectors for value in sample.values.values())
        if is_given or t.is_zero(answers(derivation.loss)):
            raise InputError("the answer can be read off the data")
    return sample
