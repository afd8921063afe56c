"""Chooses where an example of a method starts, and its step size, so that the step lowers the loss.

Floats only pick among the candidates, with margins far beyond their rounding errors.
"""

from collections.abc import Container, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice, product

import numpy as np

from derive.examples.drawing import completed
from derive.examples.inputs import Inputs
from derive.examples.landscape import Landscape
from derive.examples.numerals import is_irrational
from derive.examples.sample import Sample
from derive.terms import Sym
from numeric.arrays import Floats

DESCENDING = ("newton-minimum", "descent")
"""The kinds of derivation whose step should lower the loss."""
_SMALL = (0, 1, 2, -1, 3, 4, 5, -2, 0.5, 6, 8, 10)
_MOST_TRIED = 220
_MOST_COMPARED = 12


def downhill(inputs: Inputs, sample: Sample, given: Container[Sym] = ()) -> Sample:
    """The sample, changed where need be in what was not `given`. A start that keeps to fractions is preferred."""
    derivation, loss = inputs.derivation, inputs.derivation.loss
    if derivation.kind not in DESCENDING or loss is None or descends(land := Landscape(derivation, sample)):
        return sample
    if (rate := derivation.step_size) is not None and rate not in given:
        for smaller in (sample.with_values({rate: sample.values[rate] / 10**k}) for k in range(1, 13)):
            if descends(Landscape(derivation, smaller)):
                return smaller
    if any(each in given for each in derivation.parameters):
        return sample
    size = len(land.start)
    small = islice(product(_SMALL[: max(2, int(_MOST_TRIED ** (1 / size)))], repeat=size), _MOST_TRIED)
    points = chain(sorted(small, key=lambda point: sum(map(_SMALL.index, point))), _near_a_minimum(land))
    found = []
    for point in islice((point for point in points if descends(land, np.array(point, dtype=float))), _MOST_COMPARED):
        with suppress(ValueError):
            found.append(completed(inputs, sample.at(derivation.parameters, [Fraction(str(x)) for x in point]).values))
            if is_rational(inputs, found[-1]):
                return found[-1]
    return min(found, key=lambda each: each.numbers(loss)[0, 0], default=sample)


def is_rational(inputs: Inputs, sample: Sample) -> bool:
    return not any(is_irrational(sample(term)) for term in inputs.terms)


def descends(land: Landscape, point: Floats | None = None) -> bool:
    """Whether the step from this point, or from the start, lowers the loss. Newton's also needs H ≻ 0 there."""
    point = np.array(land.start) if point is None else point
    with suppress(ValueError), np.errstate(all="ignore"):
        before, after = land.value(point), land.value(land.update(point))
        curvatures = [1] if land.derivation.step_size else np.linalg.eigvalsh(np.atleast_2d(land.hessian(point)))
        return bool(after < before - 1e-6 * abs(before) and min(curvatures) > 1e-12 * max(curvatures))
    return False


def _near_a_minimum(land: Landscape) -> Iterator[tuple[float, ...]]:
    """Where damped Newton steps lead, to one digit and then to more: small numbers do not suit data of every scale."""
    point, damping = np.array(land.start), 1.0
    for _ in range(_MOST_TRIED if land.derivation.hessian else 0):
        damping *= 4
        with suppress(ValueError), np.errstate(all="ignore"):
            hessian = np.atleast_2d(land.hessian(point))
            damped = hessian + damping * np.diag(np.abs(hessian.diagonal()) + 1e-6)
            trial = point - np.linalg.solve(damped, np.ravel(land.gradient(point)))
            if land.value(trial) < land.value(point):
                point, damping = trial, damping / 12
    yield from (tuple(float(f"{x:.{digits}g}") for x in point) for digits in (1, 2, 3))
