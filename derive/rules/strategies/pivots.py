"""Decides what must be assumed of a number or matrix before dividing by it, and says that in a student's words."""

from derive import terms as t
from derive.errors import InputError
from derive.kernel import Status, judge
from derive.rules.algebra import meaning
from derive.rules.monomials import monomial
from derive.rules.proof import Proof
from derive.steps import Phrase, phrase
from derive.terms import SCALAR, Relation, Term


class Singular(InputError):
    """A pivot is zero whatever the data are."""


class Indefinite(InputError):
    """A pivot is negative whatever the data are."""


def require(proof: Proof, pivot: Term, definite: bool, words: Phrase | None = None, key: str = "") -> None:
    """Makes sure that the pivot can be divided by. If `definite`, it is known not to be negative; else it must not be.

    `words` say when it is zero, where its form does not show that. `key` is a sentence to say in place of the usual.
    """
    context, is_matrix = proof.context, pivot.shape != SCALAR
    if t.is_zero(pivot) or (pivot.free and judge(Relation(pivot, "=", t.zero(pivot.shape)), context).status in _TRUE):
        raise Singular
    positive = Relation(pivot, "≻" if is_matrix else ">", t.NOUGHT)
    if proof.knows(pivot, positive.sign):
        if isinstance(pivot, t.Add) and pivot.free:
            proof.say("pivot.invertible" if is_matrix else "pivot.positive")
            proof.show(positive, "positive", phrase("reason.definite") if is_matrix else None)
        return
    if not definite:
        if proof.knows(t.neg(pivot), "⪰" if is_matrix else "≥"):
            raise Indefinite
        proof.say("pivot.must-be-definite" if is_matrix else "pivot.must-be-positive", fact=positive)
        proof.assume(positive)
        return
    core = _core(pivot, proof)
    condition = Relation(t.Call("det", core) if is_matrix else core, "≠", t.NOUGHT)
    if not proof.knows(condition.left, "≠"):
        if is_matrix and _is_thin(core):
            raise Singular
        words = words or _when_zero(core, proof)
        kind = ("matrix" if is_matrix else "number") + ("-because" if words else "")
        proof.say(key or f"pivot.{kind}", pivot=core, fact=condition, **({"words": words} if words else {}))
        proof.assume(condition)


_TRUE = (Status.PROVED, Status.TESTED)


def _core(pivot: Term, proof: Proof) -> Term:
    """Without the factors that are positive anyway."""
    whole = monomial(pivot)
    doubtful, _ = whole.parted(lambda base: not proof.knows(base, ">"))
    return t.mul(*[base for base, exponent in doubtful.powers if exponent > 0], *whole.chain)


def _is_thin(matrix: Term) -> bool:
    """Whether it is a product such as a aᵀ, of rank one."""
    return any(factor.shape.cols == t.ONE for factor in monomial(matrix).chain)


def _when_zero(pivot: Term, proof: Proof) -> Phrase | None:
    """Only for a sum of squares with positive weights, where it is exactly so."""
    whole = monomial(meaning(pivot, proof.context) or pivot)
    if len(whole.chain) >= 2 and t.transpose(whole.chain[0]) == whole.chain[-1]:
        middle = whole.chain[1:-1]
        if not middle or proof.knows(t.mul(*middle), "≻"):
            last = whole.chain[-1]
            if isinstance(last, t.Transpose):
                return phrase("zero.rows", matrix=last.arg)
            return phrase("zero.columns", matrix=last)
    if not isinstance(total := whole.term, t.Sum):
        return None
    body = monomial(total.body)
    squares, weight = body.parted(lambda base: not proof.knows(base, ">"))
    if len(body.chain) == 2 and not squares.powers and isinstance(body.chain[0], t.Entry):
        return phrase("zero.span", values=body.chain[0]) if body.chain[1] == t.Transpose(body.chain[0]) else None
    match [power for power in squares.powers if power[1] > 0]:
        case [(t.Add((value, t.Neg(mean))), 2)] if total.index not in mean.free and not weight.chain:
            is_mean = isinstance(mean, t.Mean) or isinstance(meaning(mean, proof.context), t.Div)
            return phrase("zero.equal", values=value) if is_mean else None
        case [(value, exponent)] if exponent % 2 == 0 and not weight.chain:
            return phrase("zero.zero", values=value)
    return None
