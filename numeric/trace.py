"""The record of an iteration: where it went and how it ended. It decides nothing."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

from numeric.display import Displayed, Table

Point: TypeAlias = float | tuple[float, ...]

_SHOWN = 10


class Ending(StrEnum):
    """Why an iteration stopped. Each member compares equal to its text."""

    CONVERGED = "converged"
    ZERO_DERIVATIVE = "zero derivative"
    SINGULAR_HESSIAN = "singular Hessian"
    DIVERGED = "diverged"
    CYCLING = "cycling"
    OUT_OF_STEPS = "out of steps"
    LEFT_THE_DOMAIN = "left the domain"


class Stationary(StrEnum):
    """The kind of a point where the gradient vanishes. In one variable a saddle is a level point of inflection."""

    MINIMUM = "minimum"
    MAXIMUM = "maximum"
    SADDLE = "saddle"
    UNDETERMINED = "undetermined"


@dataclass(frozen=True, repr=False)
class Trace(Displayed):
    """The iterates from the start on, with the function's value at each. All of them are finite.

    A point is a float or a tuple of floats, as the start was. `reason` is the ending as a sentence. `kind` is None
    unless a search for a minimum converged, and then it says what was found, which need not be a minimum.
    """

    iterates: tuple[Point, ...]
    values: tuple[Point, ...]
    ending: Ending
    reason: str
    kind: Stationary | None = None

    @property
    def converged(self) -> bool:
        return self.ending is Ending.CONVERGED

    @property
    def solution(self) -> Point | None:
        """The root or stationary point, or None if none was found."""
        return self.iterates[-1] if self.converged else None

    @property
    def steps(self) -> int:
        return len(self.iterates) - 1

    def table(self) -> Table:
        rows = [
            [str(k), written(x), written(f)] for k, (x, f) in enumerate(zip(self.iterates, self.values, strict=True))
        ]
        if len(rows) > 2 * _SHOWN + 1:
            rows[_SHOWN:-_SHOWN] = [["…"] * 3]
        return Table([["k", "x", "f(x)"], *rows], [self.reason])


def written(point: Point) -> str:
    if isinstance(point, tuple):
        return "(" + ", ".join(f"{entry:.10g}" for entry in point) + ")"
    return f"{point:.15g}"
