"""Newton's method and gradient descent on a user's formula: works out what was asked, has it derived, and runs it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from numbers import Number
from typing import Any

from derive import terms as t
from derive.derivation import Derivation
from derive.errors import InputError
from derive.examples.entered import Entered, entered
from derive.examples.inputs import Inputs
from derive.examples.landscape import Landscape
from derive.examples.numerals import Exact, exact
from derive.examples.runs import run
from derive.examples.sample import Sample
from derive.kernel import unfold
from derive.kernel.survey import Survey
from derive.reader import read_claim, read_formula
from derive.rules import descent_update, newton_update
from derive.rules.matrices import column
from derive.terms import SCALAR, Context, Sym, Term, python_name


def newton(
    formula: object,
    wrt: object = (),
    given: object = (),
    *,
    start: object = None,
    minimize: bool = False,
    data: object = None,
    max_steps: int | None = None,
    **options: Any,
) -> Derivation:
    """Newton's method for a root of the formula or, with `minimize`, for a point where its gradient is zero.

    The update is derived and proved. With a `start` it is also run, and the result has `converged`, `iterates`,
    `solution` and the whole `trace`. `start` is a number, a list in the order of `wrt`, or a mapping from names.
    `data` gives the other symbols their values: points, a table file or a mapping. `options` are such as `lang="ko"`.

    >>> found = newton("x^2 - 2", start=3)
    >>> found.converged, round(found.solution, 12)
    (True, 1.414213562373)
    >>> str(newton("x^2 - y^2", start=[1, 2], minimize=True).trace.kind)
    'saddle'
    """
    begin = _start(start)
    formula = formula if minimize else _as_difference(formula, given)
    derivation = newton_update(
        formula, _variables(formula, wrt, given, begin, data), given, minimize=minimize, **options
    )
    return derivation if begin is None else run(_landscape(derivation, begin, entered(data)), max_steps)


def gradient_descent(
    formula: object,
    wrt: object = (),
    given: object = (),
    *,
    start: object = None,
    step_size: object = None,
    data: object = None,
    max_steps: int | None = None,
    **options: Any,
) -> Derivation:
    """Gradient descent on the formula, with the arguments and the result of `newton`.

    On a quadratic the result has the `largest_stable_step`, and half of that is taken if no `step_size` is given.

    >>> found = gradient_descent("x^2 + 4 y^2", start=[1, 1], step_size=0.3)
    >>> found.largest_stable_step, str(found.trace.ending)
    (0.25, 'diverged')
    """
    begin = _start(start)
    derivation = descent_update(formula, _variables(formula, wrt, given, begin, data), given, **options)
    if begin is None:
        return derivation
    land = _landscape(derivation, begin, entered(data))
    if step_size is not None and derivation.step_size is not None:
        (rate,) = entered(None, {"the step size": step_size}).named.values()
        if rate.size != 1 or rate[0, 0] <= 0:
            raise InputError(f"the step size must be a positive number, not {step_size}")
        land = replace(land, sample=land.sample.with_values({derivation.step_size: rate}))
    return run(land, max_steps)


def _start(start: object) -> Entered | None:
    if start is None:
        return None
    with suppress(InputError):
        return entered(start)
    try:
        constants = [read_formula(part).term for part in (start.split(",") if isinstance(start, str) else [start])]
        return entered([Sample({}, Context()).numbers(constant)[0, 0] for constant in constants])
    except InputError:
        advice = r'write it as 3 or \pi/4, or for several variables as 1,2 or "x = 1, y = 2"'
        raise InputError(f"cannot read the start {str(start)[:60]!r}: {advice}") from None


def _as_difference(formula: object, given: object) -> object:
    """An equation, or a system of them, as the formula whose root solves it. f(x) = … only names a formula."""
    if isinstance(formula, list | tuple) and formula:
        gaps = [_gaps(each, given) if _is_equation(each) else [read_formula(each, given).term] for each in formula]
        return column([gap for each in gaps for gap in each])
    if not _is_equation(formula):
        return formula
    with suppress(InputError):
        found = read_formula(formula, given)
        if found.head not in found.term.free:
            return formula
    return column(_gaps(formula, given))


def _is_equation(formula: object) -> bool:
    return (
        bool(set(formula) & set("<>") or re.search(r"=(?![^{}]*\})", formula))
        if isinstance(formula, str)
        else hasattr(formula, "rel_op")
    )


def _gaps(equations: object, given: object) -> list[Term]:
    relations = read_claim(equations, given).relations
    if any(relation.sign != "=" for relation in relations):
        raise InputError("Newton's method solves equations, and this is an inequality")
    return [t.sub(relation.left, relation.right) for relation in relations]


def _variables(formula: object, wrt: object, given: object, start: Entered | None, data: object) -> object:
    """Where there is no doubt: the names in the start, the one symbol without a value, or x, y and z in turn."""
    if isinstance(wrt, Number):
        raise InputError(f"wrt names the variables; a starting point is given as start={wrt}")
    if not isinstance(wrt, Sequence) or len(wrt):
        return wrt
    found = read_formula(formula, given)
    if isinstance(found.head, t.Apply):
        return ()
    symbols = Survey([unfold(found.term, found.context)], []).unknowns
    by_name = {python_name(symbol.name): symbol for symbol in symbols}
    if start is not None and start.named:
        if unknown := [name for name in start.named if name not in by_name]:
            raise InputError(f"{unknown[0]} does not occur in the formula; its symbols are: {', '.join(by_name)}")
        return [by_name[name] for name in start.named]
    valued = {*entered(data).named, *[python_name(symbol.name) for symbol in _declared_values(found.context)]}
    names = sorted(name for name in by_name if name not in valued)
    names = [name for name in names if by_name[name].shape == SCALAR] or names
    if set(names) & set("xyz") and set(names) <= set("abcxyz"):
        names = [name for name in names if name in "xyz"]
    if not names:
        raise InputError("the formula has no variable")
    is_usual = set(names) <= set("xyz") or len({re.sub(r"_?\d+$", "", name) for name in names}) == 1
    if len(names) > 1 and not is_usual:
        raise InputError(f"the formula has {', '.join(names)}: name the variables, in the order of the start, with wrt")
    return [by_name[name] for name in names]


def _declared_values(context: Context) -> dict[Sym, Exact]:
    """Those that a declaration such as a = 2 gives."""
    equations = [fact for fact in context.facts if fact.sign == "=" and not fact.right.free]
    return {fact.left: Sample({}, context).numbers(fact.right) for fact in equations if isinstance(fact.left, Sym)}


def _landscape(derivation: Derivation, start: Entered, data: Entered) -> Landscape:
    parameters: tuple[Sym, ...] = derivation.parameters
    inputs = Inputs.of(derivation, [derivation.loss], without=parameters)
    if inputs.functions:
        raise InputError(f"{inputs.functions[0]} is an arbitrary function: define it in given, to run the method")
    sample = Sample(_declared_values(derivation.context) | inputs.assigned(data), derivation.context)
    if missing := [symbol for symbol in inputs.symbols if symbol not in sample.values]:
        example = f"{python_name(missing[0].name)} = {'2' if missing[0].shape == SCALAR else '1,2,3'}"
        raise InputError(f'{missing[0]} has no value: give it one in data, as in "{example}"')
    sample = _placed(sample, parameters, start)
    for fact in derivation.context.facts:
        if fact not in derivation.conditions and not sample.meets(fact):
            raise InputError(f"{fact} is given, but does not hold for the start and the data")
    return Landscape(derivation, sample)


def _placed(sample: Sample, parameters: Sequence[Sym], start: Entered) -> Sample:
    names = [python_name(parameter.name) for parameter in parameters]
    if start.named and (set(start.named) != set(names) or start.points is not None):
        raise InputError(f"the start must give a value to each of {', '.join(names)}, and to nothing else")
    parts = [start.points] if start.points is not None else [start.named[name] for name in names]
    numbers = [cell for part in parts for cell in part.flat]
    unsized: list[Term] = [
        p for p in parameters if not {*p.shape.rows.letters, *p.shape.cols.letters} <= sample.sizes.keys()
    ]
    if unsized == list(parameters) and len(parameters) == 1:
        return sample.with_values({parameters[0]: exact(numbers) if parameters[0].shape.cols == t.ONE else parts[0]})
    if unsized:
        raise InputError(f"nothing in the data shows the size of {unsized[0]}")
    needed = sample.coordinates(parameters)
    if len(numbers) != len(needed):
        wanted = ", ".join(map(str, needed[:8])) + ", …" * (len(needed) > 8)
        raise InputError(
            f"the start has {len(numbers)} number{'s' * (len(numbers) > 1)}, but needs {len(needed)}, for {wanted}"
        )
    return sample.at(parameters, numbers)
