"""Puts a written claim to the kernel. The reader says what it means, and the kernel whether it holds."""

from dataclasses import replace

from derive.kernel import Status, Verdict, judge
from derive.reader import Claim, Given, Reading, read_claim
from derive.reader.problem import is_capital
from derive.terms import SCALAR, Derivative, Matrix, Relation, Shape, Sym, number_in

_WORST_FIRST = (Status.REFUTED, Status.UNKNOWN, Status.TESTED, Status.PROVED)
_UNDRAWN = ("integer", "even", "odd", "prime", "composite", "noninteger", "irrational")


def verify(claim: object, given: Given = ()) -> Verdict:
    r"""Says whether a claim holds for every number of data points and every shape.

    `claim` is LaTeX or a SymPy relation, and `given` holds declarations such as `H := …` or `\lambda > 0`.
    The status is "proved", "tested", "refuted" or "unknown". A chain a = b = c gets the verdict of its weakest link.

    >>> verify(r"\sum_i (x_i - \bar x) = 0").status
    'proved'
    >>> verify(r"\sqrt{x^2} = x").status, verify(r"\sqrt{x^2} = x", given="x > 0").status
    ('refuted', 'proved')
    """
    standard = read_claim(claim, given)
    verdict = _weakest(standard)
    if verdict.status is Status.PROVED:
        return verdict
    if not isinstance(claim, str):
        return _within_assumptions(verdict, claim)
    if not _has_derivative(standard):
        return verdict
    # Books write the derivative of a vector by a vector either way round.
    jacobian = read_claim(claim, given, reading=Reading(layout="jacobian"))
    if jacobian == standard:
        return verdict
    return max(verdict, _weakest(jacobian), key=lambda each: (_rank(each), each.witness is not None))


def _has_derivative(claim: Claim) -> bool:
    terms = [side for each in (*claim.relations, *claim.context.facts) for side in (each.left, each.right)]
    terms += [definition.body for definition in claim.context.definitions]
    return any(isinstance(part, Derivative) for term in terms for part in term.walk())


def _within_assumptions(verdict: Verdict, claim: object) -> Verdict:
    """The kernel draws real numbers, so its counterexample may miss what a SymPy symbol assumes, such as integer."""
    if verdict.witness is None or not hasattr(claim, "atoms"):
        return verdict
    import sympy

    from derive.bridge import from_sympy

    values = {name.name: value for name, value in verdict.witness.values if isinstance(name, Sym)}
    for symbol in sorted(claim.atoms(sympy.Symbol, sympy.IndexedBase), key=str):
        name = from_sympy(getattr(symbol, "label", symbol))
        value = values.get(name.name) if isinstance(name, Sym) else None
        cells = [] if value is None else value.parts if isinstance(value, Matrix) else [value]
        for number in [sympy.Rational(each) for each in map(number_in, cells) if each is not None]:
            for word in _UNDRAWN:
                if getattr(symbol, f"is_{word}") and not getattr(number, f"is_{word}"):
                    reason = f"it fails where {name} is {value}, but no counterexample was sought with {name} {word}"
                    return replace(verdict, status=Status.UNKNOWN, witness=None, reason=reason)
    return verdict


def _rank(verdict: Verdict) -> int:
    return _WORST_FIRST.index(verdict.status)


def _weakest(claim: Claim) -> Verdict:
    verdicts = [judge(relation, claim.context) for relation in claim.relations]
    weakest = min(verdicts, key=_rank)
    if len(verdicts) == 1 or weakest.status in (Status.REFUTED, Status.UNKNOWN):
        return weakest
    conditions = tuple(dict.fromkeys(condition for verdict in verdicts for condition in verdict.conditions))
    return replace(weakest, claim=_end_to_end(claim.relations) or weakest.claim, conditions=conditions)


def _end_to_end(links: tuple[Relation, ...]) -> Relation | None:
    joined = all(first.right == second.left for first, second in zip(links, links[1:], strict=False))  # noqa: RUF007
    return Relation(links[0].left, "=", links[-1].right) if joined and {link.sign for link in links} == {"="} else None


def shapes_in(verdict: Verdict) -> dict[Sym, Shape]:
    """The shapes that a claim about matrices was read with, which the user may not have declared."""
    symbols = sorted(verdict.claim.left.free | verdict.claim.right.free, key=lambda symbol: symbol.name)
    about_matrices = any(symbol.shape != SCALAR and is_capital(symbol.name) for symbol in symbols)
    return {symbol: symbol.shape for symbol in symbols if about_matrices}


def verdict_data(verdict: Verdict) -> dict[str, object]:
    """A verdict for `--json`; formulas are LaTeX."""
    witness = verdict.witness and {
        "values": {name.latex(): value.latex() for name, value in verdict.witness.values},
        "left": verdict.witness.left.latex(),
        "right": verdict.witness.right.latex(),
        "exact": verdict.witness.exact,
    }
    return {
        "status": verdict.status.value,
        "claim": verdict.claim.latex(),
        "shapes": {symbol.latex(): str(shape) for symbol, shape in shapes_in(verdict).items()},
        "conditions": [condition.latex() for condition in verdict.conditions],
        "counterexample": witness,
        "reason": verdict.reason,
        "advice": verdict.advice,
    }
