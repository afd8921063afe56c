"""Decides which formulas of a derivation are worth putting numbers through, and what they depend on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive import terms as t
from derive.derivation import Derivation
from derive.examples.inputs import Inputs
from derive.kernel import judge, unfold
from derive.kernel.survey import Survey
from derive.rules.matrices import column
from derive.steps import Premise, Step
from derive.terms import Context, Definition, Relation, Sym, Term, python_name

_LETTERS = {"gradient": "g", "hessian": "H"}


def solved(derivation: Derivation) -> Derivation:
    """With a definition of each name that a result goes by."""
    values: list[Definition] = []
    for name, term in _named_results(derivation):
        entries = [t.Entry(term, (t.num(k + 1),)) for k in range(len(name.parts))]
        pairs = zip(name.parts, entries, strict=True) if isinstance(name, t.Matrix) else [(name, term)]
        values += [Definition(head, body) for head, body in pairs if isinstance(head, Sym)]
    return replace(derivation, context=redefined(derivation.context, *values))


def redefined(context: Context, *definitions: Definition) -> Context:
    kept = [old for old in context.definitions if all(old.name != new.name for new in definitions)]
    return replace(context, definitions=(*kept, *definitions))


def _named_results(derivation: Derivation) -> list[tuple[Term, Term]]:
    """Each after its name: w, ∂E/∂w, H or the next iterate w⁺. One that has none stands for itself."""
    bodies: dict[Term, Term] = {d.head: d.body for d in derivation.context.definitions if isinstance(d.head, Sym)}
    names = {chain[-1].relation.right: chain[0].relation.left for chain in _chains(derivation)}
    names |= {body: head for head, body in bodies.items()}
    following = {
        python_name(p.name): replace(p, name=f"{p.name.partition('^')[0]}^{{+}}") for p in derivation.parameters
    }
    taken = {symbol.name for _, term in derivation.results for symbol in term.free}
    named: dict[Term, Term] = {}
    for key, term in derivation.results:
        if isinstance(key, Sym):
            named[key] = term
        elif term in bodies:
            named[term] = bodies[term]
        elif derivation.update is not None and key in following:
            named[following[key]] = term
        elif term == derivation.update:
            name = column(list(following.values()))
            is_definable = isinstance(name, Sym) or all(part.shape == t.SCALAR for part in name.parts)
            shorter = t.substitute(term, {body: head for head, body in named.items() if body.parts})
            named[name if is_definable else shorter] = shorter
        else:
            letter = _LETTERS.get(key, "")
            named[names.get(term, Sym(letter, term.shape) if letter and letter not in taken else term)] = term
    return list(named.items())


def _chains(derivation: Derivation) -> list[list[Step]]:
    """The runs of proved equalities."""
    chains: list[list[Step]] = []
    for step in derivation.steps:
        if step.continues and chains:
            chains[-1].append(step)
        else:
            chains.append([step])
    return [chain for chain in chains if all(step.verdict and step.relation.sign == "=" for step in chain)]


def shown_terms(derivation: Derivation) -> set[Term]:
    """All that stands in its lines, down to the symbols."""
    lines = [block.statement for block in derivation.blocks if isinstance(block, Premise)]
    lines += [step.relation for step in derivation.steps]
    sides = [
        side for line in lines for side in ((line.left, line.right) if isinstance(line, Relation) else [line.body])
    ]
    return {part for side in sides for part in side.walk()}


def identities(derivation: Derivation) -> list[Relation]:
    """The two ends of each chain of equalities that holds for all values, and so for any that we try."""
    ends = [Relation(chain[0].relation.left, "=", chain[-1].relation.right) for chain in _chains(derivation)]
    context = derivation.context
    return [each for each in dict.fromkeys(ends) if judge(each, context, search=False) and _has_values(each, context)]


def _has_values(identity: Relation, context: Context) -> bool:
    return not Survey([unfold(identity.left, context), unfold(identity.right, context)], []).functions


def formulas(derivation: Derivation) -> list[tuple[Term, Term]]:
    """What the derivation found: each formula, after the name that it goes by or else after itself."""
    if derivation.results:
        return _named_results(derivation)
    return [(each.left, each.right) for each in identities(derivation) if each.right.free]


def inputs_of(derivation: Derivation) -> Inputs:
    """All that the results need. The parameters of a minimum are not among them."""
    if derivation.kind == "minimum":
        inputs = Inputs.of(derivation, [derivation.loss], without=derivation.parameters)
        return replace(inputs, terms=tuple(unfold(term, solved(derivation).context) for _, term in derivation.results))
    return Inputs.of(solved(derivation), [derivation.loss, *[side for pair in formulas(derivation) for side in pair]])


def named_parts(terms: Sequence[Term], context: Context) -> list[tuple[Term, Term]]:
    """The means and the defined names that these terms use, each with its formula and after those that it needs."""
    bodies: dict[Term, Term] = {each.head: each.body for each in context.definitions if isinstance(each.head, Sym)}
    pointwise = {each.head.base: each.body for each in context.definitions if isinstance(each.head, t.Entry)}
    found: dict[Term, Term] = {}

    def visit(term: Term) -> None:
        if term in bodies and term not in found:
            visit(bodies[term])
            found[term] = bodies[term]
        elif term in pointwise:
            visit(pointwise[term])
        elif not isinstance(term, t.Derivative):
            for part in term.parts:
                visit(part)
            if isinstance(term, t.Mean) and term.lower == t.UNITY:
                found.setdefault(term, term)

    for term in terms:
        visit(term)
    # Once more, in the order in which the derivation brought the names in.
    needed = [name for name in bodies if name in found]
    found.clear()
    for term in (*needed, *terms):
        visit(term)
    return list(found.items())


def sums_in(terms: Sequence[Term]) -> Iterator[t.Sum]:
    """Those of numbers, over all the points, that do not stand inside another."""
    for term in terms:
        if not isinstance(term, t.Binder):
            yield from sums_in(term.parts)
        elif isinstance(term, t.Sum) and term.shape == t.SCALAR and term.lower == t.UNITY and term.skip is None:
            yield term
