"""Iterates a derived update through `numeric`, and adds the run to the derivation."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from fractions import Fraction

import numpy as np

import numeric
from derive.derivation import Derivation
from derive.errors import InputError
from derive.examples import plots
from derive.examples.landscape import Landscape
from derive.examples.numerals import as_decimal, exact, rounded
from derive.examples.page import Page, name_of_loss
from derive.examples.traces import located, write_trace
from derive.steps import Figure
from derive.terms import Relation
from numeric import Trace
from numeric.trace import Point

MOST_STEPS = 100_000


@dataclass(frozen=True, repr=False, kw_only=True)
class Run(Derivation):
    """A derivation whose update has been iterated. `trace` has the iterates, their values and the ending.

    `largest_stable_step` is that of gradient descent on a quadratic, and None for any other run.
    """

    trace: Trace
    variables: tuple[str, ...]
    largest_stable_step: float | None = None

    @property
    def converged(self) -> bool:
        return self.trace.converged

    @property
    def iterates(self) -> tuple[Point, ...]:
        """From the start on: floats for one variable, and tuples for several."""
        return self.trace.iterates

    @property
    def solution(self) -> Point | None:
        """The root or stationary point, or None if none was found. `trace.kind` says whether it is a minimum."""
        return self.trace.solution

    def data(self) -> dict[str, object]:
        """The run for JSON."""
        trace = self.trace
        found = {"converged": trace.converged, "iterates": trace.iterates, "values": trace.values}
        found |= {"variables": self.variables, "solution": trace.solution, "kind": trace.kind}
        found |= {"ending": trace.ending, "reason": trace.reason, "update": self.update and self.update.latex()}
        return found | ({"largest_stable_step": self.largest_stable_step} if self.kind == "descent" else {})


def run(land: Landscape, max_steps: int | None = None) -> Run:
    """From the values that the parameters have in the landscape's sample."""
    derivation, page = land.derivation, Page("run.title")
    if max_steps is not None and not 0 <= max_steps <= MOST_STEPS:
        raise InputError(f"the number of steps must be from 0 to {MOST_STEPS:,}, not {max_steps}")
    limit = None
    if derivation.kind == "descent":
        land, limit = with_step_size(page, land)
    trace = iterate(land, max_steps)
    page.say("run.start", at=located(land, land.start))
    write_trace(page, land, trace)
    page.write(*figures(land, trace))
    whole = {field.name: getattr(derivation.followed_by(page.done()), field.name) for field in fields(Derivation)}
    return Run(**whole, trace=trace, variables=tuple(map(str, land.coordinates)), largest_stable_step=limit)


def iterate(land: Landscape, max_steps: int | None = None) -> Trace:
    derivation, start = land.derivation, land.start[0] if len(land.start) == 1 else land.start
    limit = {} if max_steps is None else {"max_steps": max_steps}
    if derivation.kind == "newton-root":
        return numeric.newton_root(land.value, land.gradient, start, **limit)
    if derivation.step_size is None:
        return numeric.newton_minimum(land.value, land.gradient, land.hessian, start, **limit)
    rate = land.sample.values[derivation.step_size][0, 0]
    hessian = land.hessian if derivation.hessian else None
    return numeric.gradient_descent(land.value, land.gradient, start, float(rate), hessian=hessian, **limit)


def with_step_size(page: Page, land: Landscape, share: float = 0.5) -> tuple[Landscape, float | None]:
    """States the step size and, on a quadratic, the largest stable one. If none was chosen, it is a `share` of that."""
    symbol, limit = land.derivation.step_size, None
    assert symbol is not None
    if land.is_quadratic:
        try:
            limit = numeric.largest_stable_step(land.quadratic[0].astype(float))
        except numeric.DataError:
            page.say("run.never-stable", name=name_of_loss(land.derivation))
        else:
            page.say("run.stable", eigenvalue=rounded(2 / limit), limit=rounded(limit), rate=symbol)
    if symbol not in land.sample.values:
        if limit is None:
            raise InputError("give a step size: one can be worked out only for a quadratic that has a minimum")
        land = replace(land, sample=land.sample.with_values({symbol: exact(Fraction(f"{share * limit:.2g}"))}))
    rate = land.sample.values[symbol][0, 0]
    page.say(
        "run.too-large" if limit and rate >= limit else "run.step-size", rate=Relation(symbol, "=", as_decimal(rate))
    )
    return land, limit


def figures(land: Landscape, trace: Trace) -> list[Figure]:
    """The tangents in one variable, or the level curves in two, if the run took a step that can be drawn."""
    kind, size = land.derivation.kind, len(land.coordinates)
    if not trace.steps or trace.iterates[0] == trace.iterates[1] or np.abs(trace.iterates[:5]).max() > 1e100:
        return []
    if size == 1 and kind != "descent":
        return [plots.tangents(land, trace)]
    if size == 2 and kind != "newton-root":
        return [plots.contours(land, [(None, trace)], "plot.contours")]
    return []
