"""One sign of a chain with its two sides, and what their place and their form say about the author's intent."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property

from derive.notes import prose
from derive.notes.chains import Chain
from derive.notes.scanner import Formula
from derive.notes.sides import Side, names_in, shows_matrices
from derive.notes.sources import Place

MAX_SIDE = 2_000
"""Characters of a side that is searched for a mistake."""
_HAT = re.compile(r"\\(?:wide)?hat(?=\s*\{?\s*(?:\\(?:alpha|beta|theta)|[abw])(?![a-z]))")


@dataclass(frozen=True)
class Link:
    left: Side
    sign: str
    right: Side
    formula: Formula
    place: Place
    first: bool
    zeroed: bool
    """Whether the chain has a side that is 0."""
    differentiates: bool
    """Whether the chain starts with a derivative."""
    doubtful: bool
    """Whether the sides may be other than those found."""
    left_is_sound: bool
    """Whether the link before this one holds."""

    @staticmethod
    def of(chain: Chain, k: int, left_is_sound: bool) -> Link:
        sides, (sign, mark) = chain.sides, chain.signs[k]
        left, right = sides[k : k + 2]
        # Equal functions have the same minimum, but so have many that differ.
        optima = left.optimum and right.optimum and left.optimum[0] == right.optimum[0]
        return Link(
            left.optimum[1] if optima and left.optimum else left,
            sign,
            right.optimum[1] if optima and right.optimum else right,
            chain.formulas[k],
            mark.place(),
            first=k == 0,
            zeroed=chain.zeroed,
            differentiates=sides[0].is_derivative,
            doubtful=bool(optima) or prose.asks_for_the_mistake(chain.formulas[k]) or k in chain.doubts,
            left_is_sound=left_is_sound,
        )

    def without_hats(self) -> Link:
        """In ∂Q/∂β = −2Σ(y − β̂x) = 0 the hats have come a step early."""
        if not (self.first and self.left.is_derivative) or any("hat" in name for name in self.left.names):
            return self
        right = Side(self.right.excerpt.replacing(_HAT, ""))
        gained = right.names.keys() - self.right.names.keys()
        lost = self.right.names.keys() - right.names.keys()
        return replace(self, right=right) if self.variables <= gained and len(gained) == len(lost) else self

    @property
    def role(self) -> str:
        return "arithmetic" if self.left.is_numeric and self.right.is_numeric else "equation" if self.first else "step"

    @property
    def is_step(self) -> bool:
        """Whether it is meant as an identity."""
        return not self.first or self.has_derivative or self.differentiates

    @cached_property
    def can_be_wrong(self) -> bool:
        sides = self.left, self.right
        if any(len(side.text) > MAX_SIDE for side in sides):
            return False
        if any(side.counts_from_zero for side in sides) and "bar" in self.kinds:
            return False
        return self.sign == "=" and not self.doubtful and not any(side.is_inexact for side in sides)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(self.left.names.keys() | self.right.names.keys())

    @cached_property
    def kinds(self) -> frozenset[str]:
        return self.left.kinds | self.right.kinds

    @cached_property
    def variables(self) -> frozenset[str]:
        parts = [part for side in (self.left, self.right) for part in side.node.walk()]
        return frozenset(name for part in parts if part.kind == "derivative" for name in names_in(part.args[1]))

    @cached_property
    def calls(self) -> set[tuple[str, int]]:
        """Each name before a bracket, with its number of arguments."""
        calls = [part.args for side in (self.left, self.right) for part in side.node.walk() if part.kind == "call"]
        return {(list(head.walk())[-1].spelled, len(bracket.args)) for head, bracket in calls}

    @cached_property
    def iterates(self) -> frozenset[str]:
        """The w of w_k or w^{(t)}, which is more likely a step of an iteration than an entry."""
        names = [part for side in (self.left, self.right) for part in side.node.walk() if part.sub or part.sup]
        return frozenset(name.text for name in names if (name.sub + name.sup).strip("()")[:1] in ("k", "t"))

    @property
    def is_value(self) -> bool:
        """Whether it gives a name a number, as in w = 1.1."""
        return self.first and self.left.node.kind == "name" and self.right.is_numeric

    @cached_property
    def has_matrices(self) -> bool:
        return shows_matrices(self.left.node) or shows_matrices(self.right.node)

    @property
    def has_derivative(self) -> bool:
        return "derivative" in self.kinds
