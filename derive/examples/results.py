"""Decides which formulas of a derivation are worth putting numbers through, and what they depend on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive import terms as t
from derive.derivation import Derivation
from derive.examples.inputs import Inputs
from derive.kernel import judge, unfold
from derive.kernel.survey import Survey
from derive.steps import Step
from derive.terms import Context, Definition, Relation, Sym, Term


def solved(derivation: Derivation) -> Derivation:
    """With each result that is the value of a symbol among its definitions."""
    values = [Definition(key, term) for key, term in derivation.results if isinstance(key, Sym)]
    kept = [old for old in derivation.context.definitions if all(old.head != new.head for new in values)]
    return replace(derivation, context=replace(derivation.context, definitions=(*kept, *values)))


def identities(derivation: Derivation) -> list[Relation]:
    """The two ends of each chain of equalities that holds for all values, and so for any that we try."""
    chains: list[list[Step]] = []
    for step in derivation.steps:
        if step.continues and chains:
            chains[-1].append(step)
        else:
            chains.append([step])
    ends = [
        Relation(chain[0].relation.left, "=", chain[-1].relation.right)
        for chain in chains
        if all(step.verdict and step.relation.sign == "=" for step in chain)
    ]
    context = derivation.context
    return [each for each in dict.fromkeys(ends) if judge(each, context, search=False) and _has_values(each, context)]


def _has_values(identity: Relation, context: Context) -> bool:
    return not Survey([unfold(identity.left, context), unfold(identity.right, context)], []).functions


def formulas(derivation: Derivation) -> list[tuple[Term, Term]]:
    """What the derivation found: each formula, after the name that it goes by or else after itself."""
    if derivation.results:
        return [(key if isinstance(key, Sym) else term, term) for key, term in derivation.results]
    return [(each.left, each.right) for each in identities(derivation) if each.right.free]


def inputs_of(derivation: Derivation) -> Inputs:
    """All that the results need. The parameters of a minimum are not among them."""
    if derivation.kind == "minimum":
        inputs = Inputs.of(derivation, [derivation.loss], without=derivation.parameters)
        return replace(inputs, terms=tuple(unfold(term, solved(derivation).context) for _, term in derivation.results))
    return Inputs.of(solved(derivation), [derivation.loss, *[term for _, term in formulas(derivation)]])


def named_parts(terms: Sequence[Term], context: Context) -> list[tuple[Term, Term]]:
    """The means and the defined names that these terms use, each with its formula and after those that it needs."""
    bodies: dict[Term, Term] = {each.head: each.body for each in context.definitions if isinstance(each.head, Sym)}
    found: dict[Term, Term] = {}

    def visit(term: Term) -> None:
        if term in bodies and term not in found:
            visit(bodies[term])
            found[term] = bodies[term]
        elif not isinstance(term, t.Derivative):
            for part in term.parts:
                visit(part)
            if isinstance(term, t.Mean) and term.lower == t.UNITY and term.shape == t.SCALAR:
                found.setdefault(term, term)

    for term in terms:
        visit(term)
    return list(found.items())


def sums_in(terms: Sequence[Term]) -> Iterator[t.Sum]:
    """Those of numbers, over all the points, that do not stand inside another."""
    for term in terms:
        if not isinstance(term, t.Binder):
            yield from sums_in(term.parts)
        elif isinstance(term, t.Sum) and term.shape == t.SCALAR and term.lower == t.UNITY and term.skip is None:
            yield term
