"""Decides whether what SymPy makes of a formula is worth a line: only if it is shorter."""

from dataclasses import replace

from derive import terms as t
from derive.rules import proposals
from derive.rules.algebra import collected, constant_out, holds, in_each_sum, multiplied_out
from derive.rules.monomials import Monomial, addends, expanded, monomial, total
from derive.rules.rule import rule, size
from derive.terms import Context, Term

_LARGEST_FACTORED, _LARGEST_EXPANDED = 150, 25
_WORTH_REWRITING = 0.8
"""Factoring or multiplying out hides where a polynomial came from, so it must make it this much shorter."""


@rule
def simplify(term: Term, context: Context) -> Term:
    """a/b + c/d = (ad + bc)/(bd), in lowest terms, where that is shorter"""

    def shortest(part: Term) -> Term:
        if isinstance(part, t.Matrix) or size(part) > _LARGEST_FACTORED or _has_high_power(part):
            return part
        # The numbers in front of each product of matrices are one fraction. Sums stay apart, as they were worked out.
        groups: dict[Monomial, list[Monomial]] = {}
        for each in expanded(part, lambda bracket: bracket is part or _is_compound(bracket), sums=False):
            sums, rest = each.parted(lambda base: isinstance(base, t.Sum))
            groups.setdefault(replace(sums, chain=each.chain), []).append(replace(rest, chain=()))
        proposed = []
        for shared, numbers in groups.items():
            plain = total(collected(numbers, context))
            # SymPy is not told that |u|² is u², and so misses that the second derivative of |u| is zero.
            has_modulus = any(isinstance(each, t.Call) and each.name == "abs" for each in plain.walk())
            if has_modulus and holds(t.Relation(plain, "=", t.NOUGHT), context):
                continue
            has_fractions = any(isinstance(inner, t.Div) and inner.bottom.free for inner in plain.walk())
            forms = [] if has_fractions or size(plain) >= _LARGEST_EXPANDED else [multiplied_out(plain, context)]
            best = min([*forms, proposals.factored(plain)], key=size)
            best = best if size(best) < (1 if has_fractions else _WORTH_REWRITING) * size(plain) else plain
            proposed.append(best if shared == Monomial() else (monomial(best) * shared).term)
        whole = t.add(t.zero(part.shape), *proposed)
        return (
            whole if size(whole) < size(part) or (size(whole) <= size(part) + 2 and isinstance(part, t.Neg)) else part
        )

    return constant_out.rewrite(in_each_sum(term, shortest), context)


def _is_compound(bracket: Term) -> bool:
    """Whether it is a bracket round terms with matrices or sums in front of which stand numbers."""
    return any(part.powers and part.chain for part in addends(bracket)) or any(
        isinstance(base, t.Sum) and k > 0 for part in addends(bracket) for base, k in part.powers
    )


def _has_high_power(term: Term) -> bool:
    """Factoring multiplies out first."""
    exponents = [t.number_in(part.exponent) for part in term.walk() if isinstance(part, t.Pow)]
    return any(exponent is not None and abs(exponent) > 8 for exponent in exponents)
