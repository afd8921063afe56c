"""Writes an outline as LaTeX: a fragment to `\\input`, or an article. The slides use the same pieces.

A fragment needs only amsmath and amssymb (and kotex for Korean), defines no macro, and fits the narrowest of LaTeX's
standard pages. It shows its figures where the document round it has loaded graphicx.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.render.breaking import breakable
from derive.render.escaping import needs_kotex, tex_text
from derive.render.layout import SMALL, SMALLER, SMALLEST, TINY, Arrangement, Page, Row, arrange
from derive.render.listings import wrapped_source
from derive.render.measure import words_width
from derive.render.outline import Chapter, Display, Grid, Item, Outline, Picture, Prose, slug
from derive.render.tables import FittedGrid, fit, in_pages
from derive.render.templating import filled
from derive.render.wording import Maths, Number, Wording, Words
from derive.steps import Listing

FRAGMENT, ARTICLE = Page(32.6), Page(42.6)
_SIZES = {1.0: "", SMALL: r"\small", SMALLER: r"\footnotesize", SMALLEST: r"\scriptsize", TINY: r"\tiny"}
_TYPEWRITER = 0.53
_TABLE_HEIGHT, _SHORT_LISTING = 30.0, 14


def fragment(outline: Outline) -> str:
    body = "\n\n".join(_chapter(each, outline, FRAGMENT, in_fragment=True) for each in outline.chapters)
    packages = "amsmath, amssymb and kotex" if needs_kotex(body) else "amsmath and amssymb"
    pictures = " Load graphicx to see the figures." * bool(outline.pictures)
    opening = r"\begingroup\allowdisplaybreaks\emergencystretch=4em\jot=5pt\relpenalty=5000\binoppenalty=7000"
    return f"% Needs {packages}.{pictures}\n{opening}\n{body}\n\\par\\endgroup\n"


def article(outline: Outline) -> str:
    return document("article.tex", outline, "\n\n".join(_chapter(each, outline, ARTICLE) for each in outline.chapters))


def document(template: str, outline: Outline, body: str) -> str:
    title = Setter("", ARTICLE).words(outline.title)
    contents = tex_text(Wording(outline.options).text("document.contents")) if outline.is_booklet else ""
    korean = needs_kotex(title + body)
    return filled(template, title=title, contents=contents, body=body, korean=korean, lang=outline.options.lang)


def _chapter(chapter: Chapter, outline: Outline, page: Page, in_fragment: bool = False) -> str:
    setter = Setter(chapter.key, page, in_fragment)
    titled = outline.is_booklet or in_fragment
    pieces = [r"\bigskip" * (not in_fragment) + rf"\section{{{setter.words(chapter.title)}}}"] if titled else []
    # A heading that is the only one needs no number.
    command = "sub" * titled + "section" + "*" * (sum(bool(part.title) for part in chapter.parts) == 1)
    after_own_page = False
    for part in chapter.parts:
        if part.own_page or after_own_page:
            pieces.append(r"\clearpage")
        after_own_page = part.own_page
        heading = rf"\{command}{{{setter.words(part.title)}}}" + "\n" if part.title else ""
        pieces.append(heading + setter.items(part.items))
    return "\n\n".join(pieces + [r"\clearpage"] * after_own_page)


@dataclass(frozen=True)
class Setter:
    """Sets the items of one chapter, whose `key` is part of each label."""

    key: str
    page: Page
    in_fragment: bool = False
    reason_colour: str = ""

    def items(self, items: tuple[Item, ...]) -> str:
        """A display belongs to the paragraph round it, so no empty line comes between them."""
        text, before = "", None
        for item in items:
            joins = isinstance(item, Display) or isinstance(before, Display)
            introduced = isinstance(before, Prose) and isinstance(item, Grid | Listing)
            text += "" if before is None else "\n" if joins else "\\par\\nopagebreak\n" if introduced else "\n\n"
            text += self.item(item)
            before = item
        return text

    def item(self, item: Item) -> str:
        match item:
            case Prose(words):
                return self.words(breakable(words, 0.9 * self.page.width))
            case Display(lines):
                marker = "% derive: ignore\n" if lines[0].false else ""
                return "\n".join(marker + self.aligned(each) for each in arrange(item, self.page))
            case Grid():
                tables = fit(item, self.page.width)
                return "\n".join(self.table(piece) for each in tables for piece in in_pages(each, _TABLE_HEIGHT, 1.3))
            case Listing(source):
                return self.listing(*self.fitted_source(source))
        return self.picture(item, 1.0 if len(item.figure.panels) > 1 else 27 / max(self.page.width, 36))

    def words(self, words: Words) -> str:
        return "".join(map(self._run, words))

    def _run(self, run: str | Maths | Number) -> str:
        if isinstance(run, Number):
            # The number is not known before the document is set, so kotex chooses the particle.
            return rf"\eqref{{{self._label(run.label)}}}" + (f"\\{run.particle}{{}}" if run.particle else "")
        return tex_text(run) if isinstance(run, str) else f"${run.latex}$"

    def _label(self, label: str) -> str:
        return f"eq:{self.key}:{slug(label)}"

    def aligned(self, arrangement: Arrangement) -> str:
        numbered = any(row.number for row in arrangement.rows)
        text = ""
        for row, may_end_page in zip(arrangement.rows, _page_breaks(arrangement.rows), strict=True):
            tag = rf" \label{{{self._label(row.label)}}}" if row.number else r" \notag" * numbered
            reason = self._reason(row, arrangement)
            beside = f" && {reason}" if reason and not row.below else ""
            text += f"  {row.left}{' ' * bool(row.left)}&{' ' * (row.right[0] not in ':=')}{row.right}{beside}{tag}"
            if row.below:
                text += " \\\\*[-0.8ex]\n" + f"  & && {reason}" + r" \notag" * numbered
            text += r" \\" + "*" * (not may_end_page) + "[1.5ex]" * row.spaced + "\n"
        name = "align" if numbered else "align*"
        body = re.sub(r" \\\\\*?\n$", "", text)
        display = f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}"
        if arrangement.scale == 1:
            return display
        # The paragraph before must end first, or it would take the line spacing of the smaller type.
        return f"\\par\\nobreak{{{_SIZES[arrangement.scale]}\\vspace{{-\\baselineskip}}\n{display}}}%"

    def _reason(self, row: Row, arrangement: Arrangement) -> str:
        if not row.reason:
            return ""
        size = self.page.reasons_at(arrangement.scale)
        small = [run._replace(latex=run.small) if isinstance(run, Maths) else run for run in row.reason]
        text = f"{self.reason_colour}{_SIZES[size]}{' ' * (size < 1)}{self.words(tuple(small))}"
        wraps = words_width(row.reason) * size > arrangement.reason_width + 0.01
        if wraps:
            text = rf"\parbox{{{arrangement.reason_width:.1f}em}}{{\raggedright {text}}}"
        if arrangement.crowded:
            return rf"\mbox{{\llap{{{text}}}}}"
        # \text tries its box in the sizes of scripts too, where a word may not fit.
        return rf"\{'mbox' if wraps else 'text'}{{{text}}}"

    def table(self, table: FittedGrid) -> str:
        grid = table.grid

        def row(cells: tuple[Words, ...]) -> str:
            texts = [
                rf"\parbox[t]{{{width / table.scale:.1f}em}}{{\ragged{'left' if numeric else 'right'} {text}\strut}}"
                if width and text
                else text
                for text, width, numeric in zip(map(self.words, cells), table.widths, grid.numeric, strict=True)
            ]
            return "  " + " & ".join(texts) + r" \\"

        rows = [*map(row, grid.rows)]
        rows[-1:-1] = [r"  \hline"] * grid.totals
        columns = "".join("r" if numeric else "l" for numeric in grid.numeric)
        lines = [
            *self._caption(grid.caption, after=r"\par\nobreak\smallskip"),
            rf"{_SIZES[table.scale]}\renewcommand{{\arraystretch}}{{{table.stretch}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            *[r"  \hline", row(grid.header), r"  \hline", *rows, r"  \hline"],
            r"\end{tabular}",
        ]
        return _centred(lines)

    def _caption(self, caption: Words, before: str = "", after: str = "") -> list[str]:
        return [rf"{before}{{\small {self.words(caption)}\par}}{after}"] if caption else []

    def fitted_source(self, source: str) -> tuple[list[str], float]:
        """Its lines and the size of their type. A character that verbatim cannot set is spelled as Python does."""
        spelled = re.sub(r"[^\n -~가-힣]", lambda letter: ascii(letter[0])[1:-1], source.expandtabs(4))
        longest = max(map(len, spelled.split("\n")))
        scale = SMALLER if longest * _TYPEWRITER * SMALLER <= self.page.width else SMALLEST
        return wrapped_source(spelled, int(self.page.width / _TYPEWRITER / scale)), scale

    def listing(self, lines: list[str], scale: float) -> str:
        source = "\n".join(lines).replace(r"\end{", r"\end {")
        style = _SIZES[scale] + r"\samepage" * (len(lines) <= _SHORT_LISTING)
        return f"\\par\\begingroup{style}\n\\begin{{verbatim}}\n{source}\n\\end{{verbatim}}\n\\endgroup"

    def picture(self, picture: Picture, share: float) -> str:
        """`share` is of the width of the text."""
        path = f"figures/{picture.stem}.pdf"
        if self.in_fragment:
            # The figures lie beside the fragment, which need not lie beside the document.
            path = r"\ifx\CurrentFilePath\empty\else\CurrentFilePath/\fi " + path
        image = rf"\includegraphics[width={share:.2f}\linewidth]{{{path}}}"
        text = _centred([image, *self._caption(picture.caption, before=r"\par\nobreak")])
        return f"\\ifdefined\\includegraphics\n{text}\n\\fi" if self.in_fragment else text


def _page_breaks(rows: Sequence[Row]) -> Iterator[bool]:
    """A page may end between two chains, or within a long one where that leaves no row alone."""
    held = 0
    for place, row in enumerate(rows):
        ahead = rows[place + 1 : place + 3]
        within = held >= 2 and len(ahead) == 2 and not ahead[0].spaced and (row.ends_line or held >= 4)
        held = 0 if row.spaced or within else held + 1
        yield not held


def _centred(lines: list[str]) -> str:
    """The center environment would invite a page break between a table and the sentence that introduces it."""
    return "\n".join([r"\medskip{\centering", *lines, r"\par}\medskip"])
