r"""Spells a formula in the LaTeX that amsmath, KaTeX and MathJax share, and sizes its brackets.

Brackets have fixed sizes, such as \Bigl( round a sum, so that a line can break inside them. Which brackets there are is
decided in `printer`.
"""

from __future__ import annotations

import re
from functools import cache
from typing import Literal

from derive import terms as t
from derive.render.names import latex_name
from derive.render.printer import Grip, Piece, Printer, as_number, index_list, is_gradient

Place = Literal["display", "nested", "inline"]
"""Nested in a display's fraction or matrix, sums are small but fractions keep their size, or they could not be read."""
_SIZES = ("", "big", "Big", "bigg")
_NESTED, _SUM, _FRACTION, _TALL = 1, 2, 3, 4
_TRANSPOSES = {"top": r"^\top", "T": "^T", "sans": r"^{\mathsf{T}}", "prime": "'"}
_ROW_GAPS = {r"\dfrac": "[2.8ex]", r"\frac": "[1.2ex]", r"\sum": "[0.6ex]"}
_BUILT_IN = {"exp", "log", "ln", "sin", "cos", "tan", "sinh", "cosh", "tanh", "arctan", "det"}
_SUBSCRIPTED = re.compile(r"^(.*?[^\\])_(?:\{(.*)\}|(\\[A-Za-z]+|.))$")


def latex(
    item: t.Term | t.Relation | t.Definition, *, transpose: str = "top", bold: bool = False, inline: bool = False
) -> str:
    r"""`inline` is for a formula within a sentence, where sums and fractions are small and so are their brackets.

    >>> a, b = t.Sym("a"), t.Sym("b")
    >>> print(latex(t.sub(a, t.power(t.add(a, b), 2))))
    a - (a + b)^2
    """
    return latex_printer(transpose, bold, "inline" if inline else "display")(item)


@cache
def latex_printer(transpose: str, bold: bool, place: Place = "display") -> LatexPrinter:
    return LatexPrinter(transpose, bold, place)


class LatexPrinter(Printer):
    minus, times, hadamard = "-", r" \cdot ", r" \odot "
    signs = {"≠": r"\ne", "≥": r"\ge", "≤": r"\le", "≻": r"\succ", "⪰": r"\succeq"}  # noqa: RUF012

    def __init__(self, transpose: str, bold: bool, place: Place) -> None:
        self.transpose, self.bold, self.place = _TRANSPOSES[transpose], bold, place
        self.small = self if place == "inline" else latex_printer(transpose, bold, "inline")
        self.nested = self if place != "display" else latex_printer(transpose, bold, "nested")

    def bracket(self, piece: Piece) -> Piece:
        return self._fenced("(", piece, ")")

    def _fenced(self, left: str, piece: Piece, right: str) -> Piece:
        if piece.height >= _TALL:
            return Piece(rf"\left{left} {piece.text} \right{right}", Grip.ATOM, _TALL)
        if size := _SIZES[piece.height]:
            # Brackets round brackets grow by one size, but no further than their contents call for.
            outer = _FRACTION if piece.height == _SUM else piece.height
            return Piece(rf"\{size}l{left} {piece.text} \{size}r{right}", Grip.ATOM, outer)
        space = " " if left[-1].isalpha() else ""
        return Piece(f"{left}{space}{piece.text}{space}{right}", Grip.ATOM, _NESTED)

    def gap(self, before: t.Term, left: str, right: str) -> str:
        return "" if left[-1] == ")" and right[0] == "(" else " "

    def symbol(self, term: t.Sym | t.Const | t.Identity | t.Ones | t.Zero | t.Unit) -> Piece:
        match term:
            case t.Sym(name, shape, font):
                font = font or ("mathbf" if self.bold and shape != t.SCALAR else "")
                return Piece(latex_name(name, font), Grip.FACTOR if "^" in name or "'" in name else Grip.ATOM)
            case t.Const(name):
                return Piece("e" if name == "e" else r"\pi")
            case t.Identity(size, sized):
                return Piece((r"\mathbf{I}" if self.bold else "I") + (f"_{_group(str(size))}" if sized else ""))
            case t.Ones(size):
                return Piece(rf"\mathbf{{1}}_{_group(str(size))}")
            case t.Unit(index):
                return Piece(rf"\mathbf{{e}}_{_group(self.script(index))}")
        return Piece(r"\mathbf{0}" if self.bold else "0")

    def number(self, digits: str) -> Piece:
        mantissa, _, exponent = digits.lower().partition("e")
        return Piece(rf"{mantissa} \times 10^{{{int(exponent)}}}", Grip.PRODUCT) if exponent else Piece(digits)

    def script(self, term: t.Term) -> str:
        """A simple fraction has a slash, as its parts would be too small to read."""
        match term:
            case t.Neg(t.Div() | t.Num() as positive):
                return f"-{self.script(positive)}"
            case t.Num(value, ""):
                return str(value)
            case t.Div(top, bottom):
                above, below = self.small.piece(top), self.small.piece(bottom)
                if above.grip >= Grip.FACTOR and below.grip == Grip.ATOM and r"\frac" not in above.text:
                    return f"{above.text}/{below.text}"
        return self.small.piece(term).text

    def entry(self, term: t.Entry, indices: list[str]) -> Piece:
        base = self.piece(as_number(term.base) if term.shape == t.SCALAR else term.base)
        if base.grip < Grip.ATOM or not isinstance(term.base, t.Sym | t.Matrix):
            base = self.bracket(base)
        text, above = base.text, indices.pop(0) if term.style == "sup" else ""
        if indices and isinstance(term.base, t.Sym) and (named := _SUBSCRIPTED.match(text)):
            text = f"{named[1]}_{{{index_list([named[2] or named[3], *indices])}}}"
        elif indices:
            text += f"_{_group(index_list(indices))}"
        return Piece(f"{text}^{{({above})}}", Grip.FACTOR, base.height) if above else base._replace(text=text)

    def fraction(self, top: t.Term, bottom: t.Term) -> Piece:
        return self._built_up(self.nested.piece(top), self.nested.piece(bottom))

    def _built_up(self, above: Piece, below: Piece) -> Piece:
        # A fraction of two numbers can be read at any size.
        small = self.place == "inline" or (self.place == "nested" and (above.text + below.text).isdigit())
        command = r"\dfrac" if self.place == "nested" and not small else r"\frac"
        height = _NESTED if small else _FRACTION + (max(above.height, below.height) >= _FRACTION)
        return Piece(f"{command}{{{above.text}}}{{{below.text}}}", Grip.FACTOR, height)

    def raised(self, base: Piece, exponent: str) -> Piece:
        return Piece(f"{base.text}^{_group(exponent)}", Grip.FACTOR, base.height)

    def transposed(self, base: Piece) -> Piece:
        return Piece(base.text + self.transpose, Grip.FACTOR, base.height)

    def norm(self, inner: Piece, style: str) -> Piece:
        fenced = self._fenced(r"\lVert", inner._replace(height=0) if inner.height == _NESTED else inner, r"\rVert")
        return Piece(fenced.text + (f"_{style}" if style else ""), Grip.ATOM, inner.height)

    def root(self, arg: t.Term) -> Piece:
        inner = self.piece(arg)
        return Piece(rf"\sqrt{{{inner.text}}}", Grip.FACTOR, _TALL if inner.height > _NESTED else inner.height)

    def absolute(self, inner: Piece) -> Piece:
        return self._fenced(r"\lvert", inner, r"\rvert")._replace(height=inner.height)

    def operator(self, name: str) -> str:
        return f"\\{name}" if name in _BUILT_IN else rf"\operatorname{{{name}}}"

    def function(self, term: t.Apply) -> str:
        if is_gradient(term):
            return (r"\nabla " if term.primes == 1 else r"\nabla^2 ") + latex_name(term.name)
        return latex_name(term.name) + "'" * term.primes

    def sigma(self, term: t.Sum) -> Piece:
        index, height = latex_name(term.index.name), _SUM if self.place == "display" else _NESTED
        whole = term.lower == t.UNITY and isinstance(term.upper, t.Sym)
        start, end = f"{index}={self.script(term.lower)}", self.script(term.upper)
        if term.skip is not None:
            other = rf"{index} \ne {self.script(term.skip)}"
            return Piece(rf"\sum_{{{other}}}" if whole else rf"\sum_{{{start}, {other}}}^{{{end}}}", height=height)
        if whole and term.style != "full":
            return Piece(r"\sum" if term.style == "bare" else rf"\sum_{_group(index)}", height=height)
        return Piece(rf"\sum_{{{start}}}^{{{end}}}", height=height)

    def mean(self, body: t.Term) -> Piece:
        if isinstance(body, t.Entry) and isinstance(body.base, t.Sym) and body.style == "bare":
            name = latex_name(body.base.name)
            named = _SUBSCRIPTED.match(name)
            letter = named[1] if named else name
            if re.fullmatch(r"[A-Za-z]|\\[A-Za-z]+", letter):
                return Piece(rf"\bar{{{letter}}}{name[len(letter) :]}")
        inner = self.piece(body)
        return Piece(rf"\overline{{{inner.text}}}", Grip.ATOM, inner.height)

    def differential(self, style: str, order: int, of: Piece | None, by: list[t.Term]) -> Piece:
        power = "^2" if order == 2 else ""
        if style == "nabla":
            return Piece(rf"\nabla_{_group(self.script(by[0]))}{power}")
        sign = r"\partial" if style == "partial" else "d"
        above = f"{sign}{power} {of.text}" if of else sign + power
        below = r" \, ".join(f"{sign} {self.small.piece(variable).text}" for variable in by)
        return self._built_up(Piece(above), Piece(below))

    def matrix(self, term: t.Matrix) -> Piece:
        rows = [" & ".join(self.nested.piece(cell).text for cell in row) for row in term.rows]
        # Sums and fractions in neighbouring rows would touch.
        cells = "".join(rows)
        gap = next((gap for sign, gap in _ROW_GAPS.items() if sign in cells), "")
        between = rf" \\{gap} "
        style = term.style if term.style in ("bmatrix", "pmatrix") else "bmatrix"
        return Piece(rf"\begin{{{style}}} {between.join(rows)} \end{{{style}}}", Grip.ATOM, _TALL)


def _group(script: str) -> str:
    return script if len(script) == 1 else f"{{{script}}}"
