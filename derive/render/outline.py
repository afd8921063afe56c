"""Decides what a document says: which lines it keeps, their words and their numbers.

An outline has no format and no page size.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from derive.kernel.verdict import Status
from derive.options import Options
from derive.render.breaking import equations
from derive.render.latex import latex_printer
from derive.render.summary import summary
from derive.render.wording import Wording, Words
from derive.steps import (
    Block,
    Figure,
    Listing,
    Paragraph,
    Phrase,
    Premise,
    Reference,
    Section,
    Step,
    Table,
    Typeset,
    Value,
    joined,
    phrase,
)
from derive.terms import Definition, Relation, Term

if TYPE_CHECKING:
    from derive.derivation import Derivation

_MARKED = {Status.REFUTED: "document.false", Status.TESTED: "document.tested", Status.UNKNOWN: "document.unknown"}
_MOST_REASONS = 3


@dataclass(frozen=True)
class Line:
    """The left side of one that `continues` is not printed. A `false` one is a mistake shown on purpose.

    One that stands `apart` starts a new train of thought within its display, and has some space above it.
    """

    sides: tuple[str, ...]
    """The left side, the sign and the right side, as LaTeX."""
    statement: Relation | Definition | None = None
    reason: Words = ()
    continues: bool = False
    label: str = ""
    number: int = 0
    false: bool = False
    apart: bool = False


@dataclass(frozen=True)
class Display:
    lines: tuple[Line, ...]

    @property
    def chains(self) -> list[tuple[Line, ...]]:
        starts = [place for place, line in enumerate(self.lines) if not place or not line.continues]
        return [self.lines[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


@dataclass(frozen=True)
class Prose:
    words: Words


@dataclass(frozen=True)
class Grid:
    caption: Words
    header: tuple[Words, ...]
    rows: tuple[tuple[Words, ...], ...]
    numeric: tuple[bool, ...]
    """Which columns hold numbers, and so are set flush right."""
    totals: bool = False


@dataclass(frozen=True)
class Picture:
    """`stem` is the name of its file without the suffix."""

    figure: Figure
    caption: Words
    stem: str


Item = Display | Prose | Grid | Listing | Picture


@dataclass(frozen=True)
class Part:
    title: Words
    items: tuple[Item, ...]
    own_page: bool = False


@dataclass(frozen=True)
class Chapter:
    """One derivation. Its `key` differs from that of any other, and so keeps their labels apart."""

    key: str
    title: Words
    parts: tuple[Part, ...]
    last_number: int


@dataclass(frozen=True)
class Outline:
    """With several chapters it is a booklet, and has a table of contents."""

    title: Words
    chapters: tuple[Chapter, ...]
    options: Options

    @property
    def is_booklet(self) -> bool:
        return len(self.chapters) > 1

    @property
    def pictures(self) -> list[Picture]:
        items = (item for chapter in self.chapters for part in chapter.parts for item in part.items)
        return [item for item in items if isinstance(item, Picture)]


def outline(derivations: Sequence[Derivation], options: Options, title: str | None = None, name: str = "") -> Outline:
    """`title` replaces the document's own, and `name` that of the derivation in the names of picture files."""
    chapters: list[Chapter] = []
    for each in derivations:
        # An exercise and its solution come last.
        end = next((max(place - 1, 0) for place, part in enumerate(each.sections) if part.own_page), len(each.sections))
        sections = (*each.sections[:end], *summary(each, options), *each.sections[end:])
        first = chapters[-1].last_number + 1 if chapters else 1
        chapters.append(chapter(name or each.name, each.title, sections, options, first))
    wording = Wording(options)
    if len(chapters) > 1:
        return Outline(wording(title or phrase("document.course")), tuple(chapters), options)
    only = replace(chapters[0], title=wording(title)) if title else chapters[0]
    return Outline(only.title, (only,), options)


def chapter(
    name: str,
    title: Phrase | None,
    sections: Sequence[Section],
    options: Options,
    first: int = 1,
    numbered: bool = True,
) -> Chapter:
    cited = set(_references(sections))
    kept = [_shortened(each.blocks, cited) if options.depth == "main" else each.blocks for each in sections]
    lines = [block for blocks in kept for block in blocks if isinstance(block, Step | Premise)]
    labels = dict.fromkeys(line.label for line in lines if line.label and numbered)
    wording = Wording(options, {label: number for number, label in enumerate(labels, first)})
    stem = file_stem(name, options)
    unnumbered = set(labels)
    parts = tuple(
        Part(wording(section.title), tuple(_items(blocks, wording, stem, unnumbered)), section.own_page)
        for section, blocks in zip(sections, kept, strict=True)
        if blocks
    )
    displays = (item for part in parts for item in part.items if isinstance(item, Display))
    content = repr((options, [line.sides for display in displays for line in display.lines]))
    return Chapter(f"{slug(name)}-{_digest(content)}", wording(title), parts, first + len(labels) - 1)


def file_stem(name: str, options: Options) -> str:
    """Notes in two languages can share a folder."""
    return slug(name) + ("" if options.lang == "en" else f"-{options.lang}")


def slug(name: str) -> str:
    """Safe as a file name, a LaTeX label and an HTML id. Different names stay different."""
    safe = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")
    return safe if safe == name else f"{safe}-{_digest(name)}".lstrip("-")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def _statement(line: Step | Premise) -> Relation | Definition:
    return line.relation if isinstance(line, Step) else line.statement


def _references(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        match value:
            case Reference(label):
                yield label
            case Section(_, inner) | Phrase(_, inner) | (tuple() as inner):
                yield from _references(inner)
            case Paragraph(words) | Step(reason=words) | Premise(reason=words) | Table(words) | Figure(caption=words):
                yield from _references([words])


def _shortened(blocks: Sequence[Block], cited: set[str]) -> tuple[Block, ...]:
    """The main steps. One that follows skipped equalities starts where they did, and takes over their reasons."""
    kept: list[Block] = []
    skipped: list[Step] = []
    for block in blocks:
        if isinstance(block, Step):
            skipped = skipped if block.continues else []
            plain_equality = block.relation.sign == "=" and block.verdict.status is Status.PROVED
            if plain_equality and not block.main and block.label not in cited:
                skipped.append(block)
                continue
            if skipped:
                reasons = tuple(dict.fromkeys(step.reason for step in (*skipped, block)))
                reason = (
                    joined("document.then", reasons) if len(reasons) <= _MOST_REASONS else phrase("document.simplify")
                )
                relation = replace(block.relation, left=skipped[0].relation.left)
                block = replace(block, relation=relation, reason=reason, continues=skipped[0].continues)
                skipped = []
        if not isinstance(block, Paragraph) or block.main:
            kept.append(block)
    return tuple(kept)


def _items(blocks: Sequence[Block], wording: Wording, stem: str, unnumbered: set[str]) -> Iterator[Item]:
    lines: list[Line] = []
    for before, block in pairwise((None, *blocks, None)):
        if isinstance(block, Step | Premise):
            line = _line(block, wording, numbered=block.label in unnumbered)
            apart = isinstance(before, Step) and (isinstance(block, Premise) or before.continues > line.continues)
            lines.append(replace(line, apart=apart))
            unnumbered.discard(block.label)
            continue
        # A false line has a display to itself, because a checker is told to ignore whole displays.
        for _, run in groupby(lines, lambda line: line.false):
            first, *others = run
            yield Display((replace(first, continues=False), *others))
        lines = []
        match block:
            case Paragraph(text):
                yield Prose(wording(text))
            case Table(caption, header, rows, totals):
                columns = zip(*rows[: len(rows) - totals] or [header], strict=True)
                numeric = tuple(all(map(_is_number, column)) for column in columns)
                cells = tuple(tuple(wording(_signed(cell)) for cell in row) for row in rows)
                yield Grid(wording(caption), tuple(map(wording, header)), cells, numeric, totals)
            case Figure(name, caption):
                yield Picture(block, wording(caption), f"{stem}-{slug(name)}")
            case Typeset(source):
                yield Display(tuple(map(Line, equations(wording.in_notation(source)))))
            case Listing():
                yield block


def _line(block: Step | Premise, wording: Wording, numbered: bool) -> Line:
    label, number = (block.label, wording.numbers[block.label]) if numbered else ("", 0)
    sides = latex_printer(wording.options.transpose, wording.options.bold).sides(_statement(block))
    if isinstance(block, Premise):
        return Line(sides, block.statement, wording(block.reason), False, label, number)
    status = block.verdict.status
    reason = phrase(_MARKED[status], reason=block.reason) if status in _MARKED else block.reason
    if status is Status.REFUTED:
        # Someone who only skims must not take it for true.
        sides = (sides[0], rf"\overset{{?}}{{{sides[1]}}}", sides[2])
    return Line(sides, block.relation, wording(reason), block.continues, label, number, status is Status.REFUTED)


_NUMERAL = re.compile(r"[-−+<>≥≈ ]*\d[\d.,/]*(e[-+]?\d+)?")


def _is_number(cell: Value) -> bool:
    if isinstance(cell, str):
        return _NUMERAL.fullmatch(cell) is not None or not any(map(str.isalpha, cell))
    return isinstance(cell, int) or (isinstance(cell, Term) and not cell.free)


def _signed(cell: Value) -> Value:
    """A hyphen is too short for a minus sign."""
    return str(cell).replace("-", "−") if isinstance(cell, str | int) and _NUMERAL.fullmatch(str(cell)) else cell
