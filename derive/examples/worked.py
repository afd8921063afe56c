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
from derive.examples.givens import listed_columns, number, state_givens, sums_table
from derive.examples.inputs import Inputs
from derive.examples.model import fit_figure, fitted_equation, is_line
from derive.examples.numerals import Exact, is_irrational, literal, numbers_in, rounded, stated
from derive.examples.page import Page, name_of_loss
from derive.examples.results import formulas, named_parts, solved, sums_in
from derive.examples.sample import Sample
from derive.rules.rule import outermost
from derive.steps import Section, Value
from derive.terms import Sym, Term

MOST_POINTS = 30
MOST_UNKNOWNS = 6
_MOST_ADDED = 8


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
    if inputs.derivation.kind == "minimum":
        page.write(*fit_figure(inputs, sample, names))
    return page.done()


def work(page: Page, inputs: Inputs) -> None:
    """All that follows the statement of the data."""
    derivation = inputs.derivation
    answers = replace(page.sample, context=solved(derivation).context)
    if derivation.kind == "minimum" and derivation.system is not None:
        _tabulate(page, inputs, [derivation.system.matrix, derivation.system.right])
        solution = linear.solve(page, derivation.system)
        if solution is not None and not np.array_equal(solution, answers.numbers(derivation.system.unknowns)):
            raise Disagreement(
                f"{derivation.name}: the derived formula gives {answers(derivation.system.unknowns)}, "
                f"but the normal equations give {literal(solution)}"
            )
    else:
        page.sample = answers
        _put_in(page, inputs)
    if derivation.kind == "minimum":
        _conclude(page, inputs, answers)


def _tabulate(page: Page, inputs: Inputs, terms: list[Term]) -> None:
    if columns := listed_columns(inputs):
        sums = list(sums_in(terms))
        page.say("example.sums" if sums else "example.data")
        page.write(sums_table(page.sample, columns, sums))


def _put_in(page: Page, inputs: Inputs) -> None:
    sample, found = page.sample, formulas(inputs.derivation)
    lines = dict(named_parts([side for pair in found for side in pair], sample.context)) | dict(found)
    if means := [name for name in lines if isinstance(name, t.Mean)]:
        page.say("example.means" if means[1:] else "example.mean")
        for mean in means:
            _average(page, mean)
            del lines[mean]
    _tabulate(page, inputs, list(lines.values()))
    page.say("example.put-in")
    inexact: list[Value] = []
    for name, formula in lines.items():
        value = number(sample, formula)
        if is_irrational(value):
            inexact.append(stated(name, value))
            continue
        links = [(formula, "formula")]
        if not any(map(is_irrational, _kernel_values(sample, formula))):
            links.append((outermost(formula, lambda part: _known(sample, part)), "numbers"))
        page.equalities(name, *links, (value, "arithmetic"))
    if inexact:
        page.say("example.inexact", values=tuple(inexact))


def _average(page: Page, mean: t.Mean) -> None:
    sample = page.sample
    count, value = sample(mean.upper), number(sample, mean)
    if is_irrational(value):
        page.say("example.roughly", value=stated(mean, value))
        return
    points = range(1, int(numbers_in(count)[0, 0]) + 1)
    values = [number(sample, t.substitute(mean.body, {mean.index: t.num(k)})) for k in points]
    total = t.Add(tuple(values)) if 1 < len(values) <= _MOST_ADDED else number(sample, t.add(*values))
    page.equalities(mean, (t.Div(total, count), "mean"), (value, "arithmetic"))


def _is_looked_up(part: Term) -> bool:
    """Whether a reader takes its value from the table or from an earlier line, and does not work it out."""
    return isinstance(part, Sym | t.Entry | t.Binder | t.Apply | t.Derivative | t.Identity | t.Ones) or (
        isinstance(part, t.Mul | t.Norm)
        and any(min(factor.shape).letters or max(factor.shape).letters for factor in part.parts)
    )


def _known(sample: Sample, part: Term) -> Term | None:
    return number(sample, part) if _is_looked_up(part) else None


def _kernel_values(sample: Sample, term: Term) -> list[Term]:
    if _is_looked_up(term):
        return [sample(term)]
    return [value for part in term.parts for value in _kernel_values(sample, part)]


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
        values=tuple(map(stated, coordinates, cells)),
        loss=stated(name_of_loss(derivation), least),
    )
    if fit := fitted_equation(inputs, sample, numbers):
        page.say("example.line" if is_line(inputs, sample) else "example.model", equation=fit)
