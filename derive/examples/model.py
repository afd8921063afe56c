"""The fitted model of an example, once its parameters are numbers: as an equation, and as a picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from derive import terms as t
from derive.codegen import compile_function
from derive.examples import plots
from derive.examples.inputs import Inputs
from derive.examples.numerals import Exact, as_decimal, is_decimal, rounded
from derive.examples.page import at_any_point, name_of_loss
from derive.examples.results import shown_terms, solved
from derive.examples.sample import Sample
from derive.kernel import unfold
from derive.rules.monomials import addends
from derive.steps import Figure, Value, phrase
from derive.terms import SCALAR, Relation, Sym, Term, python_name


def is_line(inputs: Inputs, sample: Sample) -> bool:
    """Whether the model is a straight line in one predictor."""
    model = _model(inputs, sample)
    if model is None or len(inputs.predictors) != 1 or not isinstance(inputs.derivation.response, Sym | t.Entry):
        return False
    return not any(isinstance(part, t.Pow | t.Call | t.Div) for part in model.walk())


def _model(inputs: Inputs, sample: Sample) -> Term | None:
    """The fitted value at any x. For X = [1 x] that is w₁ + w₂x, if the derivation speaks of an x."""
    derivation, design = inputs.derivation, inputs.design
    if derivation.model is None or derivation.response is None or not inputs.predictors:
        return None
    model = unfold(derivation.model, sample.context)
    if design is None:
        is_pointwise = model.shape == SCALAR and all(each.shape == SCALAR for each in derivation.parameters)
        return at_any_point(model) if is_pointwise and not any(isinstance(p, t.Binder) for p in model.walk()) else None
    rows, (first, *others) = sample.values[design], sample.coordinates(derivation.parameters)
    if model != t.mul(design, *derivation.parameters) or len(others) != 1 or rows.shape[1] != 2:
        return None
    has_x = any(isinstance(part, Sym) and part.name == "x" for part in shown_terms(derivation))
    return t.add(first, t.mul(others[0], Sym("x"))) if has_x and (rows[:, 0] == 1).all() else None


def fitted_equation(inputs: Inputs, sample: Sample, solution: Mapping[Sym, Exact]) -> Value | None:
    """y = 1.1x + 0.5, with rounded coefficients if they would be long."""
    model, response = _model(inputs, sample), inputs.derivation.response
    if model is None or response is None:
        return None
    cells = [cell for value in solution.values() for cell in value.flat]
    is_long = max(cell.denominator for cell in cells) > (10**6 if all(map(is_decimal, cells)) else 999)
    spelled = rounded if is_long else as_decimal if all(map(is_decimal, cells)) else t.num
    values = dict(zip(sample.coordinates(list(solution)), map(t.num, cells), strict=True))
    values |= {
        each: t.num(sample.values[each][0, 0]) for each in model.free if each in sample.values and each.shape == SCALAR
    }
    left = Sym(response.name) if isinstance(response, Sym) else at_any_point(response)
    right = _tidied(t.substitute(model, values), spelled)
    return phrase("example.about", exact=left, decimal=right) if is_long else Relation(left, "=", right)


def _tidied(term: Term, spelled: Callable[[Fraction], Term]) -> Term:
    """One number before each power, without the + (−2), 1 · x and 0 · x that the numbers bring."""
    parts = addends(term)
    rest = [replace(part, coefficient=Fraction(1)).term for part in parts]
    numbers = [t.num(each) if abs(each) == 1 else spelled(each) for each in (part.coefficient for part in parts)]
    return t.add(*map(t.mul, numbers, rest))


def fit_figure(inputs: Inputs, sample: Sample, names: Sequence[str]) -> list[Figure]:
    """For a model of one predictor that is written point by point."""
    derivation, model = inputs.derivation, _model(inputs, sample)
    if model is None or inputs.design or len(inputs.predictors) != 1 or not isinstance(derivation.response, t.Entry):
        return []
    answers = replace(sample, context=solved(derivation).context)
    x, y = (Sym(column.name) for column in inputs.columns[:2])
    function = compile_function(model)
    constants = {python_name(each.name): float(answers.numbers(each)[0, 0]) for each in model.free - {x}}

    def curve(at: Any) -> Any:
        return function(**constants, **{python_name(x.name): at})

    data = [sample.values[column].astype(np.float64).ravel() for column in inputs.columns[:2]]
    # A line through the origin is drawn from there, unless that would squeeze the points together.
    from_origin = is_line(inputs, sample) and not curve(0) and np.abs(data[0]).min() <= np.ptp(data[0])
    try:
        panel = plots.fit_panel(
            data[0], data[1], curve, names or (x, y), phrase("plot.fit"), [0] if from_origin else []
        )
    except ValueError:  # The model has no value somewhere between the points.
        return []
    return [
        Figure("fit", phrase("plot.example", parameters=derivation.parameters, loss=name_of_loss(derivation)), (panel,))
    ]
