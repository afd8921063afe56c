"""What a derivation is made of: frozen data with no wording and no layout in it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from derive.kernel.verdict import Verdict
from derive.terms import Definition, Relation, Term


@dataclass(frozen=True)
class Phrase:
    """A key into the texts of a language, and what fills its `{placeholders}`.

    Terms, relations and definitions are set as inline mathematics, a tuple as a list ("a, b and c"), a string as
    plain text, and a `Reference` as the number of an equation.
    """

    key: str
    values: tuple[tuple[str, Value], ...] = ()


@dataclass(frozen=True)
class Reference:
    """Points to the line of the same derivation that has this `label`."""

    label: str


Value = Term | Relation | Definition | Reference | Phrase | str | int | tuple["Value", ...]


def phrase(key: str, /, **values: Value) -> Phrase:
    return Phrase(key, tuple(values.items()))


@dataclass(frozen=True)
class Step:
    """One line, made by the named rule and judged by the kernel.

    If it `continues` a chain, its left side is the right side of the line before and is not printed. A short version
    of the notes keeps the `main` steps only; the last line of a chain that is kept then follows the chain's first side.
    A step whose verdict is `refuted` is a mistake shown on purpose.
    """

    rule: str
    relation: Relation
    reason: Phrase
    verdict: Verdict = field(repr=False)
    continues: bool = False
    main: bool = True
    label: str = ""


@dataclass(frozen=True)
class Premise:
    """A line that the steps are proved from. It has no verdict."""

    role: Literal["definition", "imposed", "assumption"]
    statement: Relation | Definition
    reason: Phrase | None = None
    label: str = ""


@dataclass(frozen=True)
class Paragraph:
    """A sentence or two between the displays. One that is not `main` is left out of the short version."""

    text: Phrase
    main: bool = True


@dataclass(frozen=True)
class Table:
    caption: Phrase | None
    header: tuple[Value, ...]
    rows: tuple[tuple[Value, ...], ...]


@dataclass(frozen=True)
class Listing:
    """Python source."""

    source: str


@dataclass(frozen=True)
class Typeset:
    """A display that is LaTeX of our own making already, such as a function set by latexify."""

    latex: str


Block = Step | Premise | Paragraph | Table | Listing | Typeset
"""Neighbouring steps and premises form one display."""


@dataclass(frozen=True)
class Section:
    title: Phrase | None
    blocks: tuple[Block, ...]
