"""The rules of means and centred sums, and the one that turns a sum over components into a product of vectors."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from derive import terms as t
from derive.rules.algebra import collected, common_factor, tidied
from derive.rules.monomials import Monomial, addends, expanded, monomial, product, size_of, total
from derive.rules.rule import innermost, outermost, replaced, rule
from derive.terms import Context, Term


def mean_over(binder: t.Binder, body: Term) -> t.Mean:
    return t.Mean(body, binder.index, binder.lower, binder.upper)


def sum_over(binder: t.Binder, body: Term) -> t.Sum:
    return t.Sum(body, binder.index, binder.lower, binder.upper, style=getattr(binder, "style", "full"))


def takes_bar(binder: t.Binder) -> bool:
    """Whether it runs over all the data, as a bar does."""
    return binder.lower == t.UNITY and isinstance(binder.upper, t.Sym) and getattr(binder, "skip", None) is None


def style_of(term: Term) -> Literal["sub", "sup"]:
    """Whether its data is written xᵢ or x⁽ⁱ⁾."""
    return "sup" if any(isinstance(part, t.Entry) and part.style == "sup" for part in term.walk()) else "sub"


def in_style(term: Term, style: Literal["sub", "sup"], only: str = "sub") -> Term:
    """With the index of data set in another way. `outermost` would not do, as it takes a new spelling for no change."""
    if isinstance(term, t.Entry) and term.style == only:
        return replace(term, style=style)
    return term.map(lambda part: in_style(part, style, only))


def with_means(term: Term, chosen: Callable[[Term], bool], context: Context) -> Term:
    """Writes the sums of the chosen summands as n times their means, and gathers the n."""

    def mean(part: Term) -> Term | None:
        if isinstance(part, t.Sum) and takes_bar(part) and chosen(part.body):
            return t.mul(size_of(part), mean_over(part, part.body))
        return None

    def gathered(part: Term) -> Term | None:
        if isinstance(part, t.Add) and part not in untouched:
            return common_factor(collected(addends(part), context), matrices=False)
        return None

    untouched = set(term.walk())
    changed = outermost(term, mean)
    return term if changed == term else tidied(innermost(tidied(changed), gathered))


@rule
def means(term: Term, context: Context) -> Term:
    """Σ xᵢ = n x̄"""
    return with_means(term, lambda body: isinstance(body, t.Entry), context)


def without_means(term: Term, chosen: Callable[[Term], bool]) -> Term:
    """Writes the chosen means as sums."""

    def local(part: Term) -> Term | None:
        if isinstance(part, t.Mean) and chosen(part):
            return t.mul(t.div(t.UNITY, size_of(part)), sum_over(part, in_style(part.body, "sub", only="bare")))
        return None

    return outermost(term, local)


@rule
def mean_as_sum(term: Term, context: Context) -> Term:
    """x̄ = (1/n) Σ xᵢ"""
    return without_means(term, lambda _: True)


@rule
def centre(term: Term, context: Context) -> Term:
    """Σ xᵢyᵢ − n x̄ ȳ = Σ (xᵢ − x̄)(yᵢ − ȳ)"""

    def local(part: Term) -> Term | None:
        if not isinstance(part, t.Add):
            return None
        parts = addends(part)
        for correction in parts:
            bars, rest = correction.parted(lambda base: isinstance(base, t.Mean))
            pair = [base for base, k in bars.powers for _ in range(k)] or list(rest.chain)
            found = [
                bar for each in pair if isinstance(bar := each.arg if isinstance(each, t.Transpose) else each, t.Mean)
            ]
            if len(pair) != 2 or len(found) != 2 or found[0].parts[1:] != found[1].parts[1:]:
                continue
            scale = -(rest if bars.powers else replace(rest, chain=())) * monomial(size_of(found[0])) ** -1
            values = product(*[replaced(each, {bar: bar.body}) for each, bar in zip(pair, found, strict=True)])
            raw = scale * monomial(sum_over(found[0], values))
            for match in parts:
                if (match.coefficient, match.kind) == (raw.coefficient, raw.kind):
                    binder = next(each for each in match.term.walk() if isinstance(each, t.Sum))
                    shifts: dict[Term, Term] = {
                        bar: t.Add((in_style(bar.body, style_of(binder), "bare"), t.Neg(bar))) for bar in found
                    }
                    centred = scale * monomial(sum_over(binder, product(*[replaced(each, shifts) for each in pair])))
                    rest_of_sum = total(centred if each is match else each for each in parts if each is not correction)
                    return local(rest_of_sum) or rest_of_sum
        return None

    return innermost(term, local)


@rule
def deviations(term: Term, context: Context) -> Term:
    """Σ (xᵢ − x̄) = 0"""

    def local(part: Term) -> Term | None:
        match part:
            case t.Sum(t.Add((value, t.Neg(bar)))) if takes_bar(part) and bar == mean_over(part, value):
                return t.zero(part.shape)
        return None

    return outermost(term, local)


@rule
def as_vectors(term: Term, context: Context) -> Term:
    """Σⱼ aⱼ bⱼ = aᵀb"""
    return with_vectors(term, lambda _: True)


def with_vectors(term: Term, chosen: Callable[[Term], bool]) -> Term:
    """Writes the chosen sums of a product of two components as a product of their vectors."""

    def local(part: Term) -> Term | None:
        if not (isinstance(part, t.Sum) and part.lower == t.UNITY and part.skip is None and chosen(part)):
            return None
        inside, outside = monomial(part.body).parted(lambda base: part.index in base.free)
        pair = [_vector_of(base, part) for base, k in inside.powers for _ in range(k if k > 0 else 3)]
        vectors = [vector for vector in pair if vector is not None]
        if outside.chain or len(vectors) != len(pair) or len(pair) not in (1, 2):
            return None
        left, right = vectors if len(pair) == 2 else (t.Ones(vectors[0].shape.rows), vectors[0])
        if isinstance(right, t.Entry):
            left, right = right, left
        joined = t.power(t.Norm(left), 2) if left == right else t.mul(t.transpose(left), right)
        return (outside * monomial(joined)).term

    return innermost(term, local)


def _vector_of(component: Term, binder: t.Sum) -> Term | None:
    """The vector whose entries the component runs through."""
    if isinstance(component, t.Entry) and component.indices[-1] == binder.index and component.shape == t.SCALAR:
        rest = component.indices[:-1]
        vector = replace(component, indices=rest) if rest else component.base
        return vector if binder.index not in vector.free and t.count(vector.shape.rows) == binder.upper else None
    if isinstance(component, t.Add):
        parts = [part.parted(lambda base: binder.index in base.free) for part in expanded(component, sums=False)]
        vectors = [_vector_of(inside.term, binder) for inside, _ in parts]
        found = [outside * Monomial(chain=(v,)) for (_, outside), v in zip(parts, vectors, strict=True) if v]
        return total(found) if len(found) == len(parts) else None
    return None
