"""What is claimed about terms, and what may be taken for granted."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from derive.terms.display import Displayed
from derive.terms.tree import Apply, Entry, Sym, Term

Sign = Literal["=", "≠", ">", "≥", "<", "≤", "≻", "⪰"]


@dataclass(frozen=True, repr=False)
class Relation(Displayed):
    """A free index, as in v_i > 0, stands for every point. The number 0 fits a side of any shape.

    `A ≻ 0` says that A is symmetric and positive definite, and `det A ≠ 0` that it is invertible.
    """

    left: Term
    sign: Sign
    right: Term


@dataclass(frozen=True, repr=False)
class Definition(Displayed):
    """`H := …`, `ŷ_i := …` or `f(x) := …`. The indices or arguments of the head are distinct symbols.

    The name of a function alone, as the J of ∂J/∂θ, stands for its body.
    """

    head: Sym | Entry | Apply
    body: Term

    @property
    def name(self) -> str:
        named = self.head.base if isinstance(self.head, Entry) else self.head
        assert isinstance(named, Sym | Apply)
        return named.name


@dataclass(frozen=True)
class Context:
    """Definitions, in any order but not circular, and facts. Shapes are in the symbols themselves.

    `functions` are the names declared to be arbitrary functions, as by f : ℝ → ℝ.
    `guessed` are the capitals that nobody declared, whose shapes the reader chose.
    """

    definitions: tuple[Definition, ...] = ()
    facts: tuple[Relation, ...] = ()
    functions: frozenset[str] = frozenset()
    guessed: frozenset[str] = frozenset()

    def defining(self, *definitions: Definition) -> Context:
        return replace(self, definitions=(*self.definitions, *definitions))

    def assuming(self, *facts: Relation) -> Context:
        return replace(self, facts=(*self.facts, *facts))
