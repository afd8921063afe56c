"""Carries a derivation through on one set of data, in exact arithmetic, by the derivation's own route.

Normal equations that it shows as a matrix are solved afresh, and their solution must be what the derived formula gives.
Any other result has the numbers put into its formula, one name after another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from derive import terms as t
from derive.derivation import System
from derive.errors import Disagreement, TooLarge
from derive.examples import linear
from derive.examples.givens import list_data, listed_columns, state_givens
from derive.examples.inputs import Inputs
from derive.examples.model import fit_figure, fitted_equation, is_line
from derive.examples.numerals import Exact, is_irrational, literal, numbers_in, rounded, stated, together
from derive.examples.page import Page, name_of_loss
from derive.examples.results import formulas, named_parts, redefined, shown_terms, solved, sums_in
from derive.examples.sample import Sample
from derive.examples.starts import DESCENDING
from derive.examples.substitution import add_up, work_out
from derive.kernel import NoValue, unfold
from derive.rules.calculus import degree
from derive.rules.rule import replaced
from derive.steps import Premise, Section
from derive.terms import SCALAR, Definition, Sym, Term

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
    derivation, given = inputs.derivation, page.sample
    page.sample = replace(given, context=solved(derivation).context)
    system = derivation.system if derivation.kind == "minimum" else None
    # A fit to a user's table comes with no lines, and then the matrix is the shortest route.
    if system and _is_solvable(given, system) and (not derivation.steps or system.matrix in shown_terms(derivation)):
        add_up(page, inputs, list(sums_in([system.matrix, system.right])), "example.sums")
        _solve(page, inputs, system)
    else:
        _put_in(page, inputs)
    if derivation.kind == "minimum":
        _conclude(page, inputs)
    elif derivation.kind in DESCENDING:
        _compare_losses(page, inputs, given)


def _is_solvable(sample: Sample, system: System) -> bool:
    rows, cols = sample.extent(system.matrix)
    return rows == cols > 1 and not any(is_irrational(sample(side)) for side in (system.matrix, system.right))


def _solve(page: Page, inputs: Inputs, system: System) -> None:
    answers, solution = page.sample, linear.solve(page, system)
    if not np.array_equal(solution, answers.numbers(system.unknowns)):
        raise Disagreement(
            f"{inputs.derivation.name}: the derived formula gives {answers(system.unknowns)}, "
            f"but the normal equations give {literal(solution)}"
        )


def _put_in(page: Page, inputs: Inputs) -> None:
    """A sum is tabulated as soon as all the names in it have their values."""
    context, found = page.sample.context, formulas(inputs.derivation)
    pending = dict(named_parts([formula for _, formula in found], context)) | dict(found)
    means = [name for name in pending if isinstance(name, t.Mean) and len(named_parts([name], context)) == 1]
    decimal = bool(listed_columns(inputs))
    if means:
        list_data(page, inputs)
        page.say("example.means" if means[1:] else "example.mean")
    for mean in means:
        work_out(page, mean, pending.pop(mean), decimal)
    added: list[t.Sum] = []
    for place, (name, formula) in enumerate(list(pending.items())):
        if not place or any(each not in added for each in sums_in([formula])):
            needed = [each for each in sums_in(list(pending.values())) if each not in added]
            ready = [each for each in needed if pending.keys().isdisjoint(dict(named_parts([each], context)))]
            add_up(page, inputs, ready, "example.further-sums" if added else "example.sums")
            page.say("example.put-in")
            added += ready
        if name in inputs.derivation.parameters and (system := _system(page.sample, name, formula)):
            _solve(page, inputs, system)
        else:
            work_out(page, name, formula, decimal)
        del pending[name]


def _system(sample: Sample, name: Term, formula: Term) -> System | None:
    """Aw = c, if the formula is w = A⁻¹c."""
    match formula:
        case t.Mul((t.Pow(matrix, _) as first, *rest)) if first == t.inverse(matrix):
            system = System(matrix, name, t.mul(*rest))
            return system if _is_solvable(sample, system) else None
    return None


def _conclude(page: Page, inputs: Inputs) -> None:
    derivation = inputs.derivation
    values = {parameter: page.sample(parameter) for parameter in derivation.parameters}
    numbers = {parameter: numbers_in(value) for parameter, value in values.items()}
    sample = replace(page.sample, context=derivation.context)
    if not any(map(is_irrational, values.values())):
        page.sample = sample.with_values(numbers)
    least = _least_loss(page, inputs)
    coordinates = sample.coordinates(derivation.parameters)
    cells = [cell for value in values.values() for cell in (value.parts if isinstance(value, t.Matrix) else [value])]
    page.say(
        "example.answer",
        values=together(map(stated, coordinates, cells)),
        loss=stated(name_of_loss(derivation), least),
    )
    if fit := fitted_equation(inputs, sample, numbers):
        page.say("example.line" if is_line(inputs, sample) else "example.model", equation=fit)


def _least_loss(page: Page, inputs: Inputs) -> Term:
    """Works it out from the residuals, if the loss has any, and returns it."""
    derivation, decimal = inputs.derivation, bool(listed_columns(inputs))
    assert derivation.loss is not None
    loss = unfold(derivation.loss, derivation.context)
    least, residual = page.sample(loss), _residual(inputs, loss)
    page.say("example.residuals" if residual else "example.least")
    if residual:
        page.sample = replace(page.sample, context=redefined(page.sample.context, residual))
        loss = replaced(loss, {residual.body: residual.head})
        if isinstance(residual.head, Sym):
            work_out(page, residual.head, residual.body)
        else:
            page.write(Premise("definition", residual))
    add_up(page, inputs, list(sums_in([loss])), "example.squares" if residual else "example.sums")
    work_out(page, name_of_loss(derivation), loss, decimal)
    return least


def _residual(inputs: Inputs, loss: Term) -> Definition | None:
    """r := y − Xw, or rᵢ := yᵢ − wxᵢ − b, as the loss writes it."""
    parameters = inputs.derivation.parameters
    taken = {symbol.name for symbol in (*inputs.symbols, *parameters)}
    letter = next((each for each in ("r", "e", r"arepsilon") if each not in taken), None)
    found = [part for part in loss.walk() if isinstance(part, t.Add) and inputs.response in part.free]
    body = next((part for part in found if degree(part, parameters) == 1), None)
    if letter is None or body is None or inputs.count is None:
        return None
    entries = [part for part in body.walk() if isinstance(part, t.Entry) and part.base == inputs.response]
    if not entries:
        return Definition(Sym(letter, body.shape), body)
    is_pointwise = (
        body.shape == SCALAR and body.free - loss.free == {*entries[0].indices} and not entries[0].indices[1:]
    )
    return (
        Definition(replace(entries[0], base=Sym(letter, t.Shape(inputs.count, t.ONE))), body) if is_pointwise else None
    )


def _compare_losses(page: Page, inputs: Inputs, start: Sample) -> None:
    """The loss before the step and after it."""
    derivation, name = inputs.derivation, name_of_loss(inputs.derivation)
    assert derivation.loss is not None and derivation.update is not None
    before, point = start(derivation.loss), start(derivation.update)
    try:
        after = start.at(derivation.parameters, numbers_in(point).ravel().tolist())(derivation.loss)
    except NoValue:
        page.say("example.left-the-domain", name=name)
        return
    old, new = (numbers_in(value)[0, 0] for value in (before, after))
    after = rounded(new, 17) if is_irrational(point) else after
    page.say("example.losses", before=stated(name, before), after=stated(name, after))
    page.say("example.falls" if old - new > abs(old) / 10**12 else "example.does-not-fall")
