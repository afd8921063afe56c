"""Draws small data from a seed until the answer is tidy, and sets it as an exercise with its solution."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from random import Random

from derive import terms as t
from derive.codegen import compile_function
from derive.errors import InputError
from derive.examples.drawing import Draw, completed
from derive.examples.givens import list_data, state_givens
from derive.examples.inputs import Inputs
from derive.examples.landscape import Landscape
from derive.examples.page import Page, name_of_loss
from derive.examples.results import formulas, solved
from derive.examples.sample import Sample, flat
from derive.examples.starts import descends, downhill
from derive.examples.worked import work
from derive.kernel import unfold
from derive.steps import Premise, Section

_DRAWS = 1500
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
    start = downhill(inputs, completed(inputs, {}, seed))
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
    answers = {f"r{at}": unfold(term, context) for at, (_, term) in enumerate(formulas(derivation))}
    function = compile_function(answers, derivation.context)
    # What the declarations single out, such as a penalty or a matrix of weights, is drawn once.
    kept = {
        s: value
        for s, value in start.values.items()
        if inputs.columns and (s.shape.is_square or s in derivation.parameters)
    }
    draw = Draw(inputs, kept, random)
    for drawn in range(_DRAWS):
        sample = Sample(draw.everything(), derivation.context)
        try:
            values = flat(function(**sample.arguments(function)))
        except ValueError:
            continue
        answer = [Fraction(round(value, 9)).limit_denominator(1000) for value in values]
        if all(abs(float(near) - value) < 1e-9 for near, value in zip(answer, values, strict=True)):
            has_zero = derivation.kind == "minimum" and not all(answer)
            yield drawn, max(_TIDY.get(each.denominator, each.denominator) for each in answer) + 2000 * has_zero, sample


def _admitted(inputs: Inputs, sample: Sample) -> Sample:
    """Points that lie on the model would make a poor exercise in least squares, and so would a step uphill."""
    derivation, sample = inputs.derivation, completed(inputs, sample.values)
    if derivation.model is not None and derivation.loss is not None and derivation.kind == "minimum":
        context = solved(derivation).context
        if t.is_zero(replace(sample, context=context)(derivation.loss)):
            raise InputError("the points fit the model exactly")
    if derivation.kind in ("newton-minimum", "descent") and not descends(Landscape(derivation, sample)):
        raise InputError("the step does not lower the loss")
    return sample
