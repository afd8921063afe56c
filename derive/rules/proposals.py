"""What is asked of SymPy: derivatives, common denominators, determinants and adjugates.

SymPy sees numbers only. Sums, entries and matrix products are hidden behind letters first, so it can neither capture an
index nor commute matrices, and the letters are numbered as they appear, which keeps the author's order.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import sympy

from derive import terms as t
from derive.bridge import from_sympy, to_sympy
from derive.rules.monomials import Monomial, addends, likeness, monomial, total
from derive.rules.rule import innermost, outermost, replaced
from derive.terms import SCALAR, Sym, Term

Rows = Sequence[Sequence[Term]]


class _Letters:
    """Stands letters in for the subterms that `hides` picks, and for all that are not arithmetic on numbers."""

    def __init__(self, hides: Callable[[Term], bool]) -> None:
        self.hides = hides
        self.letters: dict[Hashable, Sym] = {}
        self.hidden: dict[Term, Term] = {}
        self.brackets: dict[Hashable, Term] = {}

    def to_sympy(self, term: Term) -> Any:
        self.brackets |= {likeness(part): part for part in term.walk() if isinstance(part, t.Add)}
        return to_sympy(outermost(term, self._letter))

    def from_sympy(self, expr: Any) -> Term:
        term = from_sympy(expr)
        assert isinstance(term, Term)
        return innermost(replaced(term, self.hidden), self._in_order)

    def _in_order(self, term: Term) -> Term | None:
        """A bracket that has come back unchanged is spelled as it went in."""
        if isinstance(term, t.Add):
            return self.brackets.get(likeness(term))
        return total(addends(term)) if isinstance(term, t.Mul | t.Div) and term.shape == SCALAR else None

    def _letter(self, term: Term) -> Term | None:
        if t.number_in(term) is not None or isinstance(term, t.Const):
            return term
        arithmetic = isinstance(term, t.Add | t.Neg | t.Mul | t.Div | t.Pow | t.Call)
        if arithmetic and all(part.shape == SCALAR for part in term.parts) and not self.hides(term):
            return None
        letter = self.letters.setdefault(likeness(term), Sym(f"a_{{{100 + len(self.letters)}}}"))
        self.hidden.setdefault(letter, term)
        return letter


def derivative(term: Term, variable: Term) -> Term:
    """Of a number by a number."""
    letters = _Letters(lambda part: variable not in part.walk())
    return letters.from_sympy(sympy.diff(letters.to_sympy(term), letters.to_sympy(variable)))


def slope(function: t.Call | t.Pow | t.Div, inner: Term) -> Term:
    """The derivative of a function by its argument `inner`, at that argument."""
    if isinstance(function, t.Call) and function.name == "abs":
        return t.Div(inner, function)
    if isinstance(function, t.Pow) and function.base == t.Const("e"):
        return function
    letter = Sym("inner")
    found = derivative(function.map(lambda part: letter if part == inner else part), letter)
    return replaced(found, {letter: inner})


def factored(term: Term) -> Term:
    """Over one denominator, with the top and bottom in factors. What stands under a function is left as it is."""
    # Multiplied out, a residual, or a bracket under a root, would never be put together again.
    rooted = {inner for part in term.walk() if isinstance(part, t.Call) for inner in list(part.arg.walk())[1:]}
    squared = {part.base for part in term.walk() if isinstance(part, t.Pow) and isinstance(part.base, t.Add)}
    whole = {bracket for bracket in squared if len(bracket.free) > 3 or bracket in rooted}
    letters = _Letters(lambda part: _is_transcendental(part) or part in whole)
    return _unsigned(letters.from_sympy(sympy.factor(letters.to_sympy(term))))


def _unsigned(term: Term) -> Term:
    """−(x − 1)u is (1 − x)u."""
    whole = monomial(term)
    for base, exponent in whole.powers if whole.coefficient < 0 else ():
        if exponent == 1 and isinstance(base, t.Add) and len(base.terms) == 2 and isinstance(base.terms[1], t.Neg):
            turned = t.sub(base.terms[1].arg, base.terms[0])
            return (-whole * monomial(base) ** -1 * monomial(turned)).term
    return term


def _is_transcendental(term: Term) -> bool:
    if isinstance(term, t.Call):
        return term.name != "sqrt"
    return isinstance(term, t.Pow) and t.number_in(term.exponent) is None


def determinant(rows: Rows) -> Term:
    """With each entry left whole, as in ad − bc."""
    cells, back = _cells(rows)
    return back(cells.det(method="berkowitz").expand())


def adjugate(rows: Rows) -> t.Matrix:
    cells, back = _cells(rows)
    return t.Matrix(tuple(tuple(back(cell.expand()) for cell in row) for row in cells.adjugate().tolist()))


def _cells(rows: Rows) -> tuple[Any, Callable[[Any], Term]]:
    letters = _Letters(lambda _: True)

    def back(expr: Any) -> Term:
        parts = addends(letters.from_sympy(expr))
        return total(sorted(parts, key=lambda part: part.coefficient < 0))

    return sympy.Matrix([[letters.to_sympy(cell) for cell in row] for row in rows]), back


def null_vector(rows: Sequence[Sequence[list[Monomial]]]) -> list[Term] | None:
    """A direction that a matrix of polynomials sends to zero."""
    letters = _Letters(_is_transcendental)
    matrix = sympy.Matrix([[letters.to_sympy(total(cell)) for cell in row] for row in rows])
    for vector in matrix.to_DM().to_field().nullspace().to_Matrix().tolist():
        first = next(entry for entry in vector if entry != 0)
        return [letters.from_sympy(sympy.factor(entry / first)) for entry in vector]
    return None
