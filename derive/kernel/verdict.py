"""What the kernel answers. Nothing outside this package constructs a `Verdict`."""

from dataclasses import dataclass
from enum import StrEnum

from derive.terms import Relation, Term


class Status(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    UNKNOWN = "unknown"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Witness:
    """A counterexample: sizes first, then the other symbols, each with its value as a number or a `Matrix`.

    An arbitrary function appears as f(t) with a polynomial in t. Where a side is irrational, `exact` is false and its
    numbers are decimals, long enough to differ.
    """

    values: tuple[tuple[Term, Term], ...]
    left: Term
    right: Term
    exact: bool = True


@dataclass(frozen=True, repr=False)
class Verdict:
    """`conditions` are what a `proved` or `tested` claim needs beyond its declarations.

    A `refuted` claim has a `witness`, or else its shapes do not fit and `reason` says how. An `unknown` one has a
    `reason` and, where one would help, in `advice` a declaration to add, as LaTeX.
    """

    status: Status
    claim: Relation
    conditions: tuple[Relation, ...] = ()
    witness: Witness | None = None
    reason: str = ""
    advice: str = ""

    def __bool__(self) -> bool:
        """True only if proved, so that `assert verify(claim)` can fail."""
        return self.status is Status.PROVED

    def __repr__(self) -> str:
        from derive.render.verdicts import verdict_text

        return verdict_text(self)

    def _repr_markdown_(self) -> str:
        from derive.render.verdicts import verdict_markdown

        return verdict_markdown(self)
