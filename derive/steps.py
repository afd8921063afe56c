"""What a derivation is made of: frozen data with no wording and no layout in it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from derive.kernel.verdict import Verdict
from derive.terms import Definition, Relation, Term


class Shown:
    """Lets a part of a derivation show itself: as text in a terminal, and typeset in a notebook."""

    def __repr__(self: Any) -> str:
        from derive.render.documents import part_text

        return part_text(self)

    def _repr_markdown_(self: Any) -> str:
        from derive.render.documents import part_markdown

        return part_markdown(self)


@dataclass(frozen=True, repr=False)
class Phrase:
    """A key into the texts of a language, and what fills its `{placeholders}`.

    Terms, relations and definitions are set as inline mathematics, a tuple as a list ("a, b and c"), a string as
    plain text, and a `Reference` as the number of an equation.
    """

    key: str
    values: tuple[tuple[str, Value], ...] = ()

    def __repr__(self) -> str:
        return repr(Paragraph(self))


@dataclass(frozen=True)
class Reference:
    """Points to the line of the same derivation that has this `label`."""

    label: str


@dataclass(frozen=True)
class Membership:
    """States the shape of a term, as in X ∈ ℝ^(n×p)."""

    symbol: Term


Value = Term | Relation | Definition | Membership | Reference | Phrase | str | int | tuple["Value", ...]


def phrase(key: str, /, **values: Value) -> Phrase:
    return Phrase(key, tuple(values.items()))


V = TypeVar("V", bound=Value)


def joined(key: str, values: Sequence[V]) -> V | Phrase:
    """One after another, by a text that has a {first} and a {second}."""
    return values[0] if len(values) == 1 else phrase(key, first=joined(key, values[:-1]), second=values[-1])


@dataclass(frozen=True, repr=False)
class Step(Shown):
    """One line, made by the named rule and judged by the kernel.

    If it `continues` a chain, its left side is the right side of the line before and is not printed. A short version
    of the notes keeps the `main` steps only; the last line of a chain that is kept then follows the chain's first side.
    A step whose verdict is `refuted` is a mistake shown on purpose.
    """

    rule: str
    relation: Relation
    reason: Phrase
    verdict: Verdict
    continues: bool = False
    main: bool = True
    label: str = ""

    @property
    def is_arithmetic(self) -> bool:
        """A line of a worked example, which holds for its data only. Their reasons are the texts under `[example]`."""
        return self.reason.key.startswith("example.")

    def __repr__(self) -> str:
        return f"{self.relation!r}    [{self.verdict.status}: {' '.join(repr(Paragraph(self.reason)).split())}]"


@dataclass(frozen=True, repr=False)
class Premise(Shown):
    """A line that the steps are proved from. It has no verdict."""

    role: Literal["definition", "imposed", "assumption"]
    statement: Relation | Definition
    reason: Phrase | None = None
    label: str = ""


@dataclass(frozen=True, repr=False)
class Paragraph(Shown):
    """A sentence or two between the displays. One that is not `main` is left out of the short version."""

    text: Phrase
    main: bool = True


@dataclass(frozen=True, repr=False)
class Table(Shown):
    """With `totals`, the last row sums up the others and has a rule above it."""

    caption: Phrase | None
    header: tuple[Value, ...]
    rows: tuple[tuple[Value, ...], ...]
    totals: bool = False


@dataclass(frozen=True, repr=False)
class Listing(Shown):
    """Python source."""

    source: str


@dataclass(frozen=True, repr=False)
class Typeset(Shown):
    """A display that is LaTeX of our own making already, such as a function set by latexify."""

    latex: str


Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    """Dots, a `line` through the points, `segments` between each pair of them, or a `path` of dots joined up.

    `accent` picks the colour: 0 is for data, and 1, 2 and 3 for what is compared. A label goes in the legend.
    `marks` are set beside the first points, one each, as x₀ and x₁ are beside Newton's iterates.
    """

    kind: Literal["points", "line", "segments", "path"]
    points: tuple[Point, ...]
    label: Value | None = None
    accent: int = 0
    dashed: bool = False
    marks: tuple[Value, ...] = ()


@dataclass(frozen=True)
class Contours:
    """Level curves of a function whose value at (x[j], y[i]) is z[i][j]. Without `levels`, some are chosen."""

    x: tuple[float, ...]
    y: tuple[float, ...]
    z: tuple[tuple[float, ...], ...]
    levels: tuple[float, ...] = ()


@dataclass(frozen=True)
class Panel:
    """One pair of axes, with its layers drawn in order. Limits that are not given are those that hold every layer."""

    layers: tuple[Series | Contours, ...]
    x_label: Value
    y_label: Value
    title: Value | None = None
    x_limits: Point | None = None
    y_limits: Point | None = None
    x_axis: bool = False
    """Draws the line y = 0."""
    true_angles: bool = False
    """Gives both axes one scale, so that a right angle looks like one."""


@dataclass(frozen=True, repr=False)
class Figure(Shown):
    """Panels side by side. `name` is part of its file name: lower-case words with hyphens."""

    name: str
    caption: Phrase | None
    panels: tuple[Panel, ...]

    @property
    def size(self) -> tuple[float, float]:
        """Width and height in inches."""
        return (4.4, 3.0) if len(self.panels) == 1 else (6.4, 2.9)

    def __repr__(self) -> str:
        return f"Figure {self.name}: {self.caption!r}"


Block = Step | Premise | Paragraph | Table | Listing | Typeset | Figure
"""Neighbouring steps and premises form one display."""


@dataclass(frozen=True, repr=False)
class Section(Shown):
    """One that has `own_page`, as the solution of an exercise does, starts a new page and has it to itself."""

    title: Phrase | None
    blocks: tuple[Block, ...]
    own_page: bool = False
