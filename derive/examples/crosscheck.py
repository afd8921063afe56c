"""Runs what was derived beside methods that share nothing with it. A disagreement stops the notes.

Tables are rounded well short of the digits that depend on the machine.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement

import numpy as np

import numeric
from derive import terms as t
from derive.codegen import Function
from derive.derivation import Derivation
from derive.errors import Disagreement
from derive.examples import fits
from derive.examples.drawing import completed, course_points, usual_sample
from derive.examples.givens import list_data, state_givens
from derive.examples.inputs import Inputs
from derive.examples.landscape import Field, Landscape
from derive.examples.numerals import as_decimal, fixed, together
from derive.examples.page import Page, name_of_loss
from derive.examples.results import identities, inputs_of, solved
from derive.examples.sample import Sample, flat
from derive.kernel import unfold
from derive.rules.rule import size
from derive.steps import Section, Table, Value, phrase
from derive.terms import SCALAR, Relation, Sym, Term
from numeric.calls import flattened
from numeric.derivatives import differentiate

_PLACES = 5
_DIGITS = 8
_MOST_STATED = 9
_WIDEST_IDENTITY = 45
Row = tuple[Value, float, float]


def crosscheck(derivation: Derivation, function: Function | None, example: Sample | None) -> Section:
    """Has no blocks if the derivation has nothing to evaluate.

    Every check runs on generic data. The tables show the data of the worked `example`, where there is one.
    """
    page = Page("crosscheck.title")
    if function is not None and derivation.kind != "minimum":
        _compiled_faithfully(derivation, function)
    if derivation.kind == "argument" or derivation.loss is None:
        _identities(page, derivation)
        return page.done()
    shown = example
    if derivation.kind == "minimum":
        assert function is not None
        shown = _minimiser(page, derivation, function, example)
    inputs = Inputs.of(derivation, [derivation.loss, derivation.gradient, derivation.update, derivation.step_size])
    if inputs.functions:
        return page.done()
    land = Landscape(derivation, completed(inputs, {}, generic=True))
    if derivation.kind == "newton-minimum" and land.is_quadratic:
        _single_step(page, land, inputs)
    if (
        derivation.gradient is None
        or derivation.gradient.shape != _stacked_shape(derivation)
        or derivation.loss.shape != SCALAR
    ):
        _identities(page, derivation)
        return page.done()
    rows, data = _derivatives(land), "random"
    if shown is not None:
        # Differences can fail on data of a user's own scale. The formulas have passed on generic data by now.
        with suppress(Disagreement, ValueError):
            near = Landscape(derivation, completed(inputs, shown.values, generic=True))
            rows, land = _derivatives(near), near
            data = "the-example" if shown is example else "stated"
    constants = [symbol for symbol in inputs.symbols if symbol not in derivation.parameters]
    stated = [*land.coordinates[:_MOST_STATED], *[symbol for symbol in constants if symbol.shape == SCALAR]]
    at = together(Relation(each, "=", as_decimal(land.sample.numbers(each)[0, 0])) for each in stated)
    key = "derivatives-on-data" if any(symbol.shape != SCALAR for symbol in constants) else "derivatives"
    page.say(f"crosscheck.{key}", at=at, data=phrase(f"crosscheck.on.{data}"))
    page.write(_table(rows, ("", phrase("crosscheck.formula"), phrase("crosscheck.differences"))))
    return page.done()


def _compiled_faithfully(derivation: Derivation, function: Function) -> None:
    """The code that the notes print must give what the kernel makes of the same formulas."""
    inputs = inputs_of(derivation)
    sample = completed(inputs, {}, generic=True)
    for (key, term), found in zip(derivation.results, function(**sample.arguments(function)), strict=True):
        # A result for any one point k comes as an array over all of them.
        places = [int(sample.values[k][0, 0]) - 1 for k in inputs.indices if k in unfold(term, sample.context).free]
        found, expected = flat(np.asarray(found)[tuple(places)]), flat(sample.numbers(term).astype(float))
        if not np.allclose(found, expected, rtol=1e-7, atol=1e-9):
            raise Disagreement(f"{derivation.name}: the code gives {found} for {key}, but its formula gives {expected}")


def _minimiser(page: Page, derivation: Derivation, function: Function, example: Sample | None) -> Sample:
    """Returns the data that it showed. If that is not the example's, it is stated."""
    inputs = inputs_of(derivation)

    def on(label: Value, land: Landscape) -> fits.Fits:
        return fits.by_loss(label, land, flat(function(**land.sample.arguments(function))).tolist())

    generic = completed(inputs, {}, generic=True)
    line = fits.Line.of(inputs, function, generic, on("", Landscape(derivation, generic)))
    if example is not None and _is_well_conditioned(land := Landscape(derivation, example)):
        compared = [on(phrase("crosscheck.example"), land)]
    else:
        page.sample = example = usual_sample(inputs, {})
        state_givens(page, inputs, "example.given")
        list_data(page, inputs)
        compared = [on(phrase("crosscheck.above"), Landscape(derivation, example))]
    page.say("crosscheck.minimiser")
    if line:
        noisy = numeric.datasets.noisy_line()
        compared.append(line.on(phrase("crosscheck.noisy"), noisy))
        means = [
            Relation(t.Mean(t.Entry(column, (Sym("i"),)), Sym("i"), t.UNITY, t.count(column.shape.rows)), "=", mean)
            for column, mean in zip(inputs.columns, [_mean(values) for values in noisy], strict=True)
        ]
        page.say("crosscheck.noisy-data", means=together(means))
    page.write(fits.table(compared, phrase("crosscheck.function")))
    page.say("crosscheck.also", data=_random_data(inputs, generic))
    return example


def _is_well_conditioned(land: Landscape) -> bool:
    """If not, the last places of the table would be NumPy's rounding errors, which differ from machine to machine."""
    matrix = land.quadratic[0]
    squared = (matrix**2 / np.outer(matrix.diagonal(), matrix.diagonal())).astype(float)
    scale = max(abs(cell) for cell in matrix.flat)
    return bool(1e-100 < scale < 1e100 and np.linalg.cond(np.sqrt(squared) * np.where(matrix < 0, -1, 1)) < 1e6)


def _mean(values: np.ndarray) -> Term:
    text = repr(float(values.mean()))
    return t.Num(Fraction(text), text)


def _random_data(inputs: Inputs, sample: Sample) -> Value:
    if inputs.count is None:
        return phrase("crosscheck.random-values")
    return phrase("crosscheck.random-points", count=sample.length(inputs.count))


def _single_step(page: Page, land: Landscape, inputs: Inputs) -> None:
    """One Newton step on a quadratic lands on the solution of its normal equations, wherever it starts."""
    lands = {_random_data(inputs, land.sample): land}
    if points := course_points(inputs):
        lands = {phrase("crosscheck.five"): Landscape(land.derivation, completed(inputs, points)), **lands}
    compared = []
    for label, each in lands.items():
        trace = numeric.newton_minimum(each.value, each.gradient, each.hessian, each.start, max_steps=1)
        compared.append(fits.by_loss(label, each, np.ravel(trace.iterates[-1]).tolist()))
    page.say("crosscheck.single-step")
    page.write(fits.table(compared, phrase("crosscheck.one-step")))


def _derivatives(land: Landscape) -> list[Row]:
    derivation, name = land.derivation, name_of_loss(land.derivation)
    names, point = land.coordinates, land.start
    first = _checked(derivation, "gradient", land.value, land.gradient, point)
    rows: list[Row] = [(land.rate(name, by), *pair) for by, pair in zip(names, first, strict=True)]
    second: list[tuple[float, float]] = []
    if derivation.hessian is not None:
        second = _checked(derivation, "Hessian", land.gradient, land.hessian, point)
        pairs = list(combinations_with_replacement(range(len(names)), 2))
        # The Hessian is always checked, but it is listed only while it is small or is what the notes are about.
        if len(names) <= (3 if derivation.kind in ("hessian", "newton-minimum") else 2):
            rows += [(land.rate(name, names[j], names[k]), *second[j * len(names) + k]) for j, k in pairs]
    return rows if derivation.update is None else rows + _update(land, first, second)


def _stacked_shape(derivation: Derivation) -> t.Shape:
    rows = t.Dim.total(each.shape.rows for each in derivation.parameters)
    return t.Shape(rows, derivation.parameters[0].shape.cols)


def _checked(
    derivation: Derivation, what: str, function: Field, derivative: Field, at: Sequence[float]
) -> list[tuple[float, float]]:
    check = numeric.check_derivative(function, derivative, list(at))
    if not check.ok:
        raise Disagreement(
            f"{derivation.name}: the derived {what} is not what differences give\n{check.table().text()}"
        )
    return list(zip(check.claimed, check.numerical, strict=True))


def _update(land: Landscape, first: Sequence[tuple[float, float]], second: Sequence[tuple[float, float]]) -> list[Row]:
    """The derived update beside the textbook's step, taken with the derivatives just checked and with differences."""
    derivation, point = land.derivation, np.array(land.start)
    steps = []
    for source in (0, 1):
        slope, curvature = (np.array([pair[source] for pair in pairs]) for pairs in (first, second))
        if derivation.step_size is not None:
            steps.append(float(land.sample.values[derivation.step_size][0, 0]) * slope)
        else:
            value, matrix = (land.value(point), slope) if derivation.kind == "newton-root" else (slope, curvature)
            steps.append(np.linalg.solve(matrix.reshape(len(point), -1), np.ravel(value)))
    by_formulas, by_differences = (point - step for step in steps)
    derived = flat(land.update(point))
    if not np.allclose(derived, by_formulas, rtol=1e-6, atol=1e-6 * np.abs(steps[0]).max()):
        raise Disagreement(
            f"{derivation.name}: the derived update gives {derived}, but the step leads to {by_formulas}"
        )
    # A nearly singular Hessian magnifies the error of the differences, and the row would then suggest a mistake.
    if (land.is_quadratic and derivation.kind == "newton-minimum") or np.abs(derived - by_differences).max() > 1e-7:
        return []
    names = [phrase("crosscheck.next", name=name) for name in land.coordinates]
    return list(zip(names, derived.tolist(), by_differences.tolist(), strict=True))


def _identities(page: Page, derivation: Derivation) -> None:
    """Both sides of each identity, computed separately in floating point."""
    derivation = solved(derivation)
    found = [each for each in identities(derivation) if each.left.free]
    if not found:
        return
    inputs = Inputs.of(derivation, [side for each in found for side in (each.left, each.right)])
    sample = completed(inputs, {}, generic=True)
    rows: list[Row] = []
    for identity in found:
        left, right = (_in_floats(derivation, sample, side) for side in (identity.left, identity.right))
        if not np.allclose(left, right, rtol=1e-7, atol=1e-8):
            raise Disagreement(f"{derivation.name}: the two sides of {identity} come to {left} and {right}")
        one, other = (side[0] if identity.left.shape == SCALAR else np.linalg.norm(side) for side in (left, right))
        is_short = size(identity.left) + size(identity.right) <= _WIDEST_IDENTITY
        label = identity if is_short else phrase("crosscheck.abridged", left=identity.left)
        rows.append((label, float(one), float(other)))
    page.say("crosscheck.identities", data=_random_data(inputs, sample))
    if any(isinstance(each.left, t.Derivative) for each in found):
        page.say("crosscheck.by-differences")
    if any(each.left.shape != SCALAR for each in found):
        page.say("crosscheck.by-norms")
    header = (phrase("crosscheck.identity"), phrase("crosscheck.left"), phrase("crosscheck.right"))
    page.write(_table(rows, header))


def _in_floats(derivation: Derivation, sample: Sample, term: Term) -> np.ndarray:
    """A derivative is taken by differences, so that the rules of calculus play no part in it."""
    indices = {s: t.num(value[0, 0]) for s, value in sample.values.items() if _is_index(s, term, sample)}
    if not isinstance(term, t.Derivative):
        known = t.substitute(unfold(term, sample.context), indices)
        return flat(Landscape(replace(derivation, parameters=()), sample).compiled(known)([]))
    variable = t.substitute(term.variable, indices)
    symbol = variable.base if isinstance(variable, t.Entry) else variable
    assert isinstance(symbol, Sym)
    land = Landscape(replace(derivation, parameters=(symbol,)), sample)
    body = land.compiled(t.substitute(unfold(term.body, sample.context), indices))
    point = np.array(land.start)
    jacobian = differentiate(flattened(body, "the formula", point, (np.size(body(point)),)), point)[0]
    return jacobian[:, land.coordinates.index(variable)] if variable != symbol else jacobian.T.ravel()


def _is_index(symbol: Sym, term: Term, sample: Sample) -> bool:
    parts = [*term.walk(), *unfold(term, sample.context).walk()]
    return any(isinstance(part, t.Entry) and symbol in part.indices for part in parts)


def _table(rows: Sequence[Row], header: tuple[Value, ...]) -> Table:
    whole_digits = len(str(int(max(abs(value) for _, value, _ in rows))))
    places = min(_PLACES, _DIGITS - whole_digits) if whole_digits < _DIGITS else _PLACES
    return Table(None, header, tuple((name, fixed(one, places), fixed(other, places)) for name, one, other in rows))
