"""Breaks a long formula into lines where a careful author would.

A break comes before a relation, a plus or a minus, as far outside the brackets as it can, and otherwise between two
bracketed factors. It works on LaTeX, so it serves formulas from latexify too.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from derive.render.measure import DISPLAY, RELATIONS, TEXT, TOKEN, measure
from derive.render.wording import Maths, Number, Words

INDENT = 2.0
"""Of the lines after the first, in ems."""
_OPENERS = ("(", "[", r"\lVert", r"\lvert")
_CLOSERS = (")", "]", r"\rVert", r"\rvert")
_DERIVATIVE = re.compile(r"\{(?:\\partial|d\b(?:[^{}]|\{[^{}]*\})*\}\{d )")
_EXPONENT = re.compile(r"\^\{(?!\(\w\)\})")
"""Not the index of e^{(i)}."""
_STARTS_FACTOR = re.compile(r"\(|e$|\\(?:[Bb]igg?l|left|sum|d?frac|sqrt|exp|sin|cos|log|begin\{.*)$")
_ENDS_FACTOR = re.compile(r"(?:\)|\\end\{\w+\})(?:\^(?:\{[^{}]*\}|\\top|\w)|')? ?$|\\frac\{1\}\{[^{}]*\} ?$")


class Broken(NamedTuple):
    """`cost` is 0 for a formula left whole, and about 1 for each good break."""

    lines: tuple[str, ...]
    cost: float


class _Break(NamedTuple):
    place: int
    cost: float
    prefix: str


@lru_cache(maxsize=1 << 12)
def broken(source: str, width: float) -> Broken | None:
    """The formula in lines no wider than `width`, or None if that cannot be done.

    >>> broken("= (a + b + c) - (d + e + f)", 9).lines
    ('= (a + b + c)', '{} - (d + e + f)')
    """
    if measure(source).width <= width:
        return Broken((source,), 0.0)
    if found := _cheapest(source, width):
        return found
    loose = _loosened(source, width - INDENT - 2.5)
    found = _cheapest(loose, width)
    stacked = loose.count("\\\\") - source.count("\\\\")
    return found and found._replace(cost=found.cost + 6 + stacked)


def breakable(words: Words, width: float) -> Words:
    """These words, with each formula that is wider than `width` in pieces that a paragraph can break between."""
    runs: list[str | Maths | Number] = []
    for run in words:
        if isinstance(run, Maths) and measure(run.latex, TEXT).width > width and (found := broken(run.latex, width)):
            runs += [piece for line in found.lines for piece in (" ", run._replace(latex=line))][1:]
        else:
            runs.append(run)
    return tuple(runs)


def equations(source: str) -> list[tuple[str, str, str]]:
    r"""The left side, sign and right side of each row of a ready-made display.

    >>> equations(r"\begin{aligned} a &= 1 \\ f(x) &= a x \end{aligned}")
    [('a', '=', '1'), ('f(x)', '=', 'a x')]
    """
    source = re.sub(r"^\\begin\{aligned\}(.*)\\end\{aligned\}$", r"\1", " ".join(source.split()))
    ends = [token.span() for token in _outer_tokens(source) if token[0].startswith("\\\\")]
    found = []
    for (_, start), (end, _) in pairwise([(0, 0), *ends, (len(source), 0)]):
        row = source[start:end]
        sign = next((token for token in _outer_tokens(row) if token[0] == "="), None)
        left, right = (row[: sign.start()], row[sign.end() :]) if sign else ("", row)
        found.append((left.strip(" &"), "=" if sign else "", right.strip()))
    return found


def _cheapest(source: str, width: float, style: int = DISPLAY) -> Broken | None:
    breaks = [_Break(0, 0.0, ""), *_breaks(source), _Break(len(source), 0.0, "")]
    stretches = [source[start.place : end.place] for start, end in pairwise(breaks)]
    reached = [0.0, *accumulate(measure("{}" + stretch, style).width + 0.1 for stretch in stretches)]
    best: list[Broken | None] = [Broken((), -1.0)]
    for last, end in enumerate(breaks[1:], 1):
        choices = []
        for first in reversed(range(last)):
            start, before = breaks[first], best[first]
            spare = width - (INDENT if first else 0) - (reached[last] - reached[first]) - 0.75 * (len(start.prefix) > 3)
            if spare < 0:
                break
            if before:
                line = start.prefix + source[start.place : end.place].strip()
                # Of two ways with as many lines, the more even one wins.
                choices.append(Broken((*before.lines, line), before.cost + 1 + start.cost + 0.4 * (spare / width) ** 2))
        best.append(min(choices, key=lambda choice: choice.cost, default=None))
    return best[-1]


def _outer_tokens(source: str) -> Iterator[re.Match[str]]:
    r"""Those outside every group, environment and \left…\right, and the token that opens each of these."""
    depth = 0
    for token in TOKEN.finditer(source):
        if not depth:
            yield token
        text = token[0]
        depth += (text in ("{", r"\left") or text.startswith(r"\begin")) - (
            text in ("}", r"\right") or text.startswith(r"\end")
        )


def _breaks(source: str) -> Iterator[_Break]:
    brackets, before = 0, ""
    for token in _outer_tokens(source):
        text, place = token[0], token.start()
        if text.isspace():
            continue
        follows_operand = before not in ("", "^", "_", *_OPENERS, *RELATIONS) and source[:place] != "{} "
        if follows_operand and text in RELATIONS:
            yield _Break(place, 0.0, "")
        elif follows_operand and text in ("+", "-"):
            yield _Break(place, 0.2 + 1.5 * brackets, "{} ")
        elif follows_operand and text in (r"\cdot", r"\times"):
            yield _Break(place, 1.2 + 1.5 * brackets, "{} ")
        elif _STARTS_FACTOR.match(text) and _ENDS_FACTOR.search(source, max(0, place - 60), place):
            yield _Break(place, 1.2 + 1.5 * brackets, r"{} \cdot ")
        # The closer of a \left…\right pair is seen here and its opener is not.
        closes = text in _CLOSERS and not source.endswith(r"\right", 0, place)
        brackets, before = brackets + (text in _OPENERS) - closes, text


def _loosened(source: str, width: float) -> str:
    """The same formula, with what is too wide and cannot break spelled so that it can."""
    source = re.sub(r"\\math(?:open|close)\{\}", "", source)
    source = re.sub(r"\\(left|right)(?![a-zA-Z])", lambda side: rf"\Big{side[1][0]}", source)
    for token in _outer_tokens(source):
        start = token.start()
        if token[0] in (r"\frac", r"\dfrac") and not _DERIVATIVE.match(source, token.end()):
            middle = _group_end(source, token.end())
            end = _group_end(source, middle)
            top, bottom = source[token.end() + 1 : middle - 1], source[middle + 1 : end - 1]
            divisor = rf"\frac{{1}}{{{bottom}}}" if measure(bottom, TEXT).width < width / 2 else ""
            spelled = (divisor or rf"\Bigl( {bottom} \Bigr)^{{-1}}") + (rf" \Bigl( {top} \Bigr)" if top != "1" else "")
        elif token[0] == r"\sqrt" or (token[0] == "e" and _EXPONENT.match(source, token.end())):
            opening = source.index("{", start)
            end = _group_end(source, opening)
            inside = rf"\Bigl( {source[opening + 1 : end - 1]} \Bigr)"
            spelled = rf"\exp{inside}" if token[0] == "e" else f"{inside}^{{1/2}}"
        elif token[0].endswith("matrix}"):
            closing = token[0].replace("begin", "end")
            end = source.index(closing, start) + len(closing)
            spelled = f"{token[0]} {_stacked_cells(source[token.end() : end - len(closing)], width)} {closing}"
        elif token[0] == "{" and not re.search(r"(?:[_^}]|\\[A-Za-z]+)$", source[:start]):
            end = _group_end(source, start)
            spelled = source[start + 1 : end - 1]
        else:
            continue
        if measure(source[start:end]).width > width:
            inner = spelled if token[0].endswith("matrix}") else _loosened(spelled, width)
            return source[:start] + inner + _loosened(source[end:], width)
    return source


def _stacked_cells(cells: str, width: float) -> str:
    if r"\begin" in cells:
        return cells
    rows = [row.split("&") for row in re.split(r"\\\\(?:\[[\d.]+ex\])?", cells)]

    def stacked(cell: str) -> str:
        room = (width - 1) / len(rows[0]) - 2
        lines = _cheapest(cell, room, TEXT) or _cheapest(_loosened(cell, room - INDENT - 2.5), room, TEXT)
        if not lines or lines.lines == (cell,):
            return cell
        return r"\begin{array}{l} " + r" \\ \qquad ".join(lines.lines) + r" \end{array}"

    return r" \\[2.0ex] ".join(" & ".join(stacked(cell.strip()) for cell in row) for row in rows)


def _group_end(source: str, start: int) -> int:
    """The place after the brace that closes the one at `start`."""
    depth = 0
    for token in TOKEN.finditer(source, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if not depth:
            return token.end()
    return len(source)
