"""Spells a formula on one line of Unicode, for terminals and messages. Its brackets are decided in `printer`."""

import re

from derive import terms as t
from derive.render.printer import Grip, Piece, Printer, index_list, is_gradient
from derive.terms.names import GREEK

_ABOVE = dict(zip("0123456789+−=()ijkmnpx*×ᵀ", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱʲᵏᵐⁿᵖˣ*ˣᵀ", strict=True))
_BELOW = dict(zip("0123456789+−=()ijklmnpt", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ᵢⱼₖₗₘₙₚₜ", strict=True))
_SIGNS = {r"\mathbb{R}": "ℝ", r"\times": "×", "-": "−", r"\top": "ᵀ", r"\in": "∈", r"\ne": "≠", r"\dots": "…"}
_ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307", "check": "\u030c"}


def plain(item: t.Term | t.Relation | t.Definition) -> str:
    """
    >>> a, b = t.Sym("a"), t.Sym(r"\\beta_0")
    >>> plain(t.sub(a, t.power(t.add(a, b), 2)))
    'a − (a + β₀)²'
    """
    return PLAIN(item)


def plain_name(name: str) -> str:
    """A symbol's name, or a short formula of the texts. Both are stored as LaTeX."""
    if len(name) == 1:
        return name
    name = re.sub(r"\\mathbb\{R\}| ?\\times ?|-", lambda sign: _SIGNS[sign[0].strip()], name)
    name = re.sub(r"\\([A-Za-z]+)", lambda word: GREEK.get(word[1]) or _SIGNS.get(word[0], word[0]), name)
    name = re.sub(r"\\(?:math[a-z]+|text|operatorname|boldsymbol)\{([^{}]*)\}", r"\1", name)
    for _ in range(name.count("\\")):
        name = re.sub(r"\\(hat|tilde|bar|dot|check)\{([^{}]*)\}", lambda word: word[2] + _ACCENTS[word[1]], name)
    return re.sub(r"([_^])(?:\{([^{}]*)\}|(.))", lambda part: _shifted(part[1], part[2] or part[3] or ""), name)


def _shifted(mark: str, script: str) -> str:
    """Raised or lowered, in Unicode's own small letters where it has them all."""
    letters, tight = _ABOVE if mark == "^" else _BELOW, script.replace(" ", "").replace("-", "−")
    if all(letter in letters for letter in tight):
        return "".join(letters[letter] for letter in tight)
    return mark + (script if script.isalnum() else f"({script})")


class PlainPrinter(Printer):
    minus, times, hadamard = "−", "·", " ⊙ "
    signs = {}  # noqa: RUF012

    def bracket(self, piece: Piece) -> Piece:
        return Piece(f"({piece.text})")

    def gap(self, before: t.Term, left: str, right: str) -> str:
        closed = right[0] == "(" and (left[-1] == ")" or isinstance(before, t.Num))
        return "" if closed or (left[-1] == "ᵀ" and right[0] != "Σ") else " "

    def symbol(self, term: t.Sym | t.Const | t.Identity | t.Ones | t.Zero | t.Unit) -> Piece:
        match term:
            case t.Sym(name):
                return Piece(plain_name(name), Grip.FACTOR if "^" in name else Grip.ATOM)
            case t.Const(name):
                return Piece("e" if name == "e" else "π")
            case t.Identity(size, sized):
                return Piece("I" + (_shifted("_", str(size)) if sized else ""))
            case t.Ones(size):
                return Piece("1" + _shifted("_", str(size)))
            case t.Unit(index):
                return Piece("e" + _shifted("_", self.script(index)))
        return Piece("0")

    def number(self, digits: str) -> Piece:
        return Piece(digits, Grip.PRODUCT if "e" in digits.lower() else Grip.ATOM)

    def script(self, term: t.Term) -> str:
        return self.piece(term).text

    def entry(self, term: t.Entry, indices: list[str]) -> Piece:
        base = self.piece(term.base) if isinstance(term.base, t.Sym | t.Matrix) else self.bracket(self.piece(term.base))
        above = _shifted("^", f"({indices.pop(0)})") if term.style == "sup" else ""
        below = _shifted("_", index_list(indices)) if indices else ""
        return Piece(base.text + below + above, Grip.FACTOR if above else Grip.ATOM)

    def fraction(self, top: t.Term, bottom: t.Term) -> Piece:
        # A slash does not end the reach of a ∂, a log or a Σ, but Σ(x/n) is (Σx)/n.
        last = top.factors[-1] if isinstance(top, t.Mul) else top
        harmless = (
            isinstance(last, t.Sum) and last.index not in bottom.free and not isinstance(last.body, t.Div | t.Call)
        )
        reaches = isinstance(last, t.Div) or (self.piece(last).grip == Grip.REACHING and not harmless)
        above, below = self.held(top, Grip.ATOM if reaches else Grip.PRODUCT), self.held(bottom, Grip.REACHING)
        slash = " / " if " " in above.text + below.text else "/"
        return Piece(above.text + slash + below.text, Grip.PRODUCT)

    def raised(self, base: Piece, exponent: str) -> Piece:
        return Piece(base.text + _shifted("^", exponent), Grip.FACTOR)

    def transposed(self, base: Piece) -> Piece:
        return Piece(base.text + "ᵀ", Grip.FACTOR)

    def norm(self, inner: Piece, style: str) -> Piece:
        return Piece(f"‖{inner.text}‖" + (_shifted("_", style) if style else ""))

    def root(self, arg: t.Term) -> Piece:
        return Piece("√" + self.held(arg, Grip.ATOM).text, Grip.FACTOR)

    def absolute(self, inner: Piece) -> Piece:
        return Piece(f"|{inner.text}|")

    def operator(self, name: str) -> str:
        return name

    def function(self, term: t.Apply) -> str:
        if is_gradient(term):
            return ("∇" if term.primes == 1 else "∇²") + plain_name(term.name)
        return plain_name(term.name) + ("″" if term.primes == 2 else "′" * term.primes)

    def sigma(self, term: t.Sum) -> Piece:
        index = plain_name(term.index.name)
        text = "Σ" + _shifted("_", index if term.skip is None else f"{index}≠{self.script(term.skip)}")
        if term.lower == t.UNITY and (
            term.upper == t.Sym("n") or (isinstance(term.upper, t.Sym) and term.style != "full")
        ):
            return Piece("Σ" if term.style == "bare" and term.skip is None else text)
        limits = _shifted("_", f"{index}={self.script(term.lower)}") + _shifted("^", self.script(term.upper))
        return Piece(f"Σ{limits}" + ("" if term.skip is None else f"[{index}≠{self.script(term.skip)}]"))

    def mean(self, body: t.Term) -> Piece:
        text = self.piece(body).text
        if isinstance(body, t.Entry) and body.style == "bare" and not text[1:2].isalpha():
            return Piece(text[0] + _ACCENTS["bar"] + text[1:])
        return Piece(f"mean({text})")

    def differential(self, style: str, order: int, of: Piece | None, by: list[t.Term]) -> Piece:
        power = "²" if order == 2 else ""
        if style == "nabla":
            return Piece(f"∇{power}{_shifted('_', self.script(by[0]))}")
        sign = "∂" if style == "partial" else "d"
        below = "".join(sign + self.script(variable) for variable in by)
        return Piece(f"{sign}{power}{of.text if of else ''}/{below}", Grip.PRODUCT)

    def matrix(self, term: t.Matrix) -> Piece:
        return Piece("[" + "; ".join(", ".join(self.piece(cell).text for cell in row) for row in term.rows) + "]")


PLAIN = PlainPrinter()
