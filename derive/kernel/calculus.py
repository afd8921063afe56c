"""Differentiation, term to term, with no tidying.

There is one set of rules, for the derivative by a number. A gradient is put together from the derivatives by each
entry, ∇f = Σₖ (∂f/∂wₖ) eₖ, and the algebra sums that back into matrix form.
"""

from collections.abc import Callable
from dataclasses import replace

from derive import terms as t
from derive.kernel.limits import MAX_DEGREE, Undecidable
from derive.terms import ONE, SCALAR, UNITY, Dim, Shape, Sym, Term, add, div, mul, neg, num, power, sub, transpose


def over_entries(size: Dim, avoiding: frozenset[Sym], summand: Callable[[Sym, Term], Term]) -> Term:
    """Σₖ summand(k, eₖ) over the entries of a vector."""
    index = t.fresh_index(avoiding | t.count(size).free)
    return t.Sum(summand(index, t.Unit(index, size)), index, UNITY, t.count(size))


def squared_norm(matrix: Term) -> Term:
    return _inner(matrix, matrix)


def _inner(left: Term, right: Term) -> Term:
    product = mul(transpose(left), right)
    return product if product.shape == SCALAR else t.Call("tr", product)


def derivative(body: Term, variable: Term) -> Term:
    """`body` is unfolded: it has no defined names and no derivatives."""
    rows, cols = variable.shape
    if variable.shape == SCALAR:
        return _Partial(variable).of(body)
    base, fixed = (variable.base, variable.indices) if isinstance(variable, t.Entry) else (variable, ())
    taken = body.free | variable.free

    def by(*indices: Term) -> Term:
        return derivative(body, t.Entry(base, (*fixed, *indices)))

    if cols == ONE:
        return over_entries(rows, taken, lambda k, unit: mul(unit, transpose(by(k))))
    if rows == ONE:
        return over_entries(cols, taken, lambda k, unit: mul(by(k), transpose(unit)))
    return over_entries(
        rows,
        taken,
        lambda j, left: over_entries(cols, taken | {j}, lambda k, right: mul(by(j, k), left, transpose(right))),
    )


SLOPES: dict[str, Callable[[Term], Term]] = {
    "exp": lambda u: t.Call("exp", u),
    "log": lambda u: div(UNITY, u),
    "sqrt": lambda u: div(UNITY, mul(num(2), t.Call("sqrt", u))),
    "abs": lambda u: div(u, t.Call("abs", u)),
    "sin": lambda u: t.Call("cos", u),
    "cos": lambda u: neg(t.Call("sin", u)),
    "tan": lambda u: div(UNITY, power(t.Call("cos", u), 2)),
    "sinh": lambda u: t.Call("cosh", u),
    "cosh": lambda u: t.Call("sinh", u),
    "tanh": lambda u: sub(UNITY, power(t.Call("tanh", u), 2)),
    "arctan": lambda u: div(UNITY, add(UNITY, power(u, 2))),
}


class _Partial:
    """The derivative by one number, which is a symbol or an entry of one."""

    def __init__(self, variable: Term) -> None:
        self.variable = variable
        self.symbol, self.indices = (
            (variable.base, variable.indices) if isinstance(variable, t.Entry) else (variable, ())
        )
        if not isinstance(self.symbol, Sym):
            raise Undecidable(f"{variable} is not a variable")
        self.sizes = [size for size in self.symbol.shape if size != ONE or len(self.indices) == 2]
        self.known: dict[Term, Term] = {}

    def of(self, term: Term) -> Term:
        if self.symbol not in term.free:
            return t.zero(term.shape)
        if term not in self.known:
            self.known[term] = self._rule(term)
        return self.known[term]

    def _rule(self, term: Term) -> Term:
        match term:
            case Sym():
                return self._direction()
            case t.Entry(base, indices) if base == self.symbol and len(indices) == len(self.indices):
                pairs = zip(indices, self.indices, self.sizes, strict=False)
                return mul(*[t.Entry(t.Identity(size), (j, k)) for j, k, size in pairs])
            case t.Entry(base, indices) if not any(self.symbol in index.free for index in indices):
                return t.Entry(self.of(base), indices)
            case t.Where(value):
                return self.of(value)
            case t.Add(parts):
                return add(*map(self.of, parts))
            case t.Neg() | t.Transpose() | t.Matrix() | t.Call("tr"):
                return term.map(self.of)
            case t.Mul(factors):
                return add(*[mul(*factors[:k], self.of(f), *factors[k + 1 :]) for k, f in enumerate(factors)])
            case t.Div(top, bottom):
                return sub(div(self.of(top), bottom), div(mul(self.of(bottom), top), power(bottom, 2)))
            case t.Pow(base, exponent):
                return self._power(term, base, exponent)
            case t.Norm(arg):
                return div(_inner(arg, self.of(arg)), term)
            case t.Call("det", arg):
                return mul(term, t.Call("tr", mul(t.inverse(arg), self.of(arg))))
            case t.Call(name, arg):
                return mul(SLOPES[name](arg), self.of(arg))
            case t.Apply(name, (arg,), primes, result) if arg.shape == SCALAR:
                return mul(t.Apply(name, (arg,), primes + 1, result), self.of(arg))
            case t.Apply(name, (arg,), primes, result) if arg.shape.cols == ONE and (primes == 1 or result == SCALAR):
                slope = t.Apply(name, (arg,), primes + 1, Shape(arg.shape.rows, result.rows))
                return mul(transpose(slope), self.of(arg))
            case t.Binder(body, index) if not any(self.symbol in limit.free for limit in term.parts[2:]):
                if index in self.variable.free:
                    renamed = t.fresh_index(body.free | self.variable.free)
                    body, index = t.substitute(body, {index: renamed}), renamed
                return replace(term, body=self.of(body), index=index)
        raise Undecidable(f"{term} cannot be differentiated by {self.variable}")

    def _direction(self) -> Term:
        units = [UNITY if size == ONE else t.Unit(k, size) for k, size in zip(self.indices, self.sizes, strict=False)]
        if len(units) == 2:
            return mul(units[0], transpose(units[1]))
        return transpose(mul(*units)) if self.symbol.shape.rows == ONE else mul(*units)

    def _power(self, term: Term, base: Term, exponent: Term) -> Term:
        literal = t.number_in(exponent)
        if literal == 0:
            return t.zero(term.shape)
        if base.shape != SCALAR:
            if literal == -1:
                return neg(mul(term, self.of(base), term))
            if literal is None or literal.denominator != 1 or abs(literal) > MAX_DEGREE:
                raise Undecidable(f"{term} cannot be differentiated by {self.variable}")
            return self.of(mul(*[base if literal > 0 else t.inverse(base)] * abs(int(literal))))
        if isinstance(base, t.Norm) and literal is not None and literal % 2 == 0:
            return self.of(power(squared_norm(base.arg), literal / 2))
        if self.symbol in exponent.free:
            return mul(term, self.of(mul(exponent, t.Call("log", base))))
        lowered = t.Pow(base, sub(exponent, UNITY)) if literal is None else power(base, literal - 1)
        return mul(exponent, lowered, self.of(base))
