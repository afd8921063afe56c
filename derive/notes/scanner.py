"""Finds the formulas and the declarations of a TeX or Markdown document, in reading order.

Prices are passed over. Included files are followed, but only inside the folder being checked.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from derive.errors import TooLarge
from derive.notes.directives import Directives
from derive.notes.macros import DEFINING, Macros
from derive.notes.sources import Excerpt, File, Place, markdown_cells
from derive.notes.visible import visible_markdown, visible_tex
from derive.reader.syntax import MAX_LENGTH

TEX = (".tex", ".sty")
MAX_INCLUDED = 500
MAX_INCLUDE_DEPTH = 20
_NEARBY = 300
_DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|aligned|split|dmath|IEEEeqnarray"
_MATH = rf"(?P<dollars>\$\$?)|(?P<environment>\\begin\{{(?:{_DISPLAYS})\*?\}})|(?P<define>{DEFINING})"
_TEX = re.compile(
    rf"{_MATH}|(?P<bracket>\\[\[(])|\\(?P<loads>input|include|subfile|usepackage)"
    r"(?:\s*\{(?P<file>[^{}]+)\}| (?P<bare>[\w./-]+))"
    r"|(?P<command>\\[A-Za-z]+)|\\."
)
_MARKDOWN = re.compile(rf"{_MATH}|(?P<bracket>\\?\\[\[(])|\{{\{{<\s*(?P<loads>include)\s+(?P<file>\S+)\s*>\}}\}}|\\.")
_PARAGRAPH = re.compile(r"\n[ \t]*\n(#+ |[^\\\n=]{12,}$)", re.MULTILINE)
_QUOTED = re.compile(r"\n[ \t]*>[ >]")
_QUOTE_MARKS = re.compile(r"(?m)^[ \t]*(>[ \t]*)+")
_INLINE_END = re.compile(r"(?:\\text\{[^{}]*\}|\\.|[^$\\\n]|\n(?![ \t]*\n))*+\$", re.DOTALL)
_WORDS = re.compile(r"(?<![\\\w{])[a-z]{3,} +[a-z]{2,}|^[\d,.]+\s*(and|or|to|[가-힣])")
_TEXT = re.compile(r"\\(text\w*|mbox)\s*\{[^{}]*\}")
_ESCAPES = (
    (re.compile(r"&amp;"), "&"),
    (re.compile(r"&lt;"), "<"),
    (re.compile(r"&gt;"), ">"),
    (re.compile(r"(?<!\\)\\([_*]|\^(?!\{[A-Za-z](?:_\w)?\}))"), r"\1"),
    (re.compile(r"\\{3,}(?![A-Za-z])"), r"\\\\"),
    (re.compile(r"<br */?>|`|(?<![\d\\])(?<!\d )%.*"), ""),
)


@dataclass(frozen=True)
class Formula:
    """`before` and `after` are the nearby text. A relation whose sign lies in `ignored` is not to be judged.

    `gap` is the text since the last formula, and `problem` says why macros could not be expanded.
    """

    excerpt: Excerpt
    display: bool
    before: str
    after: str
    gap: str
    ignored: tuple[range, ...] = ()
    problem: str = ""


@dataclass(frozen=True)
class Given:
    excerpt: Excerpt


class Scanner:
    def __init__(self, root: Path, macros: Macros) -> None:
        self.root, self.macros = root.resolve(), macros
        self.visited: list[Path] = []
        self.open: list[Path] = []
        self.notices: list[tuple[Place, str]] = []

    def scan(self, file: File) -> Iterator[Formula | Given]:
        self.visited.append(file.path.resolve())
        self.open.append(file.path)
        suffix = file.path.suffix.lower()
        for page in markdown_cells(file) if suffix == ".ipynb" else [file.whole()]:
            yield from _Page(self, page, suffix in TEX).passages()
        self.open.pop()

    def learn(self, file: File) -> None:
        """Takes the macros of a file, and nothing else."""
        self.macros.learn(visible_tex(file.text).text if file.path.suffix in TEX else file.text)

    def included(self, page: Excerpt, found: re.Match[str]) -> Iterator[Formula | Given]:
        place, package = page.place(found.start()), found["loads"] == "usepackage"
        name = (found["file"] or found["bare"]).strip().strip("\"'")
        names = [f"{name}.sty"] if package else [f"{name}.tex", name]
        paths = [folder / each for folder in (self.open[0].parent, self.open[-1].parent, self.root) for each in names]
        inside = [path for path in paths if len(name) < 200 and path.resolve().is_relative_to(self.root)]
        path = next((path for path in inside if path.is_file()), None)
        if path is None:
            if not package:
                where = "is not there" if inside else "is outside the folder being checked; name it with --macros"
                self.notices.append((place, f"{name} {where}"))
        elif path.resolve() in [each.resolve() for each in self.open]:
            self.notices.append((place, f"{name} includes itself"))
        elif len(self.open) > MAX_INCLUDE_DEPTH or len(self.visited) > MAX_INCLUDED:
            raise TooLarge(
                f"{place.file}:{place.line}: more than {MAX_INCLUDED} included files, or {MAX_INCLUDE_DEPTH} deep"
            )
        else:
            yield from self.scan(File.read(path, page.file.encoding))


class _Page:
    """One file, or one cell of a notebook."""

    def __init__(self, scanner: Scanner, page: Excerpt, tex: bool) -> None:
        self.scanner, self.tex = scanner, tex
        visible = (visible_tex if tex else visible_markdown)(page.text)
        for settings in visible.settings:
            scanner.macros.learn(settings)
        self.page = replace(page, text=visible.text)
        self.directives = Directives(page, visible.text, visible.comments)
        self.unclosed: set[str] = set()
        """The closing marks that do not occur again."""

    def passages(self) -> Iterator[Formula | Given]:
        text, at, last = self.page.text, 0, 0
        while found := (_TEX if self.tex else _MARKDOWN).search(text, at):
            at, span = found.end(), self._math(found)
            yield from self._given(span[2] if span else at)
            if found["define"]:
                at = self.scanner.macros.define(text, found.start())
            elif found["loads"]:
                yield from self.scanner.included(self.page, found)
            elif span:
                yield self._formula(found, span, text[last : found.start()])
                at = last = span[2]
        yield from self._given(len(text))

    def _given(self, before: int) -> list[Given]:
        return [Given(self._clean(excerpt)) for excerpt in self.directives.given_before(before)]

    def _formula(self, opening: re.Match[str], span: tuple[int, int, int], gap: str) -> Formula:
        text, (start, stop, end) = self.page.text, span
        before = text[max(0, opening.start() - _NEARBY) : opening.start()]
        # Jekyll's authors write $$x$$ inside a sentence too.
        mentioned = opening[0] == "$$" and before.rpartition("\n")[2].strip() and "=" not in text[start:stop]
        formula = Formula(
            self.page.part(start, stop),
            display=opening[0] != "$" and opening[0][-1] != "(" and not mentioned,
            before=before,
            after=text[end : end + _NEARBY],
            gap=gap[-_NEARBY:],
            ignored=self.directives.ignored(opening.start(), end),
        )
        try:
            return replace(formula, excerpt=self._clean(formula.excerpt))
        except TooLarge as error:
            return replace(formula, problem=str(error))

    def _clean(self, formula: Excerpt) -> Excerpt:
        """Without Markdown's marks and escapes, and with the macros expanded."""
        if len(formula.text) > MAX_LENGTH:
            raise TooLarge(f"the formula is longer than {MAX_LENGTH:,} characters")
        if not self.tex:
            formula = formula.replacing(_QUOTE_MARKS, "") if _QUOTED.search(formula.text) else formula
            for pattern, template in _ESCAPES:
                formula = formula.replacing(pattern, template)
        return self.scanner.macros.expand(formula)

    def _math(self, found: re.Match[str]) -> tuple[int, int, int] | None:
        """Where the formula that `found` opens starts and stops, and where its closing mark ends."""
        text, start, opening = self.page.text, found.end(), found[0]
        if opening == "$":
            return self._inline(start)
        table = self.scanner.macros.table
        if self.tex and found["command"] and opening in table:
            opening = table[opening].body.strip()
            if not re.fullmatch(rf"\\begin\{{({_DISPLAYS})\*?\}}|\\\[", opening):
                return None
        elif not (found["dollars"] or found["environment"] or found["bracket"]):
            return None
        closing = opening.replace("begin", "end").replace("[", "]").replace("(", ")")
        aliases = (
            [name for name, macro in table.items() if macro.body.strip() == closing] if opening != found[0] else []
        )
        pattern = "|".join([re.escape(closing), *[re.escape(alias) + "(?![A-Za-z])" for alias in aliases]])
        end = None if closing in self.unclosed else re.compile(pattern).search(text, start)
        if end is None:
            self.unclosed.add(closing)
            return None
        # A stray $$ would otherwise turn all the prose after it into mathematics, and the mathematics into prose.
        if found["dollars"] and _PARAGRAPH.search(text, start, end.start()):
            return None
        if "alignat" in opening and (columns := re.compile(r"\{\d+\}").match(text, start, end.start())):
            start = columns.end()
        return start, end.start(), end.end()

    def _inline(self, start: int) -> tuple[int, int, int] | None:
        text = self.page.text
        end = _INLINE_END.match(text, start, start + 2_000)
        if end is None:
            return None
        inside = _TEXT.sub("", end[0][:-1])
        price = text[end.end() : end.end() + 1].isdigit() and inside[-1:].isspace()
        if not self.tex and (price or ("\\" not in inside and _WORDS.search(inside))):
            return None
        return start, end.end() - 1, end.end()
