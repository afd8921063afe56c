"""Estimates the room that TeX will give a formula or some words, in ems, without running TeX.

It follows TeX's rules for scripts, fractions and spacing with rounded widths of Computer Modern, and errs on the large
side. A test holds it against TeX itself.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from derive.render.wording import Maths, Words, as_plain

TOKEN = re.compile(r"\\(?:begin|end)\{[a-zA-Z*]+\}|\\\\(?:\[[\d.]+ex\])?|\\[A-Za-z]+|\\.|\s+|.")
DISPLAY, TEXT, SCRIPT, TINY = range(4)
_SCALES = (1.0, 1.0, 0.8, 0.7)
_WIDTHS = {
    **{sign: width for signs, width in {
        "il": 0.35, "t": 0.37, "bc": 0.44, "ejorsq": 0.49, "adgpvyz": 0.53, "fhknux": 0.59, "w": 0.75, "m": 0.88,
        "I": 0.52, "JLS": 0.68, "AEFGPQRTUVYZBCO": 0.79, "DHKNX": 0.91, "MW": 1.08,
        "0123456789/*": 0.5, "()": 0.39, "[].,;:|!'": 0.28, "+-=<>": 0.78,
    }.items() for sign in signs},
    **dict.fromkeys((r"\cdot", r"\lvert", r"\rvert"), 0.28),
    **dict.fromkeys((r"\lVert", r"\rVert", r"\|", r"\{", r"\}"), 0.5),
    **dict.fromkeys((r"\top", r"\nabla", r"\times", r"\odot", r"\Delta", r"\Sigma", r"\Omega", r"\Phi"), 0.8),
    r"\,": 0.17, r"\;": 0.28, "\\ ": 0.34, r"\!": -0.17, r"\quad": 1.0, r"\qquad": 2.0, r"\theta": 0.5,
}  # fmt: skip
RELATIONS = {"=", "<", ">", ":", r"\ne", r"\ge", r"\le", r"\succ", r"\succeq", r"\approx", r"\in", r"\to"}
_BINARY = {"+", "-", r"\cdot", r"\times", r"\odot"}
_OPERATORS = {"exp", "log", "ln", "sin", "cos", "tan", "sinh", "cosh", "tanh", "arctan", "det", "min", "max"}
_FENCES = {"big": (0.46, 1.2), "Big": (0.6, 1.8), "bigg": (0.74, 2.4), "Bigg": (0.8, 3.0)}
_ACCENTS = {r"\hat", r"\bar", r"\tilde", r"\dot", r"\check", r"\vec", r"\overline", r"\widehat"}
_FONTS = {r"\mathbf": 1.15, r"\boldsymbol": 1.2, r"\mathrm": 1, r"\mathsf": 0.9, r"\mathcal": 1, r"\mathbb": 1}
_SILENT = {r"\displaystyle", r"\textstyle", r"\mathopen", r"\mathclose", r"\limits"}
_AXIS = 0.25


class Box(NamedTuple):
    width: float
    height: float = 0.75
    depth: float = 0.25


@lru_cache(maxsize=1 << 14)
def measure(source: str, style: int = DISPLAY) -> Box:
    r"""
    >>> round(measure("a + b").width, 1)
    2.2
    """
    return _Reader(TOKEN.findall(source)[::-1]).formula(style)


def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    for letters, width in (("ijlf.,:;'!| ", 0.32), ("rst()-I", 0.4), ("acez", 0.47), ("mwMW%@−_+=<>&#", 0.87)):
        if letter in letters:
            return width
    return 0.76 if letter.isupper() or not letter.isascii() else 0.5 if letter.isdigit() else 0.55


def _word_widths(words: Words) -> Iterator[float]:
    """Of each stretch between two spaces."""
    width = 0.0
    for run in words:
        if isinstance(run, Maths):
            width += measure(run.latex, TEXT).width
            continue
        first, *others = as_plain((run,)).split(" ")
        width += text_width(first)
        for word in others:
            yield width
            width = text_width(word)
    yield width


def words_width(words: Words) -> float:
    return sum(width + 0.34 for width in _word_widths(words)) - 0.34


def longest_word(words: Words) -> float:
    return max(_word_widths(words))


def words_height(words: Words, width: float, leading: float) -> float:
    """When set as a paragraph of that width. A tall formula pushes its line apart from the next."""
    lines, used = 1, 0.0
    for word in _word_widths(words):
        if used and used + word > width:
            lines, used = lines + 1, 0.0
        lines, used = lines + int(word // width), used + word % width + 0.34
    boxes = [measure(run.latex, TEXT) for run in words if isinstance(run, Maths)]
    pushes = sorted((max(0.0, box.height + box.depth + 0.1 - leading) for box in boxes), reverse=True)
    return lines * leading + sum(pushes[:lines])


class _Reader:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens
        """In reverse, so that the next one is last."""

    def peek(self) -> str:
        while self.tokens and self.tokens[-1].isspace():
            self.tokens.pop()
        return self.tokens[-1] if self.tokens else ""

    def take(self) -> str:
        return self.tokens.pop() if self.peek() else ""

    def formula(self, style: int) -> Box:
        width, height, depth, before = 0.0, 0.0, 0.0, "open"
        while (token := self.peek()) not in ("", "}", "&", r"\right") and not token.startswith((r"\end", "\\\\")):
            kind = _kind(token, before)
            box = self.scripted(style)
            width += box.width + (_space(before, kind) if style < SCRIPT else 0.14 * ("operator" in (before, kind)))
            height, depth, before = max(height, box.height), max(depth, box.depth), kind
        return Box(width, height, depth)

    def scripted(self, style: int) -> Box:
        limits = style == DISPLAY and self.peek() in (r"\sum", r"\prod")
        base, scripts = self.atom(style), {}
        while self.peek() in ("^", "_"):
            mark = self.take()
            scripts[mark] = self.atom(max(SCRIPT, min(style + 1, TINY)))
        if not scripts:
            return base
        widest, (height, depth) = max(box.width for box in scripts.values()), base[1:]
        if above := scripts.get("^"):
            height = height + 0.1 + above.height if limits else max(height - 0.3, 0.4) + above.height - 0.1
        if below := scripts.get("_"):
            depth = depth + 0.2 + below.height if limits else max(depth, 0.1 + below.depth)
        return Box(max(base.width, widest) if limits else base.width + widest + 0.05, height, depth)

    def atom(self, style: int) -> Box:
        token, scale = self.take(), _SCALES[style]
        if token == "{":
            box = self.formula(style)
            self.take()
            return box
        if token in (r"\frac", r"\tfrac", r"\dfrac"):
            style = {r"\dfrac": DISPLAY, r"\tfrac": TEXT}.get(token, style)
            top, bottom = self.atom(min(style + 1, TINY)), self.atom(min(style + 1, TINY))
            up, down = (0.68, 0.69) if style == DISPLAY else (0.39, 0.35)
            height, depth = max(up, top.depth + 0.39) + top.height, max(down, bottom.height - 0.11) + bottom.depth
            return Box(max(top.width, bottom.width) + 0.24, height - 0.1 * bool(style), depth - 0.15 * bool(style))
        if token in (r"\sum", r"\prod"):
            return Box(1.45, 1.05, 0.55) if style == DISPLAY else Box(1.06 * scale, 0.8 * scale, 0.3 * scale)
        if token in _ACCENTS or token in _FONTS or token == r"\sqrt":
            box = self.atom(style)
            return Box(box.width * _FONTS.get(token, 1) + (token == r"\sqrt"), box.height + 0.1, box.depth)
        if token in (r"\text", r"\operatorname", r"\textrm"):
            return Box(text_width(self.verbatim()) * scale)
        if token == r"\left":
            self.take()
            box = self.formula(style)
            self.take(), self.take()
            return _fenced(box)
        if token.startswith(r"\begin"):
            return self.table(token[7:-1], style)
        if fence := _FENCES.get(token[1:].rstrip("lr")):
            self.take()
            return Box(fence[0], fence[1] / 2 + _AXIS, fence[1] / 2 - _AXIS)
        width = text_width(token[1:]) if token[1:] in _OPERATORS else 0.78 if token in RELATIONS - {":"} else None
        return Box(0 if token in _SILENT else (width or _WIDTHS.get(token, 0.62)) * scale, 0.75 * scale, 0.2 * scale)

    def verbatim(self) -> str:
        self.take()
        letters = []
        while self.tokens and (token := self.tokens.pop()) != "}":
            letters.append(token[-1])
        return "".join(letters)

    def table(self, name: str, style: int) -> Box:
        if name == "array":
            self.verbatim()
        rows: list[list[Box]] = [[]]
        total = 0.0
        while True:
            rows[-1].append(self.formula(DISPLAY if name in ("aligned", "gathered") else max(style, TEXT)))
            ending = self.take()
            if ending.startswith("\\\\"):
                rows.append([])
                extra = 0.44 * float(ending[3:-3] or 0) + 0.38 - max(0.38, *[cell.depth for cell in rows[-2]])
                total += max(extra, 0.3 * (name in ("aligned", "gathered")))
            elif ending != "&":
                break
        columns = range(max(map(len, rows)))
        width = sum(max(row[column].width for row in rows if column < len(row)) + 1 for column in columns)
        width -= name != "array"
        total += sum(max(0.88, *[cell.height for cell in row]) + max(0.38, *[c.depth for c in row]) for row in rows)
        box = Box(width, total / 2 + _AXIS, total / 2 - _AXIS)
        return box if name in ("aligned", "gathered", "array") else _fenced(box)


def _fenced(box: Box) -> Box:
    size = box.height + box.depth
    return box._replace(width=box.width + (1.0 if size < 1.3 else 1.45 if size < 2.9 else 1.75))


def _kind(token: str, before: str) -> str:
    if token in RELATIONS:
        return "relation"
    if token in _BINARY:
        return "ordinary" if before in ("open", "relation", "binary", "operator") else "binary"
    if token in (r"\sum", r"\prod", r"\operatorname") or token[1:] in _OPERATORS:
        return "operator"
    if token in ("(", "[", r"\lVert", r"\lvert") or (token[1:-1] in _FENCES and token[-1] == "l"):
        return "open"
    return "comma" if token == "," else "ordinary"


def _space(before: str, after: str) -> float:
    if "relation" in (before, after):
        return 0.0 if before == after else 0.28
    if "binary" in (before, after):
        return 0.222
    return 0.167 if before == "comma" or (before, after).count("operator") > (before, after).count("open") else 0.0
