"""Finds the formulas and the `derive:` comments of a TeX or Markdown document, in reading order.

Code, comments and prices are passed over. Included files are followed, but only inside the folder being checked.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from derive.errors import InputError, TooLarge
from derive.notes.macros import DEFINING, Macros
from derive.notes.sources import Excerpt, File, Place, markdown_cells
from derive.reader.syntax import MAX_LENGTH

TEX = (".tex", ".sty")
MAX_INCLUDED = 500
MAX_INCLUDE_DEPTH = 20
_NEARBY = 300
_DISPLAYS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|aligned|split|dmath|IEEEeqnarray"
_MATH = rf"(?P<dollars>\$\$?)|(?P<environment>\\begin\{{(?:{_DISPLAYS})\*?\}})|(?P<define>{DEFINING})"
_TEX_HIDDEN = re.compile(
    r"\\begin\{(?P<verbatim>verbatim\*?|Verbatim|lstlisting|minted|comment|pycode|alltt|tikzpicture)\}"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^\w\s{\[]).{0,500}?(?P=mark)|\\(?:url|href)\{[^{}\n]*\}|(?P<iffalse>\\iffalse\b)"
    r"|(?P<last>\\end\{document\})|(?P<escape>\\[\\%])|%(?P<comment>.*)"
)
_TEX = re.compile(
    rf"{_MATH}|(?P<bracket>\\[\[(])|\\(?P<loads>input|include|subfile|usepackage)"
    r"(?:\s*\{(?P<file>[^{}]+)\}| (?P<bare>[\w./-]+))"
    r"|(?P<command>\\[A-Za-z]+)|\\."
)
_MARKDOWN_HIDDEN = re.compile(
    r"(?m)^[ \t>]*(?:[-*+] +|\d+\. +)?(?P<fence>```+|~~~+)(?P<info>[^`\n]*)$|(?P<remark><!--)"
    r"|<(?P<tag>script|style|pre|code)\b|\$`[^`\n]+`\$|(?P<ticks>`{1,3})[^`\n](?:[^\n]{0,500}?)(?P=ticks)"
)
_MARKDOWN = re.compile(rf"{_MATH}|(?P<bracket>\\?\\[\[(])|\{{\{{<\s*(?P<loads>include)\s+(?P<file>\S+)\s*>\}}\}}|\\.")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?=[\w#-]).*?\n(---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_DIRECTIVE = re.compile(r"(?is)[\s%]*derive\s*:\s*(\w*)\s*(.*?)\s*")
_INLINE_END = re.compile(r"(?:\\text\{[^{}]*\}|\\.|[^$\\\n]|\n(?![ \t]*\n))*+\$", re.DOTALL)
_WORDS = re.compile(r"(?<![\\\w{])[a-z]{3,} +[a-z]{2,}|^[\d,.]+\s*(and|or|to|[가-힣])")
_TEXT = re.compile(r"\\(text\w*|mbox)\s*\{[^{}]*\}")
_ESCAPES = (
    (re.compile(r"(?m)^[ \t]*(>[ \t]*)+(?<=[ \t>])"), ""),
    (re.compile(r"&amp;"), "&"),
    (re.compile(r"&lt;"), "<"),
    (re.compile(r"&gt;"), ">"),
    (re.compile(r"(?<!\\)\\([_*])"), r"\1"),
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
        self.macros.learn(
            _Page(self, file.whole(), tex=file.path.suffix in TEX).page.text if file.path.suffix in TEX else file.text
        )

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
        self.comments: list[tuple[int, int]] = []
        self.page = replace(page, text=self._shown_tex(page.text) if tex else self._shown_markdown(page.text))
        self.original = page
        self.unclosed: set[str] = set()

    def _shown_tex(self, text: str) -> str:
        shown, at = [], 0
        while found := _TEX_HIDDEN.search(text, at):
            end = found.end()
            if found["verbatim"] or found["iffalse"]:
                end = _past(
                    text, rf"\\end\{{{re.escape(found['verbatim'])}\}}" if found["verbatim"] else r"\\(fi|else)\b", end
                )
            elif found["last"]:
                end = len(text)
            elif found["comment"] is not None:
                self.comments.append(found.span("comment"))
            shown += [text[at : found.start()], found[0] if found["escape"] else _blank(text[found.start() : end])]
            at = end
        return "".join([*shown, text[at:]])

    def _shown_markdown(self, text: str) -> str:
        shown, at = [], 0
        if front := _FRONT_MATTER.match(text):
            self.scanner.macros.learn(front[0])
            shown, at = [_blank(front[0])], front.end()
        while found := _MARKDOWN_HIDDEN.search(text, at):
            start, end = found.span()
            if found["fence"]:
                end = _past(text, rf"(?m)^[ \t>]*{found['fence']}+[ \t]*$", end)
            elif found["tag"]:
                end = (
                    _past(text, f"</{found['tag']}>", end, otherwise=end)
                    if f"</{found['tag']}>" in text[end : end + 50_000]
                    else end
                )
            elif found["remark"]:
                end = _past(text, "-->", end)
                self.comments.append((found.end(), max(found.end(), end - 3)))
            hidden = _blank(text[start:end])
            if found["fence"] and found["info"].strip() in ("math", "{math}") and end - found.end() > 3:
                inside = text[found.end() : end].rstrip("`~ \t")
                hidden = "$$".rjust(len(found[0])) + re.sub(r"(?m)^:\w+:.*", lambda m: _blank(m[0]), inside)
                hidden += "$$".ljust(end - start - len(hidden))
            elif found[0].startswith("$`"):
                hidden = found[0]
            elif found["tag"] == "script" or (found["fence"] and "=" in found["info"][:3]):
                self.scanner.macros.learn(text[start:end])
            shown += [text[at:start], hidden]
            at = end
        return "".join([*shown, text[at:]])

    def passages(self) -> Iterator[Formula | Given]:
        directives = [(a, found) for a, b in self.comments if (found := _DIRECTIVE.fullmatch(self.original.text, a, b))]
        for at, found in directives:
            if found[1].lower() not in ("given", "ignore") or (found[1].lower() == "given" and not found[2]):
                place = self.page.place(at)
                raise InputError(f"{place.file}:{place.line}: expected 'derive: given DECLARATION' or 'derive: ignore'")
        given = [found.span(2) for _, found in reversed(directives) if found[1].lower() == "given"]
        ignores = _Ignores(self.page, [found.span() for _, found in directives if found[1].lower() == "ignore"])
        text, at, last = self.page.text, 0, 0
        while found := (_TEX if self.tex else _MARKDOWN).search(text, at):
            at, span = found.end(), self._math(found)
            while given and given[-1][0] < (span[2] if span else at):
                yield Given(self._clean(self.original.part(*given.pop())))
            if found["define"]:
                at = self.scanner.macros.define(text, found.start())
            elif found["loads"]:
                yield from self.scanner.included(self.page, found)
            elif span:
                start, stop, at = span
                formula = Formula(
                    self.page.part(start, stop),
                    display=found[0] != "$" and found[0][-1] != "(",
                    before=text[max(0, found.start() - _NEARBY) : found.start()],
                    after=text[at : at + _NEARBY],
                    gap=text[last : found.start()][-_NEARBY:],
                    ignored=ignores.within(found.start(), at),
                )
                try:
                    yield replace(formula, excerpt=self._clean(formula.excerpt))
                except TooLarge as error:
                    yield replace(formula, problem=str(error))
                last = at
        yield from (Given(self._clean(self.original.part(*span))) for span in reversed(given))

    def _clean(self, formula: Excerpt) -> Excerpt:
        if len(formula.text) > MAX_LENGTH:
            raise TooLarge(f"the formula is longer than {MAX_LENGTH:,} characters")
        if not self.tex and re.search(r"[>&`%<]|\\[_*\\]", formula.text):
            for pattern, template in _ESCAPES[not re.search(r"\n[ \t]*>[ >]", formula.text) :]:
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
        if found["dollars"] and re.search(r"\n[ \t]*\n(#+ |[^\\\n=]{12,}$)", text[start : end.start()], re.MULTILINE):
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


class _Ignores:
    """`derive: ignore` after mathematics on its line covers that line; otherwise it covers what comes next."""

    def __init__(self, page: Excerpt, comments: list[tuple[int, int]]) -> None:
        self.page = page
        self.lines: list[tuple[int, int, bool]] = []
        text = page.text
        for start, end in comments:
            first = text.rfind("\n", 0, start) + 1
            trailing = bool(text[first:start].strip(" \t>"))
            following = re.compile(r"[^\n]*" if trailing else r"\s*[^\n]*").match(text, end)
            assert following
            self.lines.append((first if trailing else start, following.end(), trailing))
        self.waiting = 0

    def within(self, start: int, end: int) -> tuple[range, ...]:
        text, offsets = self.page.text, self.page.offsets
        spans = []
        has_relation = re.search(r"=|\\approx|\\[lg]e|[<>]", text[start:end])
        for k in range(max(0, self.waiting - 1), bisect_left(self.lines, (end,))):
            first, last, trailing = self.lines[k]
            if first > start and "=" in text[first : min(last, end)]:
                spans.append((first, min(last, end)))
            elif start < last or (k >= self.waiting and not trailing):
                spans.append((start, end))
            if has_relation:
                self.waiting = k + 1
        return tuple(range(offsets[first], offsets[last - 1] + 1) for first, last in spans)


def _past(text: str, closing: str, at: int, otherwise: int | None = None) -> int:
    found = re.compile(closing).search(text, at)
    return found.end() if found else otherwise or len(text)


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))
