"""Gradients and Jacobians of formulas with matrices in them, which SymPy gets wrong.

A gradient is found by carrying ⟨seed, d term⟩ inward until only d variable is left on the right.
"""

from collections.abc import Iterator
from dataclasses import replace

from derive import terms as t
from derive.errors import InputError
from derive.rules import proposals
from derive.rules.algebra import collected, inner_product, tidied
from derive.rules.monomials import Monomial, monomial, product, summed, total
from derive.terms import SCALAR, Context, Sym, Term


class NoRule(InputError):
    """The formula has a part whose derivative no rule gives."""

    def __init__(self, part: Term, variable: Term) -> None:
        super().__init__(f"no rule gives the derivative of {part} by {variable}")


def matrix_derivative(body: Term, variable: Sym, context: Context) -> Term:
    if body.shape == SCALAR:
        parts = _pulled(body, t.UNITY, variable)
    elif variable.shape != SCALAR:
        parts = _jacobian(body, variable)
    else:
        raise NoRule(body, variable)
    return total(collected(map(monomial, parts), context), t.Derivative(body, variable).shape)


def _pulled(term: Term, seed: Term, variable: Sym) -> Iterator[Term]:
    if term == variable:
        yield seed
    elif isinstance(term, t.Binder) and variable in term.free:
        index = t.fresh_index(seed.free | term.body.free) if term.index in seed.free else term.index
        binder = replace(term, index=index)
        for part in _pulled(t.substitute(term.body, {term.index: index}), seed, variable):
            yield summed(binder, part)
    elif variable in term.free:
        for part, its_seed in _seeds(term, seed, variable):
            yield from _pulled(part, its_seed, variable)


def _seeds(term: Term, seed: Term, variable: Sym) -> list[tuple[Term, Term]]:
    """The parts of a term, each with what its own differential is multiplied by."""
    match term:
        case t.Add(terms):
            return [(part, seed) for part in terms]
        case t.Neg(arg):
            return [(arg, t.neg(seed))]
        case t.Transpose(arg):
            return [(arg, t.transpose(seed))]
        case t.Mul(factors):
            return _factor_seeds(factors, seed)
        case t.Div(top, bottom):
            return _factor_seeds((top, t.inverse(bottom)), seed)
        case t.Pow(t.Norm(arg), exponent) if t.number_in(exponent) == 2:
            return [(arg, product(exponent, seed, arg))]
        case t.Norm(arg):
            return [(arg, product(t.Div(seed, term), arg))]
        case t.Pow(base, exponent) if base.shape != SCALAR and (k := t.number_in(exponent)) and k.denominator == 1:
            if k == -1:
                return [(base, t.neg(product(t.transpose(term), seed, t.transpose(term))))]
            return _factor_seeds((base if k > 0 else t.inverse(base),) * abs(int(k)), seed)
        case t.Call("tr", arg):
            return [(arg, product(seed, t.Identity(arg.shape.rows)))]
        case t.Call("det", arg):
            return [(arg, product(seed, term, t.transpose(t.inverse(arg))))]
        case t.Call("diag", arg) if pair := _outer_product(seed):
            return [(arg, t.Hadamard(*pair))]
        case t.Hadamard(left, right):
            return [(left, _entrywise(right, seed)), (right, _entrywise(left, seed))]
        case t.Entry(base, indices):
            units = [t.Unit(index, size) for index, size in zip(indices, base.shape, strict=False)]
            if len(units) == 2:
                return [(base, product(seed, units[0], t.transpose(units[1])))]
            return [(base, product(units[0], t.transpose(seed)))]
        case t.Apply(_, (arg,), primes) if term.shape == SCALAR:
            return [(arg, product(seed, replace(term, primes=primes + 1, result=arg.shape)))]
    inner, rate = _inner_and_slope(term, variable)
    return [(inner, product(seed, rate) if inner.shape == SCALAR else _entrywise(rate, seed))]


def _factor_seeds(factors: tuple[Term, ...], seed: Term) -> list[tuple[Term, Term]]:
    numbers, chain = t.split_product(factors)
    if not chain and len(numbers) == 1:
        numbers, chain = [], list(factors)
    through = inner_product(t.mul(*chain), seed) if chain else seed
    seeds = [(number, product(*numbers[:at], *numbers[at + 1 :], through)) for at, number in enumerate(numbers)]
    for at, factor in enumerate(chain):
        left, right = [Monomial(chain=tuple(side)).transposed for side in (chain[:at], chain[at + 1 :])]
        seeds.append((factor, (monomial(product(*numbers)) * left * monomial(seed) * right).term))
    return seeds


def _outer_product(matrix: Term) -> tuple[Term, Term] | None:
    """The a and b of a bᵀ."""
    whole = monomial(matrix)
    for at, factor in enumerate(whole.chain, 1):
        if factor.shape.cols == t.ONE:
            return replace(whole, chain=whole.chain[:at]).term, Monomial(chain=whole.chain[at:]).transposed.term
    return None


def _entrywise(rate: Term, seed: Term) -> Term:
    if rate.shape.cols != t.ONE:
        return product(rate, seed)
    whole = monomial(seed)
    vector = Monomial(chain=whole.chain).term
    return product(replace(whole, chain=()).term, rate if isinstance(vector, t.Ones) else t.Hadamard(rate, vector))


def _inner_and_slope(term: Term, variable: Sym) -> tuple[Term, Term]:
    """The argument of a function and the derivative there. On a vector it is a vector or a diagonal matrix."""
    varying = [part for part in term.parts if variable in part.free]
    if len(varying) == 1 and varying[0].shape == term.shape:
        inner = varying[0]
        match term:
            case t.Apply(_, (_,), primes):
                return inner, replace(term, primes=primes + 1)
            case t.Call("log") if inner.shape != SCALAR:
                return inner, t.inverse(t.Call("diag", inner))
            case t.Call("tanh") if inner.shape != SCALAR:
                return inner, t.sub(t.Ones(inner.shape.rows), t.Hadamard(term, term))
            case t.Call("exp" | "sin" | "cos" | "sinh" | "cosh" as name) if inner.shape != SCALAR:
                letter = Sym("u")
                return inner, t.substitute(proposals.slope(t.Call(name, letter), letter), {letter: inner})
            case t.Call() | t.Pow() if inner.shape == SCALAR or term.parts[0] == t.Const("e"):
                return inner, proposals.slope(term, inner)
    raise NoRule(term, variable)


def _jacobian(term: Term, variable: Sym) -> Iterator[Term]:
    """The terms of the p×m derivative of an m-vector by a p-vector."""
    if variable not in term.free:
        return
    match term:
        case t.Sym():
            yield t.Identity(variable.shape.rows)
        case t.Add(terms):
            for part in terms:
                yield from _jacobian(part, variable)
        case t.Binder(body):
            yield from (summed(term, part) for part in _jacobian(body, variable))
        case t.Mul() | t.Neg() | t.Div() | t.Transpose():
            yield from _product_jacobian(monomial(term), variable)
        case t.Hadamard(left, right):
            for one, other in ((left, right), (right, left)):
                yield from (product(part, t.Call("diag", other)) for part in _jacobian(one, variable))
        case _:
            inner, rate = _inner_and_slope(term, variable)
            rate = t.Call("diag", rate) if rate.shape.cols == t.ONE else rate
            yield from (product(part, rate) for part in _jacobian(inner, variable))


def _product_jacobian(whole: Monomial, variable: Sym) -> Iterator[Term]:
    # In x xᵀ w, the xᵀ w is a number.
    end = next(at for at, factor in enumerate(whole.chain, 1) if factor.shape.cols == t.ONE)
    *matrices, vector = whole.chain[:end]
    number = (replace(whole, chain=()) * Monomial(chain=whole.chain[end:])).term
    if any(variable in matrix.free for matrix in matrices):
        raise NoRule(whole.term, variable)
    behind = Monomial(chain=tuple(matrices)).transposed.term
    for part in _pulled(number, t.UNITY, variable):
        yield product(part, t.transpose(vector), behind)
    for part in _jacobian(vector, variable):
        yield tidied(product(number, part, behind))
