"""The rules of differentiation. Each moves the signs ∂/∂w one step inward, so that one idea makes one line."""

from collections.abc import Callable, Collection
from dataclasses import replace
from math import inf

from derive import terms as t
from derive.rules import proposals
from derive.rules.algebra import collect, constant_out, holds, tidied
from derive.rules.matrix_calculus import NoRule, matrix_derivative
from derive.rules.monomials import monomial, quotient, size_of, summed
from derive.rules.rule import Rule, innermost, outermost, replaced, rule
from derive.rules.simplification import simplify
from derive.terms import SCALAR, Context, Derivative, Sym, Term


def degree(term: Term, unknowns: Collection[Sym]) -> float:
    """Its degree as it is written, and infinity if it is no polynomial in the unknowns."""
    if term.free.isdisjoint(unknowns):
        return 0
    match term:
        case t.Sym():
            return 1
        case t.Add() | t.Neg() | t.Transpose() | t.Binder() | t.Entry() | t.Matrix() | t.Call("tr" | "diag"):
            return max(degree(part, unknowns) for part in term.parts)
        case t.Mul() | t.Hadamard():
            return sum(degree(part, unknowns) for part in term.parts)
        case t.Div(top, bottom) if bottom.free.isdisjoint(unknowns):
            return degree(top, unknowns)
        case t.Pow(base, exponent) if (k := t.number_in(exponent)) and k > 0 and k.denominator == 1:
            return int(k) * degree(base.arg if isinstance(base, t.Norm) and k % 2 == 0 else base, unknowns)
    return inf


def by(body: Term, variable: Term) -> Derivative:
    return Derivative(body, variable, "partial" if variable.shape == SCALAR else "nabla")


def symbol_of(variable: Term) -> Sym:
    """The y of ∂/∂yₖ."""
    symbol = variable.base if isinstance(variable, t.Entry) else variable
    assert isinstance(symbol, Sym)
    return symbol


def _varies(term: Term, sign: Derivative) -> bool:
    return symbol_of(sign.variable) in term.free


def _at_each_sign(term: Term, local: Callable[[Derivative], Term | None]) -> Term:
    """Works on the innermost signs."""

    def at(part: Term) -> Term | None:
        if isinstance(part, Derivative) and not any(isinstance(inner, Derivative) for inner in part.body.walk()):
            return local(part)
        return None

    return outermost(term, at)


def _linear(sign: Derivative) -> Term:
    body = sign.body
    if not _varies(body, sign):
        return t.zero(sign.shape)
    if body == sign.variable and body.shape == SCALAR:
        return t.UNITY
    match body:
        case t.Add(terms):
            return t.add(*[_linear(replace(sign, body=part)) for part in terms])
        case t.Neg(arg):
            return t.neg(_linear(replace(sign, body=arg)))
        case t.Binder(inner) if isinstance(sign.variable, Sym):
            return replace(body, body=_linear(replace(sign, body=inner)))
        case t.Mul() | t.Div():
            constant, rest = monomial(body).parted(lambda base: not _varies(base, sign))
            constant = replace(constant, coefficient=rest.coefficient)
            if constant.term != t.UNITY:
                varying = replace(rest, coefficient=rest.coefficient**0).term
                return t.mul(constant.term, _linear(replace(sign, body=varying)))
    return sign


def _is_squared_norm(term: Term) -> bool:
    return isinstance(term, t.Pow) and isinstance(term.base, t.Norm) and t.number_in(term.exponent) == 2


def own_slope(value: t.Apply, context: Context) -> Term | None:
    """The derivative of a defined function in terms of the function itself, as the sigmoid's is σ(1 − σ)."""
    if value.primes or [arg.shape for arg in value.args] != [SCALAR]:
        return None
    heads = [each.head for each in context.definitions if each.name == value.name and isinstance(each.head, t.Apply)]
    for head in heads:
        for form in (t.mul(head, t.sub(t.UNITY, head)), t.sub(t.UNITY, t.power(head, 2))):
            if holds(t.Relation(replace(head, primes=1), "=", form), Context(context.definitions)):
                return replaced(form, {head: value})
    return None


def _plain(sign: Derivative, context: Context) -> Term | None:
    """The derivative of a body that needs neither the chain rule nor the product rule."""
    body, variable = sign.body, sign.variable
    if body.shape != SCALAR or _is_squared_norm(body) or any(part.shape != SCALAR for part in body.parts):
        if isinstance(body, t.Mul) and body.shape == SCALAR and len(t.split_product(body.factors)[0]) > 1:
            return None
        found = matrix_derivative(body, symbol_of(variable), context)
        return replace(variable, base=found) if isinstance(variable, t.Entry) else found
    if isinstance(body, t.Apply) and body.args == (variable,):
        return own_slope(body, context) or replace(body, primes=body.primes + 1)
    if isinstance(body, t.Call | t.Pow | t.Div) and [part for part in body.parts if _varies(part, sign)] == [variable]:
        return proposals.slope(body, variable)
    return None


def _inner(sign: Derivative, body: Term, context: Context) -> Term:
    """The derivative of a part: worked out if that takes no thought, and otherwise left for the next line."""
    opened = _linear(replace(sign, body=body))
    done = _at_each_sign(opened, lambda inner: _plain(inner, context))
    return opened if any(isinstance(part, Derivative) for part in done.walk()) else tidied(done)


def _times(*factors: Term) -> Term:
    """A product in which a negative factor keeps its brackets, as in 2u(−x)."""
    first, *rest = [factor for factor in factors if factor != t.UNITY] or [t.UNITY]
    if isinstance(first, t.Neg):
        return t.neg(_times(first.arg, *rest))
    if not any(isinstance(factor, t.Neg) or t.number_in(factor) or isinstance(factor, t.Mul) for factor in rest):
        return t.mul(first, *rest)
    is_plain = isinstance(first, t.Mul) and all(factor.shape == SCALAR for factor in first.parts)
    return t.Mul((*(first.parts if is_plain else (first,)), *rest))


@rule
def term_by_term(term: Term, context: Context) -> Term:
    """(Σ cᵢ uᵢ)′ = Σ cᵢ uᵢ′"""
    return _at_each_sign(term, _linear)


@rule
def chain_rule(term: Term, context: Context) -> Term:
    """f(u)′ = f′(u) u′"""

    def local(sign: Derivative) -> Term | None:
        body = sign.body
        varying = [part for part in body.parts if _varies(part, sign)]
        if not varying or any(part.shape != SCALAR for part in body.parts) or varying == [sign.variable]:
            return None
        match body:
            case t.Pow() if _is_squared_norm(body):
                return None
            case t.Pow(base, exponent) if len(varying) == 2:
                return t.mul(body, replace(sign, body=t.mul(exponent, t.Call("log", base))))
            case t.Apply(_, (arg,), primes):
                return _times(own_slope(body, context) or replace(body, primes=primes + 1), _inner(sign, arg, context))
            case t.Call() | t.Pow() | t.Div() if not isinstance(body, t.Div) or not _varies(body.top, sign):
                return _times(proposals.slope(body, varying[0]), _inner(sign, varying[0], context))
        return None

    return _at_each_sign(term, local)


@rule
def product_rule(term: Term, context: Context) -> Term:
    """(uv)′ = u′v + uv′"""

    def local(sign: Derivative) -> Term | None:
        if not isinstance(sign.body, t.Mul) or sign.body.shape != SCALAR:
            return None
        factors = t.split_product(sign.body.factors)[0]
        if sum(_varies(factor, sign) for factor in factors) < 2:
            return None
        rates = [_inner(sign, factor, context) for factor in factors]
        return t.add(*[_times(*factors[:at], *factors[at + 1 :], rate) for at, rate in enumerate(rates)])

    return _at_each_sign(term, local)


@rule
def quotient_rule(term: Term, context: Context) -> Term:
    """(u/v)′ = (u′v − uv′)/v²"""

    def local(sign: Derivative) -> Term | None:
        match sign.body:
            case t.Div(top, bottom) if _varies(top, sign) and _varies(bottom, sign) and top.shape == SCALAR:
                rising, falling = _inner(sign, top, context), _inner(sign, bottom, context)
                above, below = t.sub(_times(bottom, rising), _times(top, falling)), tidied(t.power(bottom, 2))
                return t.div(above, below) if sign.shape == SCALAR else t.mul(t.div(t.UNITY, below), above)
        return None

    return _at_each_sign(term, local)


@rule
def one_point(term: Term, context: Context) -> Term:
    """∂/∂yₖ Σ f(yᵢ) = f′(yₖ)"""

    def local(sign: Derivative) -> Term | None:
        binder, variable = sign.body, sign.variable
        if not (isinstance(binder, t.Binder) and isinstance(variable, t.Entry) and len(variable.indices) == 1):
            return None
        own, letter = replace(variable, indices=(binder.index,)), Sym("own", variable.shape)
        body = t.substitute(binder.body, dict[Term, Term]({own: letter}))
        direct = t.substitute(derivative(body, letter, context), {letter: own})
        direct = t.substitute(direct, {binder.index: variable.indices[0]})
        through_others = t.substitute(derivative(body, variable, context), {letter: own})
        share = quotient(direct, size_of(binder)) if isinstance(binder, t.Mean) else direct
        return t.add(share, through_others if t.is_zero(through_others) else summed(binder, through_others))

    return _at_each_sign(term, local)


@rule
def known_derivative(term: Term, context: Context) -> Term:
    """(xᵏ)′ = k xᵏ⁻¹, (sin x)′ = cos x, ∇ aᵀw = a, ∇ wᵀAw = (A + Aᵀ)w"""
    return _at_each_sign(term, lambda sign: _plain(sign, context))


_INWARD = (term_by_term, chain_rule, product_rule, quotient_rule, one_point, known_derivative)
_TIDYING = (constant_out, collect)


def working(term: Term, context: Context) -> list[tuple[Rule, Term]]:
    """The lines that take all the derivatives in a formula, each with the rule that makes it."""
    lines: list[tuple[Rule, Term]] = []
    while signs := [part for part in term.walk() if isinstance(part, Derivative)]:
        line = next(((each, found) for each in _INWARD if (found := each.rewrite(term, context)) != term), None)
        if line is None:
            raise NoRule(signs[-1].body, signs[-1].variable)
        lines.append(line)
        term = line[1]
    return lines


def derivative(body: Term, variable: Term, context: Context) -> Term:
    """Without the working."""
    found = tidied(working(by(body, variable), context)[-1][1])
    for each in _TIDYING:
        found = each.rewrite(found, context)
    return found if degree(body, [symbol_of(variable)]) <= 2 else simplify.rewrite(found, context)


@rule
def differentiate(term: Term, context: Context) -> Term:
    """Every derivative is taken, with no working shown"""
    return innermost(term, lambda p: derivative(p.body, p.variable, context) if isinstance(p, Derivative) else None)


RULES = (*_INWARD, differentiate)
"""They see only the symbols that are written, so a definition that hides the variable must be put in first."""
