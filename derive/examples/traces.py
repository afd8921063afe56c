"""Words a run for the notes: its table of iterates, and how it ended. The run itself is `numeric`'s."""

from collections.abc import Sequence

import numpy as np

from derive import terms as t
from derive.examples.landscape import Landscape
from derive.examples.numerals import fixed, rounded, together
from derive.examples.page import Page, name_of_loss
from derive.steps import Table, Value, phrase
from derive.terms import Relation, Sym, Term
from numeric import Ending, Trace
from numeric.trace import Point

_OPENING, _CLOSING = 8, 3
"""A long table keeps so many rows at each end."""
_MOST_COLUMNS = 6


def write_trace(page: Page, land: Landscape, trace: Trace) -> None:
    page.write(iterates_table(land, trace))
    _ending(page, land, trace)


def iterates_table(land: Landscape, trace: Trace, rows: Sequence[int] = (), digits: int = 0) -> Table:
    """`rows` are the steps to show, and `digits` how many of each number, if not the usual."""
    names, is_root = land.coordinates[:_MOST_COLUMNS], land.derivation.kind == "newton-root"
    k = t.fresh_index([Sym("i"), Sym("j"), *land.sample.values])
    digits = digits or (12 if len(names) == 1 else 8 if len(names) <= 3 else 5)
    value: Term = t.Apply(name_of_loss(land.derivation).name, land.derivation.parameters)
    if np.size(trace.values[0]) > 1:
        value = t.Norm(value)
    steps = list(rows or range(trace.steps + 1))
    if len(steps) > _OPENING + _CLOSING + 2:
        steps[_OPENING:-_CLOSING] = [-1]
    shown = [step for step in steps if step >= 0]
    points = np.array([_settled(trace, step)[: len(names)] for step in shown])
    sizes = [float(np.linalg.norm(f) if isinstance(f, tuple) else f) for f in map(trace.values.__getitem__, shown)]
    values: list[Value] = [rounded(size, 3) for size in sizes] if is_root else _column(sizes, min(digits, 8))
    # What is left of the value at a root is rounding error, whose digits differ from machine to machine.
    if is_root and trace.converged and (sizes[-1] or not all(map(_is_short, points[-1]))):
        values[-1] = "≈ 0"
    body: list[tuple[Value, ...]] = list(zip(shown, *[_column(xs, digits) for xs in points.T], values, strict=True))
    if -1 in steps:
        body.insert(_OPENING, ("⋮",) * len(body[0]))
    return Table(None, (k, *names, value), tuple(body))


def _column(numbers: Sequence[float], digits: int) -> list[Value]:
    """With the decimal points in line, unless the numbers are huge, tiny or whole."""
    sizes = [abs(number) for number in numbers if number]
    if not sizes or max(sizes) > 1e4 or max(sizes) < 1e-2 or all(abs(x - round(x)) < 1e-13 for x in numbers):
        return [rounded(number, digits) for number in numbers]
    return [fixed(number, digits - len(str(int(max(sizes))))) for number in numbers]


def _settled(trace: Trace, step: int) -> list[float]:
    """The iterate, with 0 for an entry that is only the rounding error of the step that led to it."""
    here, before = np.atleast_1d(trace.iterates[step]), np.atleast_1d(trace.iterates[max(step - 1, 0)])
    return [
        0.0 if abs(x) < 1e-14 * abs(old) and trace.converged else float(x) for x, old in zip(here, before, strict=True)
    ]


def _is_short(x: float) -> bool:
    """Whether it is a decimal of a few digits, but for rounding."""
    return abs(float(f"{x:.6g}") - x) <= 1e-13 * abs(x)


def located(land: Landscape, point: Point | Sequence[float], digits: int = 10, roughly: bool = False) -> Value:
    """x = 3, or x ≈ 1.414213562."""
    found: list[Value] = []
    for name, x in zip(land.coordinates[:_MOST_COLUMNS], np.atleast_1d(point).tolist(), strict=False):
        number = rounded(x, digits)
        is_short = _is_short(x) and not roughly
        found.append(Relation(name, "=", number) if is_short else phrase("example.about", exact=name, decimal=number))
    return together([*found, "…"] if len(land.coordinates) > _MOST_COLUMNS else found)


def _ending(page: Page, land: Landscape, trace: Trace) -> None:
    is_root, several = land.derivation.kind == "newton-root", len(land.coordinates) > 1
    steps = phrase("run.one-step") if trace.steps == 1 else phrase("run.steps", count=trace.steps)
    last = _settled(trace, trace.steps)
    if trace.converged and trace.steps and land.derivation.kind == "descent":
        # Descent only ever approaches its limit, and stops within nine digits of it.
        scale = max(np.abs(last).max(), min(np.abs(trace.iterates[0]).max(), 1.0))
        at = located(land, [x if abs(x) > 1e-8 * scale else 0.0 for x in last], 6, roughly=True)
    else:
        at = located(land, last, 10 if trace.converged else 6)
    if trace.ending is Ending.CONVERGED:
        page.say("run.converged" if trace.steps else "run.at-once", steps=steps, at=at)
        kind = "root" if is_root else str(trace.kind)
        page.say(
            f"run.found.{'inflection' if kind == 'saddle' and not several else kind}",
            name=name_of_loss(land.derivation),
        )
        return
    page.say("run.no-root" if is_root else "run.no-minimum")
    why = str(trace.ending).lower().replace(" ", "-")
    if trace.ending is Ending.ZERO_DERIVATIVE and is_root and not np.any(trace.values[-1]):
        why = "flat"
    elif trace.ending is Ending.ZERO_DERIVATIVE and is_root and several:
        why = "singular-jacobian"
    elif trace.ending is Ending.SINGULAR_HESSIAN and not several:
        why = "zero-curvature"
    elif trace.ending is Ending.CYCLING and trace.iterates[-1] == trace.iterates[-2]:
        why = "stalled"
    page.say(f"run.ending.{why}", at=at, steps=steps)
