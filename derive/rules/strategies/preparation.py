"""Brings a formula into a form that the other strategies work on. Each change is a line of the derivation."""

from collections.abc import Sequence
from dataclasses import replace

from derive import terms as t
from derive.rules import proposals
from derive.rules.algebra import tidied
from derive.rules.calculus import degree, symbol_of
from derive.rules.equations import negated, opened, row_of
from derive.rules.matrices import multiply, with_sums
from derive.rules.moments import with_vectors, without_means
from derive.rules.monomials import addends, likeness, monomial, total
from derive.rules.proof import Chain
from derive.rules.rule import innermost, size
from derive.steps import phrase
from derive.terms import SCALAR, Context, Sym, Term

_LARGEST_FACTORED = 100
_MATRIX_FRIENDLY = ("exp", "sin", "cos", "sinh", "cosh", "tanh", *t.OF_MATRICES)
"""On a vector, these have a derivative that can be written without entries."""


def prepared(line: Chain, variables: Sequence[Term]) -> Term:
    symbols = list(map(symbol_of, variables))
    vectors = [symbol for symbol in symbols if symbol.shape != SCALAR and symbol in variables]
    context = line.proof.context
    line.to(without_means(line.term, lambda mean: _is_fitted(mean, variables)), "mean-as-sum")
    line.to(with_vectors(line.term, lambda part: _runs_through(part, vectors)), "as-vectors")
    line.by(multiply).to(innermost(line.term, _without_modulus), "simplify")
    by_entries = with_sums(line.term, lambda part: _acts_on_entries(part, symbols))
    has_rows = any(isinstance(part, t.Entry) and part.shape != SCALAR for part in by_entries.walk())
    line.to(by_entries, "as-sums", phrase("reason.rows") if has_rows else None)
    if degree(line.term, symbols) == 2 and set(symbols) == set(variables):
        line.to(innermost(line.term, _mirrored), "transpose")
        line.to(innermost(line.term, lambda part: _as_square(part, symbols)), "factor", phrase("rule.complete-squares"))
        line.to(innermost(line.term, lambda part: _grouped(part, symbols, context)), "collect")
    return line.term


def _is_fitted(mean: Term, variables: Sequence[Term]) -> bool:
    """Whether it is a mean such as that of the squared errors, and not just that of some data."""
    return not mean.free.isdisjoint(variables) and not isinstance(mean.parts[0], t.Entry)


def _runs_through(part: Term, vectors: Sequence[Sym]) -> bool:
    """Whether it is a sum over the components of one of the vectors."""
    return isinstance(part, t.Sum) and any(t.Entry(vector, (part.index,)) in part.body.walk() for vector in vectors)


def _acts_on_entries(product: Term, symbols: Sequence[Sym]) -> bool:
    """Whether it holds a function such as log or σ, applied to each entry of a vector that varies."""
    return any(
        isinstance(part, t.Call | t.Apply)
        and part.name not in _MATRIX_FRIENDLY
        and part.shape != SCALAR
        and not part.free.isdisjoint(symbols)
        for part in product.walk()
    )


def _without_modulus(term: Term) -> Term | None:
    """|u|² is u²."""
    match term:
        case t.Pow(t.Call("abs", arg) | t.Norm(arg), exponent) if arg.shape == SCALAR and t.number_in(exponent) == 2:
            return t.Pow(arg, exponent)
    return None


def _mirrored(product: Term) -> Term | None:
    """(yᵀ − wᵀXᵀ)(y − Xw), as SymPy has it, is (y − Xw)ᵀ(y − Xw)."""
    if not isinstance(product, t.Mul) or not isinstance(last := product.factors[-1], t.Add):
        return None
    for at, factor in enumerate(product.factors[:-1]):
        is_candidate = isinstance(factor, t.Add) and factor.shape == last.shape.transposed != SCALAR
        if is_candidate and likeness(total(part.transposed for part in addends(factor))) == likeness(last):
            return t.Mul((*product.factors[:at], t.Transpose(last), *product.factors[at + 1 :]))
    return None


def _as_square(part: Term, symbols: Sequence[Sym]) -> Term | None:
    """A summand that is a square multiplied out."""
    if not (isinstance(part, t.Sum) and isinstance(part.body, t.Add) and part.shape == SCALAR):
        return None
    if size(part.body) > _LARGEST_FACTORED or len(part.body.terms) < 3:
        return None
    factored = monomial(proposals.factored(part.body))
    squares = [base for base, exponent in factored.powers if exponent == 2 and degree(base, symbols) == 1]
    return replace(part, body=factored.term) if squares and isinstance(squares[0], t.Add) else None


def _grouped(square: Term, symbols: Sequence[Sym], context: Context) -> Term | None:
    """A residual such as y − wx − (1 − w)z, with each parameter in one term only."""
    if not (isinstance(square, t.Pow) and isinstance(square.base, t.Add) and degree(square.base, symbols) == 1):
        return None
    parts = [part.term for part in opened(square.base, symbols, sums=False)]
    if all(sum(symbol in part.free for part in parts) < 2 for symbol in symbols):
        return None
    if any(symbol.shape != SCALAR for symbol in symbols):
        return None
    row = row_of(square.base, symbols, context, sums=False)
    terms = [negated(row.right)] if not t.is_zero(row.right) else []
    for unknown, coefficient in row.coefficients.items():
        falls = addends(coefficient)[0].coefficient < 0
        term = tidied(t.mul(unknown, negated(coefficient) if falls else coefficient))
        terms.append(t.neg(term) if falls else term)
    return replace(square, base=t.Add(tuple(terms))) if len(terms) > 1 else None
