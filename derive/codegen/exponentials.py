"""Rewrites logarithms and quotients of sums of exponentials so that no part overflows unless the whole does.

Such a term is positive, so it is worked out through its logarithm. What remains are logarithms of plain sums of
exponentials, which the emitter writes with `np.logaddexp`: 1/(1 + e^u) becomes exp(−log(e^0 + e^u)).
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from derive import terms as t
from derive.codegen.indices import distinct
from derive.codegen.polynomials import gathered
from derive.terms import Term


def stabilised(term: Term) -> Term:
    if not _has_exponential(term):
        return term
    if isinstance(term, t.Call) and term.name == "log" and (whole := _logarithm(term.arg)) is not None:
        return whole
    if isinstance(term, t.Mul | t.Div | t.Pow | t.Add) and term.shape == t.SCALAR:
        factors = [
            (factor, power, _logarithm(factor) if _has_exponential(factor) else None)
            for factor, power in _factors(term)
        ]
        if any(power < 0 and log is not None and isinstance(factor, t.Add | t.Sum) for factor, power, log in factors):
            rest = [(stabilised(factor), power) for factor, power, log in factors if log is None]
            exponent = gathered([t.mul(t.num(power), log) for _, power, log in factors if log is not None])
            top = t.mul(*[t.power(factor, power) for factor, power in rest if power > 0], t.Call("exp", exponent))
            return t.div(top, t.mul(*[t.power(factor, -power) for factor, power in rest if power < 0]))
    return term.map(stabilised)


def exponent_of(term: Term) -> Term | None:
    match term:
        case t.Call("exp", exponent) | t.Pow(t.Const("e"), exponent):
            return exponent
    return None


def _has_exponential(term: Term) -> bool:
    return any(exponent_of(part) is not None for part in distinct([term]))


def _factors(term: Term, power: Fraction = Fraction(1)) -> Iterator[tuple[Term, Fraction]]:
    match term:
        case t.Mul(factors) if all(factor.shape == t.SCALAR for factor in factors):
            for factor in factors:
                yield from _factors(factor, power)
        case t.Div(top, bottom):
            yield from _factors(top, power)
            yield from _factors(bottom, -power)
        case t.Neg(arg) if arg != t.UNITY:
            yield t.num(-1), power
            yield from _factors(arg, power)
        case t.Pow(base, exponent) if base.free and (times := t.number_in(exponent)) and times.denominator == 1:
            yield from _factors(base, power * times)
        case t.Add((t.UNITY, t.Neg(t.Div(part, t.Add(parts) as whole)))) if part in parts and _has_exponential(whole):
            # 1 − σ is the share of the other terms, and the subtraction would round it to 0.
            at = parts.index(part)
            yield from _factors(t.Div(t.add(*parts[:at], *parts[at + 1 :]), whole), power)
        case _:
            yield term, power


def _logarithm(term: Term) -> Term | None:
    """The logarithm of a term that is built from exponentials and positive numbers alone."""
    if (exponent := exponent_of(term)) is not None:
        return stabilised(exponent)
    if term == t.UNITY or isinstance(term, t.Ones):
        return t.zero(term.shape)
    if term.shape == t.SCALAR and (factors := list(_factors(term))) != [(term, Fraction(1))]:
        if not (logs := _logarithms([factor for factor, _ in factors])):
            return None
        return gathered([t.mul(t.num(power), log) for (_, power), log in zip(factors, logs, strict=True)])
    match term:
        case t.Num(value) if value > 0:
            return t.Call("log", term)
        case t.Add(parts) if logs := _logarithms(list(parts)):
            return t.Call("log", t.Add(tuple(t.Call("exp", log) for log in logs)))
        case t.Sum(body) if (inner := _logarithm(body)) is not None:
            return t.Call("log", replace(term, body=t.Call("exp", inner)))
    return None


def _logarithms(terms: list[Term]) -> list[Term]:
    """The logarithm of every term, or of none."""
    logs = [log for log in map(_logarithm, terms) if log is not None]
    return logs if len(logs) == len(terms) else []
