"""The verdict on code that can only be run. It is never `proved`."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from derive import terms as t
from derive.kernel.judgement import ENOUGH_POINTS
from derive.kernel.services import evaluate, examples
from derive.kernel.values import number_shown
from derive.kernel.verdict import Status, Verdict, Witness
from derive.terms import Context, Relation, Sym, Term

_POINTS, _POINTS_OF_A_SHAPE = 63, 3


class Observation(NamedTuple):
    """A number or a `Matrix` of numbers that code gave, and how far its rounding may have moved each."""

    value: Term
    tolerance: float


def judge_observed(
    claim: Relation, context: Context, observe: Callable[[Mapping[Sym, Term]], Observation | str]
) -> Verdict:
    """The left side stands for the code. `observe` runs it at a point, or says why it gives no value there.

    Code may refuse some points, such as a single datum, but neither most nor all those of some large enough shapes.
    """
    by_shapes: dict[tuple[t.Shape, ...], list[dict[Sym, Term]]] = {}
    for values in examples([claim.right], context):
        by_shapes.setdefault(tuple(value.shape for value in values.values()), []).append(values)
    agreed, failures = 0, []
    for shapes, points in by_shapes.items():
        before = agreed
        for values in points[: max(_POINTS_OF_A_SHAPE, _POINTS // len(by_shapes))]:
            expected, seen = evaluate(claim.right, values, context), observe(values)
            if isinstance(seen, str):
                point = ", ".join(f"{name} = {value}" for name, value in values.items())
                failures.append(f"at {point} the code {seen}")
            elif _agree(seen, expected):
                agreed += 1
            else:
                witness = Witness(tuple(values.items()), seen.value, expected, exact=False)
                return Verdict(Status.REFUTED, claim, witness=witness)
        is_large = any(size.constant > 3 for shape in shapes for size in shape)
        if is_large and agreed == before and len(points) >= _POINTS_OF_A_SHAPE:
            return Verdict(Status.REFUTED, claim, reason=failures[0])
    if len(failures) > agreed:
        return Verdict(Status.REFUTED, claim, reason=failures[0])
    if not agreed or (any(by_shapes) and agreed < ENOUGH_POINTS):
        return Verdict(Status.UNKNOWN, claim, reason="too few points were found that meet the declarations")
    refused = f", and gives no value at {len(failures)}: {failures[0]}" if failures else ""
    return Verdict(Status.TESTED, claim, reason=f"the code was run, and agrees at {agreed} points{refused}")


def _agree(seen: Observation, expected: Term) -> bool:
    left, right = (side.parts if isinstance(side, t.Matrix) else (side,) for side in (seen.value, expected))
    pairs = zip(map(number_shown, left), map(number_shown, right), strict=True)
    return seen.value.shape == expected.shape and all(abs(a - b) <= seen.tolerance for a, b in pairs)
