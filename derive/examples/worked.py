"""Carries a derivation through on one set of data, in exact arithmetic, and says the answer.

Normal equations are solved afresh, and their solution must be what the derived formula gives. Any other result has the
numbers put into its formula.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from derive import terms as t
from derive.errors import Disagreement, TooLarge
from derive.examples import linear
from derive.examples.givens import state_givens, tabulate
from derive.examples.inputs import Inputs
from derive.examples.model import fit_figure, fitted_equation, is_line
from derive.examples.numerals import Exact, is_irrational, literal, numbers_in, rounded, stated, together
from derive.examples.page import Page, name_of_loss
from derive.examples.results import solved, sums_in
from derive.examples.sample import Sample
from derive.examples.substitution import put_in
from derive.steps import Section
from derive.terms import Sym

MOST_POINTS = 30
MOST_UNKNOWNS = 6


def require_small(values: Mapping[Sym, Exact]) -> None:
    for symbol, value in values.items():
        if len(value) > MOST_POINTS or value.shape[1] > (MOST_POINTS if symbol.shape.is_square else MOST_UNKNOWNS):
            raise TooLarge(
                f"a worked example takes up to {MOST_POINTS} points and {MOST_UNKNOWNS} columns, "
                f"but {symbol} is {value.shape[0]}×{value.shape[1]}"
            )


def example(inputs: Inputs, sample: Sample, names: Sequence[str] = ()) -> Section:
    """`names` are what the user calls the predictor and the response."""
    page = Page("example.title", sample)
    state_givens(page, inputs, "example.given")
    work(page, inputs)
    if inputs.derivation.system is not None:
        page.write(*fit_figure(inputs, sample, names))
    return page.done()


def work(page: Page, inputs: Inputs) -> None:
    """All that follows the statement of the data."""
    derivation = inputs.derivation
    answers = replace(page.sample, context=solved(derivation).context)
    system = derivation.system if derivation.kind == "minimum" else None
    if system is not None and system.matrix != t.UNITY and system.matrix.shape.rows == system.right.shape.rows:
        tabulate(page, inputs, list(sums_in([system.matrix, system.right])))
        solution = linear.solve(page, system)
        if solution is not None and not np.array_equal(solution, answers.numbers(system.unknowns)):
            raise Disagreement(
                f"{derivation.name}: the derived formula gives {answers(system.unknowns)}, "
                f"but the normal equations give {literal(solution)}"
            )
    else:
        page.sample = answers
        put_in(page, inputs)
    if derivation.kind == "minimum":
        _conclude(page, inputs, answers)


def _conclude(page: Page, inputs: Inputs, answers: Sample) -> None:
    derivation = inputs.derivation
    assert derivation.loss is not None
    values = {parameter: answers(parameter) for parameter in derivation.parameters}
    sample = replace(answers, context=derivation.context)
    numbers = {parameter: numbers_in(value) for parameter, value in values.items()}
    is_rounded = any(map(is_irrational, values.values()))
    least = sample.with_values(numbers)(derivation.loss)
    if is_rounded:
        least = rounded(numbers_in(least)[0, 0])
    coordinates = sample.coordinates(derivation.parameters)
    cells = [cell for value in values.values() for cell in (value.parts if isinstance(value, t.Matrix) else [value])]
    page.say(
        "example.answer",
        values=together(map(stated, coordinates, cells)),
        loss=stated(name_of_loss(derivation), least),
    )
    if fit := fitted_equation(inputs, sample, numbers):
        page.say("example.line" if is_line(inputs, sample) else "example.model", equation=fit)
