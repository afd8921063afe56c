"""What `meaning` hands to `inference`: terms with no shapes yet, and what is declared about them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from derive import terms as t
from derive.terms import Shape
from derive.terms.tree import node as term_node

# S_xx and R² are numbers.
_CAPITAL = re.compile(r"(\\(hat|tilde|check|bar)\{)*\\?[A-Z](?![^_]*_(\{?[xy]{1,2}\}?$))(?!.*\^\{2\})")


@term_node
class Dot(t.Term):
    """a · b or ⟨a, b⟩: a product, or an inner product if both turn out to be vectors."""

    left: t.Term
    right: t.Term
    inner: bool = False


@term_node
class Column(t.Term):
    """All of some data, as a vector of this size."""

    data: t.Term
    size: t.Dim


class Key(NamedTuple):
    """The plain x, or the data that x_i is an entry of."""

    name: str
    data: bool = False


@dataclass
class Problem:
    """What is to fit: `subjects` and `facts` are read, while `settled` definitions have their shapes already."""

    subjects: list[t.Term | t.Relation] = field(default_factory=list)
    definitions: dict[str, t.Definition] = field(default_factory=dict)
    facts: list[t.Relation] = field(default_factory=list)
    declared: dict[Key, Shape] = field(default_factory=dict)
    signatures: dict[str, tuple[Shape, Shape]] = field(default_factory=dict)
    settled: dict[str, t.Definition] = field(default_factory=dict)
    numbers: set[str] = field(default_factory=set)
    """Counts and indices."""
    same_sizes: list[tuple[str, str]] = field(default_factory=list)
    """The letters that a fact such as n = p makes one."""
    plural: set[str] = field(default_factory=set)
    """The unknown sizes that may not be 1."""
    layout: str = "gradient"
    oblong: frozenset[str] = frozenset()

    @cached_property
    def parts(self) -> list[t.Term]:
        """Every subterm, once the problem is complete."""
        terms = [term for definition in self.definitions.values() for term in (definition.head, definition.body)]
        for line in (*self.subjects, *self.facts):
            terms += [line.left, line.right] if isinstance(line, t.Relation) else [line]
        return [part for term in terms for part in term.walk()]


def is_capital(name: str) -> bool:
    return bool(_CAPITAL.match(name))


def key_of(term: t.Term) -> Key | None:
    if isinstance(term, t.Entry) and isinstance(term.base, t.Sym):
        return Key(term.base.name, True)
    return Key(term.name) if isinstance(term, t.Sym) else None
