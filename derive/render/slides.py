"""Deals an outline out on Beamer slides, so that none overflows.

A sentence stays with what it introduces, and a chain of equalities stays whole unless no slide could hold it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from derive.render.breaking import breakable
from derive.render.layout import LEADING, SMALLER, Arrangement, Page, arrange
from derive.render.measure import words_height
from derive.render.outline import Chapter, Display, Grid, Item, Line, Outline, Picture, Prose
from derive.render.tables import fit, in_pages
from derive.render.tex import Setter, document
from derive.render.wording import Wording, Words
from derive.steps import Listing

SLIDE = Page(37.1, 16.5, reason_size=SMALLER)
_HEIGHT, _SKIP = 19.6, 0.55
"""In ems: the room under a one-line title, and the space between two items."""


class Set(NamedTuple):
    """An item whose LaTeX and height no longer depend on its neighbours."""

    latex: str
    height: float


Unit = Prose | Display | Set


def slides(outline: Outline) -> str:
    frames: list[str] = []
    for chapter in outline.chapters:
        setter = Setter(chapter.key, SLIDE, reason_colour=r"\color{reason}")
        if outline.is_booklet:
            title = setter.words(chapter.title)
            divider = rf"\centering\LARGE\structure{{{title}}}\par"
            frames.append(f"\\section{{{title}}}\n\\begin{{frame}}[plain]\n{divider}\n\\end{{frame}}")
        frames += _frames(chapter, setter, Wording(outline.options).text("document.continued"))
    return document("slides.tex", outline, "\n\n".join(frames))


def _frames(chapter: Chapter, setter: Setter, continued: str) -> Iterator[str]:
    for part in chapter.parts:
        title = part.title or chapter.title
        extra_lines = words_height((*title, " ", continued), SLIDE.width / 1.35, 1.0) // 1 - 1
        dealer = _Dealer(setter, _HEIGHT - 1.5 * extra_lines)
        for place, units in enumerate(dealer.deal(part.items)):
            body = dealer.latex(units)
            heading = setter.words((*title, f" {continued}") if place else title)
            # A single line that is too tall in any type is left for Beamer to scale.
            option = "[fragile]" if r"\begin{verbatim}" in body else "[shrink]" * (dealer.height(units) > dealer.room)
            yield f"\\begin{{frame}}{option}\n\\frametitle{{{heading}}}\n{body}\n\\end{{frame}}"


@dataclass(frozen=True)
class _Dealer:
    setter: Setter
    room: float

    def deal(self, items: Sequence[Item]) -> list[list[Unit]]:
        """As few slides as can be, and of those the most evenly filled."""
        units = [unit for item in items for unit in self._units(item)]
        best: list[tuple[float, list[list[Unit]]]] = [(0.0, [])]
        for end in range(1, len(units) + 1):
            choices: list[tuple[float, list[list[Unit]]]] = []
            for start in reversed(range(end)):
                spare = self.room - self.height(units[start:end])
                if spare < 0 and choices:
                    break
                price = 1 + (spare / self.room) ** 2 + (_parting(units[start - 1], units[start]) if start else 0)
                choices.append((best[start][0] + price, [*best[start][1], units[start:end]]))
            best.append(min(choices, key=lambda choice: choice[0]))
        return best[-1][1]

    def latex(self, units: Sequence[Unit]) -> str:
        text, before = "", None
        for unit in _merged(units):
            joins = isinstance(unit, Display) or isinstance(before, Display)
            if isinstance(unit, Display) and before is None:
                # TeX puts an empty line above a display that starts a paragraph.
                text += "\\vspace*{-\\baselineskip}\n"
            text += ("" if before is None else "\n" if joins else "\n\n") + (
                unit.latex if isinstance(unit, Set) else self.setter.item(unit)
            )
            before = unit
        return text

    def height(self, units: Sequence[Unit]) -> float:
        total = 0.0
        for unit in _merged(units):
            match unit:
                case Prose(words):
                    total += words_height(breakable(words, 0.9 * SLIDE.width), SLIDE.width * 0.97, LEADING) + _SKIP
                case Display():
                    total += sum(map(_display_height, arrange(unit, SLIDE)))
                case Set(_, height):
                    total += height
        return total

    def _units(self, item: Item) -> Iterator[Unit]:
        match item:
            case Prose():
                yield item
            case Display():
                for chain in item.chains:
                    whole = Display(chain)
                    fits = self.height([whole]) <= self.room - 2 * LEADING
                    yield from [whole] if fits else (Display((line,)) for line in _from_first_side(chain))
            case Grid(caption):
                frame = _caption_height(caption) + 2.0
                for table in fit(item, SLIDE.width):
                    for piece in in_pages(table, self.room - frame, LEADING):
                        yield Set(self.setter.table(piece), sum(piece.row_heights(LEADING)) + frame)
            case Listing(source):
                lines, scale = self.setter.fitted_source(source)
                count = -(-len(lines) // int((self.room - 2) / 0.96))
                length = -(-len(lines) // count)
                for start in range(0, len(lines), length):
                    shown = lines[start : start + length]
                    yield Set(self.setter.listing(shown, scale), len(shown) * 0.96 + 2)
            case Picture(figure, caption):
                frame = _caption_height(caption) + 1.7
                width, height = figure.size
                tall = min(self.room - frame - 0.01, SLIDE.width * height / width)
                yield Set(self.setter.picture(item, tall * width / height / SLIDE.width), tall + frame)


def _display_height(arrangement: Arrangement) -> float:
    return arrangement.height(SLIDE) + 0.8 + 1.2 * (arrangement.scale < 1)


def _caption_height(caption: Words) -> float:
    return 0.92 * words_height(caption, SLIDE.width, LEADING) + _SKIP if caption else 0.0


def _parting(before: Unit, after: Unit) -> float:
    """The cost of a new slide between the two, where a slide itself costs 1."""
    if isinstance(after, Prose):
        return 0.0
    if isinstance(before, Prose):
        return 2.5
    return 0.1 if isinstance(after, Set) else 0.3 if after.lines[0].apart else 2.0


def _from_first_side(chain: Sequence[Line]) -> Iterator[Line]:
    """Any of these lines can start a slide, where it shows the chain's first side again."""
    equal = True
    for line in chain:
        yield replace(line, sides=(chain[0].sides[0], *line.sides[1:])) if equal else line
        equal = equal and line.sides[1] in ("=", ":=")


def _merged(units: Sequence[Unit]) -> list[Unit]:
    merged: list[Unit] = []
    for unit in units:
        last = merged[-1] if merged else None
        if isinstance(unit, Display) and isinstance(last, Display) and last.lines[0].false == unit.lines[0].false:
            merged[-1] = Display(last.lines + unit.lines)
        elif isinstance(unit, Display):
            merged.append(Display((replace(unit.lines[0], continues=False), *unit.lines[1:])))
        else:
            merged.append(unit)
    return merged
