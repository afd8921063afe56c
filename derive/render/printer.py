"""Decides where a formula needs brackets, once for every notation. How each sign is spelled is left to subclasses.

Terms keep their order. A sum nested in a sum, or a product in a product, was bracketed by its author and stays so.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from derive import terms as t


class Grip(IntEnum):
    """How firmly a printed formula holds together, loosest first."""

    SUM = 0
    SIGNED = 1
    PRODUCT = 2
    REACHING = 3
    """Σ x, ∂/∂w f and log x, which take in any factor that follows."""
    FACTOR = 4
    """x², a built-up fraction or log(x): safe among factors, but not under an exponent."""
    ATOM = 5


class Piece(NamedTuple):
    """A printed formula. `height` says how large the brackets round it must be, from 0 for the ordinary ones."""

    text: str
    grip: Grip = Grip.ATOM
    height: int = 0


class Printer(ABC):
    minus: str
    times: str
    hadamard: str
    signs: dict[str, str]

    def __call__(self, item: t.Term | t.Relation | t.Definition) -> str:
        return " ".join(self.sides(item))

    def sides(self, item: t.Term | t.Relation | t.Definition) -> tuple[str, ...]:
        """The left side, sign and right side of a statement, or a term by itself."""
        if isinstance(item, t.Relation):
            return self.piece(item.left).text, self.signs.get(item.sign, item.sign), self.piece(item.right).text
        if isinstance(item, t.Definition):
            return self.piece(item.head).text, ":=", self.piece(item.body).text
        return (self.piece(item).text,)

    def piece(self, term: t.Term) -> Piece:
        match term:
            case t.Sym() | t.Const() | t.Identity() | t.Ones() | t.Zero() | t.Unit():
                return self.symbol(term)
            case t.Num(value, text):
                if value < 0:
                    return self.piece(t.Neg(t.Num(-value, text.lstrip("-"))))
                if text or value.denominator == 1:
                    return self.number(text or str(value))
                return self.fraction(t.num(value.numerator), t.num(value.denominator))
            case t.Where(value):
                return self.piece(value)
            case t.Entry(t.Identity(size), (_, _) as indices):
                return self.piece(t.Entry(t.Sym(r"\delta", t.Shape(size, size)), indices))
            case t.Entry(base, indices, style):
                if style == "bare":
                    return self.piece(as_number(base) if term.shape == t.SCALAR else base)
                return self.entry(term, [self.script(index) for index in indices])
            case t.Add(terms):
                return self._terms(terms)
            case t.Neg(arg):
                inner = self.held(arg, Grip.PRODUCT)
                return Piece(self.minus + inner.text, Grip.SIGNED, inner.height)
            case t.Mul(factors):
                return self._product(factors)
            case t.Div(top, bottom):
                return self.fraction(top, bottom)
            case t.Pow(base, exponent):
                return self.raised(self.held(base, Grip.ATOM), self.script(exponent))
            case t.Transpose(arg):
                return self.transposed(self.held(arg, Grip.ATOM))
            case t.Hadamard(left, right):
                return joined([self.held(left, Grip.FACTOR), self.held(right, Grip.FACTOR)], self.hadamard, Grip.SIGNED)
            case t.Norm(arg, style):
                return self.norm(self.piece(arg), style)
            case t.Call():
                return self._call(term, followed=False)
            case t.Apply(_, args):
                inner = self.bracket(joined([self.piece(arg) for arg in args], ", ", Grip.SUM))
                # An exponent after ∇²f(w) would seem to belong to f(w).
                return Piece(
                    self.function(term) + inner.text, Grip.FACTOR if is_gradient(term) else Grip.ATOM, inner.height
                )
            case t.Sum(body):
                return joined([self.sigma(term), self.held(body, Grip.PRODUCT)], " ", Grip.REACHING)
            case t.Mean():
                return self.mean(_under_bar(term))
            case t.Derivative():
                return self._derivative(term)
            case t.Matrix():
                return self.matrix(term)
        raise TypeError(f"no way to print a {type(term).__name__}")

    def held(self, term: t.Term, least: Grip) -> Piece:
        """The term, in brackets if it holds together less firmly than `least`."""
        piece = self.piece(term)
        return piece if piece.grip >= least else self.bracket(piece)

    def _terms(self, terms: Sequence[t.Term]) -> Piece:
        pieces = [self.held(terms[0], Grip.SIGNED)]
        for term in terms[1:]:
            sign, body = (self.minus, term.arg) if isinstance(term, t.Neg) else ("+", term)
            pieces += [Piece(sign), self.held(body, Grip.PRODUCT)]
        return joined(pieces, " ", Grip.SUM)

    def _product(self, factors: Sequence[t.Term]) -> Piece:
        pieces = [self._followed(factor) for factor in factors[:-1]]
        # Beside a bracketed sum, the last one is bracketed too: (Σx)(Σy).
        paired = len(factors) > 1 and isinstance(factors[-2], t.Sum) and isinstance(factors[-1], t.Sum)
        last = self.held(factors[-1], Grip.FACTOR if paired else Grip.REACHING)
        pieces.append(last)
        text = pieces[0].text
        for before, factor, piece in zip(factors, factors[1:], pieces[1:], strict=False):
            # 2·3 is not 23, and 2·½ is not two and a half.
            numeric = piece.text[0].isdigit() or (isinstance(factor, t.Num | t.Div) and _is_literal(factor))
            text += (self.times if numeric else self.gap(before, text, piece.text)) + piece.text
        return Piece(text, Grip.PRODUCT, max(piece.height for piece in pieces))

    def _followed(self, factor: t.Term) -> Piece:
        return self._call(factor, followed=True) if isinstance(factor, t.Call) else self.held(factor, Grip.FACTOR)

    def _call(self, call: t.Call, followed: bool) -> Piece:
        inner = self.piece(call.arg)
        if call.name in ("sqrt", "abs"):
            return self.root(call.arg) if call.name == "sqrt" else self.absolute(inner)
        name = self.operator(call.style or call.name)
        plain_argument = isinstance(call.arg, t.Sym | t.Entry | t.Matrix) and call.name not in ("exp", "diag")
        if plain_argument and not followed and not inner.text.startswith("("):
            return Piece(f"{name} {inner.text}", Grip.REACHING, inner.height)
        inner = self.bracket(inner)
        return Piece(name + inner.text, Grip.FACTOR, inner.height)

    def _derivative(self, term: t.Derivative) -> Piece:
        body, variables = term.body, [term.variable]
        named = t.Sym | t.Entry | t.Apply
        if isinstance(body, t.Derivative) and body.style == term.style:
            inner = body.variable
            if inner == term.variable or term.style != "nabla":
                body, variables = body.body, [term.variable, inner]
        if len(variables) == 2 and variables[0] == variables[1]:
            below = [t.power(term.variable, 2)] if term.style != "nabla" else [term.variable]
        else:
            below = variables
        if isinstance(body, named) and term.style != "nabla":
            return self.differential(term.style, len(variables), self.piece(body), below)
        sign = self.differential(term.style, len(variables), None, below)
        return joined([sign, self.held(body, Grip.REACHING)], " ", Grip.REACHING)

    @abstractmethod
    def bracket(self, piece: Piece) -> Piece: ...
    @abstractmethod
    def gap(self, before: t.Term, left: str, right: str) -> str:
        """What stands between two factors; `before` is the first of them."""

    @abstractmethod
    def symbol(self, term: t.Sym | t.Const | t.Identity | t.Ones | t.Zero | t.Unit) -> Piece: ...
    @abstractmethod
    def number(self, digits: str) -> Piece: ...
    @abstractmethod
    def script(self, term: t.Term) -> str:
        """An exponent, index or limit, before it is raised or lowered."""

    @abstractmethod
    def entry(self, term: t.Entry, indices: list[str]) -> Piece: ...
    @abstractmethod
    def fraction(self, top: t.Term, bottom: t.Term) -> Piece: ...
    @abstractmethod
    def raised(self, base: Piece, exponent: str) -> Piece: ...
    @abstractmethod
    def transposed(self, base: Piece) -> Piece: ...
    @abstractmethod
    def norm(self, inner: Piece, style: str) -> Piece: ...
    @abstractmethod
    def root(self, arg: t.Term) -> Piece: ...
    @abstractmethod
    def absolute(self, inner: Piece) -> Piece: ...
    @abstractmethod
    def operator(self, name: str) -> str: ...
    @abstractmethod
    def function(self, term: t.Apply) -> str: ...
    @abstractmethod
    def sigma(self, term: t.Sum) -> Piece: ...
    @abstractmethod
    def mean(self, body: t.Term) -> Piece: ...
    @abstractmethod
    def differential(self, style: str, order: int, of: Piece | None, by: list[t.Term]) -> Piece:
        """∂E/∂w, or without `of` the sign ∂/∂w that stands before a formula."""

    @abstractmethod
    def matrix(self, term: t.Matrix) -> Piece: ...


def joined(pieces: Sequence[Piece], between: str, grip: Grip) -> Piece:
    return Piece(between.join([piece.text for piece in pieces]), grip, max(piece.height for piece in pieces))


def is_gradient(term: t.Apply) -> bool:
    """Or a Hessian. On a function of a vector, primes are written with ∇."""
    return term.primes in (1, 2) and len(term.args) == 1 and t.SCALAR not in (term.args[0].shape, term.result)


def as_number(vector: t.Term) -> t.Term:
    """The letter of an entry that is a number is not bold, whatever its vector is."""
    return t.Sym(vector.name) if isinstance(vector, t.Sym) else vector


def index_list(indices: Sequence[str]) -> str:
    """ij and 12, but i,j+1."""
    return ("" if all(len(index) == 1 for index in indices) else ",").join(indices)


def _is_literal(term: t.Term) -> bool:
    """A number, or a fraction whose top is one."""
    return isinstance(term.top if isinstance(term, t.Div) else term, t.Num)


def _under_bar(mean: t.Mean) -> t.Term:
    """The body without its index where all its letters are data. Otherwise the index tells data from constants."""

    def bare(term: t.Term) -> t.Term:
        if isinstance(term, t.Entry) and term.indices == (mean.index,) and isinstance(term.base, t.Sym):
            return replace(term, style="bare")
        return term.map(bare)

    def has_constant(term: t.Term) -> bool:
        if (isinstance(term, t.Entry) and term.style == "bare") or isinstance(term, t.Mean):
            return False
        return isinstance(term, t.Sym) or any(map(has_constant, term.parts))

    body = bare(mean.body)
    return mean.body if has_constant(body) else body
