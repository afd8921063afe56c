"""Formulas that have one meaning as they stand and another for their author. Neither gets a verdict.

Each check can only turn a verdict into `unknown`, so none of them needs to be trusted.
"""

from collections.abc import Iterable

from derive import terms as t
from derive.kernel.limits import Undecidable
from derive.kernel.unfolding import Unfolding, parameters_of, symbol_of
from derive.terms import SCALAR, Context, Relation, Sym, Term

NOISE = (r"\epsilon", r"\varepsilon")
RESIDUALS = ("e", "r", *NOISE)


def refuse_ambiguous(sides: Iterable[Term], context: Context, unfolding: Unfolding) -> None:
    """`unfolding` has been through the sides already, and so through each definition that they use."""
    for term, _ in list(unfolding.known):
        if isinstance(term, t.Binder):
            _hidden_index(term, context)
        elif isinstance(term, t.Derivative):
            _constraint(term, context.facts)
            _model(term, context, unfolding)
        elif isinstance(term, t.Norm) and term.style == "2" and t.ONE not in term.arg.shape:
            raise Undecidable(f"{term} is the spectral norm, which the kernel does not know; write F for Frobenius's")
    for side in sides:
        if isinstance(side, t.Derivative):
            _unsaid_dependence(side, unfolding)
    _restricted_definition(context)


def _hidden_index(total: t.Binder, context: Context) -> None:
    """After r := y_i − w x_i, the sum Σ_i r could mean two things."""
    for definition in context.definitions:
        name, body, index = definition.head, definition.body, total.index
        if name in total.body.free and index in body.free and any(index in e.indices for e in _entries(body)):
            advice = f"{name.latex()}_{{{index.name}}} := {body.latex()}"
            raise Undecidable(f"{name} depends on the index {index} but does not show it", advice)


def _restricted_definition(context: Context) -> None:
    """x_i := 0 holds at every point, so it cannot be meant beside i ≥ 2."""
    indices: dict[Term, t.Definition] = {
        i: d for d in context.definitions if isinstance(d.head, t.Entry) for i in parameters_of(d)
    }
    for fact in context.facts:
        for index in (side for side in (fact.left, fact.right) if side in indices):
            raise Undecidable(f"{indices[index]} is taken for every {index}; it cannot be limited by {fact}")


def _constraint(derivative: t.Derivative, facts: Iterable[Relation]) -> None:
    """Given x + y = 1, the total derivative of xy by x is not y."""
    variable = derivative.variable
    for fact in facts:
        if fact.sign == "=" and derivative.style == "total":
            parts = [*fact.left.walk(), *fact.right.walk()]
            is_plain = all(part.shape == SCALAR and not isinstance(part, t.Derivative) for part in parts)
            if is_plain and variable in parts and any(other in parts for other in derivative.body.free - {variable}):
                raise Undecidable(f"{fact} ties {variable} to another symbol: define that one with :=")


def _model(derivative: t.Derivative, context: Context, unfolding: Unfolding) -> None:
    """Given y = Xβ + ε, the loss is still differentiated with y held fixed."""
    variable = symbol_of(derivative.variable)
    for model in context.definitions:
        noise = {symbol for symbol in model.body.free if symbol.name in NOISE} - derivative.body.free
        is_model = model.name in ("y", "Y") and variable in model.body.free
        if is_model and noise & unfolding(derivative.body, frozenset({variable})).free:
            raise Undecidable(f"{model} makes the data depend on {variable}: leave it out to hold them fixed")


def _unsaid_dependence(derivative: t.Derivative, unfolding: Unfolding) -> None:
    """∂/∂w Σeᵢ² is 0 as it stands, but its author means residuals that depend on w."""
    variable = symbol_of(derivative.variable)
    body = unfolding(derivative.body, frozenset({variable}))
    if isinstance(variable, Sym) and variable not in body.free:
        # The β_j of a penalty are counted from 1, and so leave β_0 out.
        counted = {entry.base for entry in _entries(body)} if variable.name.endswith("_0") else set()
        for other in sorted(body.free, key=lambda symbol: symbol.name):
            if other in counted and variable.name == f"{other.name}_0":
                continue
            if _may_depend(other.name, variable.name):
                reason = f"nothing says how {other} depends on {derivative.variable}"
                raise Undecidable(reason, rf"{other.name} := \dots")


def _may_depend(name: str, variable: str) -> bool:
    """A fitted value, a residual, or a part or the whole of the variable, such as w_1 beside w."""
    (letter, *script), (own, *own_script) = name.lower().split("_", 1), variable.lower().split("_", 1)
    is_kin = name == variable or (letter == own and bool(script) != bool(own_script))
    return is_kin or name.startswith(r"\hat") or name in RESIDUALS


def _entries(term: Term) -> list[t.Entry]:
    return [part for part in term.walk() if isinstance(part, t.Entry)]
