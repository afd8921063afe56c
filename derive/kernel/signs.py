"""Signs that show in a term as it is written: squares, norms, positive weights, XᵀWX + λI.

Every answer means "wherever the term has a value". "No" means only that it does not show.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive import terms as t
from derive.kernel.survey import Survey, upright
from derive.terms import SCALAR, Relation, Sym, Term


class Signs:
    def __init__(self, facts: Sequence[Relation], survey: Survey) -> None:
        self.survey = survey
        self.facts: list[tuple[Term, str]] = []
        for fact in map(upright, facts):
            if fact.sign == "=" or (fact.sign in ">≥" and fact.left.shape != SCALAR):
                continue
            self.facts.append((t.sub(fact.left, fact.right), fact.sign))
            bound = t.number_in(fact.right)
            if fact.sign in ">≥" and bound is not None and bound > 0:
                self.facts.append((fact.left, ">"))

    def _declared(self, term: Term, signs: str) -> bool:
        for known, sign in self.facts:
            if sign in signs and type(known) is type(term):
                wanted = _nameless(term)
                if any(_nameless(instance) == wanted for instance in self._instances(known, term)):
                    return True
        return False

    def _instances(self, known: Term, term: Term) -> Iterator[Term]:
        """v_i > 0 holds for v_j too."""
        yield known
        general = [symbol for symbol in known.free if symbol in self.survey.indices]
        if len(general) == 1 and all(general[0] not in part.parts for part in known.walk() if not _is_entry(part)):
            for index in {index for part in term.walk() if isinstance(part, t.Entry) for index in part.indices}:
                yield t.substitute(known, {general[0]: index})

    def positive(self, term: Term, strict: bool = True) -> bool:
        """> 0, or ≥ 0 if not `strict`; of a matrix, symmetric and positive (semi)definite."""
        if self._declared(term, ">≻" if strict else ">≻≥⪰"):
            return True
        if (least := self.survey.least(term)) is not None and (least > 0 or (least == 0 and not strict)):
            return True
        if self._by_form(term, strict):
            return True
        nonzero = term if term.shape == SCALAR else t.Call("det", term)
        return strict and self._declared(nonzero, "≠>") and self.positive(term, False)

    def _by_form(self, term: Term, strict: bool) -> bool:
        match term:
            case t.Const() | t.Identity() | t.Call("exp" | "cosh"):
                return True
            case t.Zero():
                return not strict and term.shape.is_square
            case t.Where(arg) | t.Transpose(arg) | t.Call("tr" | "det", arg) | t.Neg(t.Neg(arg)):
                return self.positive(arg, strict)
            case t.Call("abs" | "sqrt", arg) | t.Norm(arg):
                return not strict or self.nonzero(arg)
            case t.Add(parts):
                return all(self.positive(p, False) for p in parts) and (not strict or any(map(self.positive, parts)))
            case t.Div(top, bottom):
                return self.positive(top, strict) and self.positive(bottom, False)
            case t.Pow(base, exponent):
                literal = t.number_in(exponent)
                if base.shape == SCALAR and literal is not None and literal % 2 == 0:
                    return not strict or literal < 0 or self.nonzero(base)
                return self.positive(base, strict and (literal is None or literal > 0))
            case t.Binder(body, index, lower, upper):
                if any(index in known.free for known, _ in self.facts) and index not in self.survey.indices:
                    return False  # The facts speak of another symbol of this name.
                if index in self.survey.minimum:
                    body = t.substitute(body, {index: Sym(f"{index.name}′")})
                inhabited = getattr(term, "skip", None) is None and self.survey.never_negative(t.sub(upper, lower))
                return self.positive(body, strict) and (not strict or inhabited)
            case t.Mul(factors):
                return self._product(factors, strict)
        return False

    def _product(self, factors: Sequence[Term], strict: bool) -> bool:
        flat = t.mul(*map(_spread, factors))
        if isinstance(flat, t.Neg):
            return False
        if not isinstance(flat, t.Mul):
            return self.positive(flat, strict)
        numbers, chain = t.split_product(flat.factors)
        if len(numbers) == 1 and not chain and isinstance(numbers[0], t.Mul):
            return self._sandwich(numbers[0].factors, strict)
        for number in dict.fromkeys(numbers):
            if not self.positive(t.power(number, numbers.count(number)), strict):
                return False
        return not chain or self._sandwich(chain, strict)

    def _sandwich(self, chain: Sequence[Term], strict: bool) -> bool:
        """BᵀMB is as definite as M, if B has independent columns."""
        if len(chain) == 1:
            return self.positive(chain[0], strict)
        first, *middle, last = chain
        if _nameless(t.transpose(first)) != _nameless(last) or (middle and not self.positive(t.mul(*middle), strict)):
            return False
        if not strict:
            return True
        if last.shape.cols == t.ONE:
            return self.nonzero(last)
        gram = t.Mul((first, last))
        return self._declared(gram, "≻") or self._declared(t.Call("det", gram), "≠>") or self.invertible(last)

    def nonzero(self, term: Term) -> bool:
        if self._declared(term, "≠") or self._declared(t.neg(term), ">") or self.positive(term):
            return True
        match term:
            case t.Neg(arg) | t.Div(arg) | t.Pow(arg) | t.Where(arg) if term.shape == SCALAR:
                return self.nonzero(arg)
            case t.Mul(factors) if all(factor.shape == SCALAR for factor in factors):
                return all(map(self.nonzero, factors))
            case t.Call("det", arg):
                return self.invertible(arg)
        return isinstance(term, t.Ones)

    def invertible(self, matrix: Term) -> bool:
        if not matrix.shape.is_square:
            return False
        if matrix.shape == SCALAR:
            return self.nonzero(matrix)
        if self._declared(t.Call("det", matrix), "≠>") or self.positive(matrix):
            return True
        match matrix:
            case t.Pow(base, exponent):
                return (t.number_in(exponent) or 0) < 0 or self.invertible(base)
            case t.Neg(arg) | t.Transpose(arg) | t.Div(arg) | t.Where(arg):
                return self.invertible(arg)
            case t.Mul(factors):
                numbers, chain = t.split_product(factors)
                rest = [t.mul(*chain)] if numbers else chain
                return all(map(self.nonzero, numbers)) and all(map(self.invertible, rest))
        return False

    def show(self, relation: Relation) -> bool:
        """Whether an inequality shows once the terms that stand on both sides are struck out."""
        relation = upright(relation)
        if relation.sign == "=" or (relation.sign in ">≥" and relation.left.shape != SCALAR):
            return False
        left = _summands(relation.left)
        for part in _summands(relation.right):
            if twins := [k for k, other in enumerate(left) if _nameless(other) == _nameless(part)]:
                del left[twins[0]]
            else:
                left.append(t.neg(part))
        if self._declared(t.sub(relation.left, relation.right), relation.sign):
            return True
        gap = t.add(*left)
        return self.nonzero(gap) if relation.sign == "≠" else self.positive(gap, relation.sign in ">≻")


def _summands(term: Term) -> list[Term]:
    return [part for inner in term.terms for part in _summands(inner)] if isinstance(term, t.Add) else [term]


def _spread(term: Term) -> Term:
    """(AB)ᵀ as BᵀAᵀ, with no brackets left round a product."""
    match term:
        case t.Transpose(t.Mul(factors)):
            return t.mul(*[_spread(t.transpose(factor)) for factor in reversed(factors)])
        case t.Mul(factors):
            return t.mul(*map(_spread, factors))
    return term


def _is_entry(term: Term) -> bool:
    return isinstance(term, t.Entry)


def _nameless(term: Term, depth: int = 0) -> Term:
    """The term with its bound indices named by depth, so that Σᵢxᵢ and Σⱼxⱼ are equal."""
    if isinstance(term, t.Binder):
        index = Sym(f"#{depth}")
        term = replace(term, body=t.substitute(term.body, {term.index: index}), index=index)
        depth += 1
    return term.map(lambda part: _nameless(part, depth))
