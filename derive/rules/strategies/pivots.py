"""Decides what must be assumed of a number or matrix before dividing by it, and says that in a student's words."""

from derive import terms as t
from derive.errors import InputError
from derive.kernel import Status, judge
from derive.rules.algebra import common_factor, meaning
from derive.rules.monomials import addends, monomial
from derive.rules.proof import Proof
from derive.steps import Phrase, phrase
from derive.terms import SCALAR, Context, Relation, Term


class Singular(InputError):
    """A pivot is zero whatever the data are."""


class Indefinite(InputError):
    """A pivot is negative whatever the data are."""


def require(proof: Proof, pivot: Term, definite: bool, words: Phrase | None = None) -> None:
    """Makes sure that the pivot can be divided by. If `definite`, it is known not to be negative; else it must not be.

    `words` say when it is zero, if its form does not show that.
    """
    context, is_matrix = proof.context, pivot.shape != SCALAR
    if is_singular(pivot, context):
        raise Singular
    positive = Relation(pivot, "≻" if is_matrix else ">", t.NOUGHT)
    if proof.knows(pivot, positive.sign):
        if isinstance(pivot, t.Add) and pivot.free and (verdict := judge(positive, context, search=False)):
            proof.say("pivot.invertible" if is_matrix else "pivot.positive", pivot=pivot)
            proof.step("positive", positive, verdict, phrase("reason.definite") if is_matrix else None)
        proof.lemmas.append(positive)
        return
    core = core_of(pivot, proof)
    if not definite:
        core = t.neg(core) if monomial(_factored(pivot)).coefficient < 0 else core
        if _seems_true(Relation(t.neg(core), "⪰" if is_matrix else "≥", t.NOUGHT), context):
            raise Indefinite
        positive = Relation(core, positive.sign, t.NOUGHT)
        again = any(condition.sign == ">" for condition in proof.conditions)
        proof.say(f"pivot.must-{'also' if again else 'be-definite' if is_matrix else 'be-positive'}", fact=positive)
        proof.assume(positive)
        return
    condition = invertible(core)
    if not proof.knows(condition.left, "≠"):
        words = _when_zero(core, proof) or words
        kind = ("matrix" if is_matrix else "number") + ("-because" if words else "")
        proof.say(f"pivot.{kind}", pivot=core, fact=condition, **({"words": words} if words else {}))
        proof.assume(condition)


def is_singular(pivot: Term, context: Context) -> bool:
    """Whether it is zero, or a matrix of too low a rank such as a aᵀ, whatever the data are."""
    if pivot.shape != SCALAR and any(_is_less(factor.shape.cols, pivot.shape.cols) for factor in monomial(pivot).chain):
        return True
    measure = t.Call("det", pivot) if isinstance(pivot, t.Matrix) else pivot
    return _seems_true(Relation(measure, "=", t.zero(measure.shape)), context)


def _is_less(size: t.Dim, other: t.Dim) -> bool:
    return size == t.ONE or (size.letters == other.letters and size.constant < other.constant)


def _seems_true(claim: Relation, context: Context) -> bool:
    """Enough for refusing to go on, which claims no result."""
    return judge(claim, context).status in (Status.PROVED, Status.TESTED)


def invertible(pivot: Term) -> Relation:
    return Relation(pivot if pivot.shape == SCALAR else t.Call("det", pivot), "≠", t.NOUGHT)


def _factored(pivot: Term) -> Term:
    return common_factor(addends(pivot)) if pivot.shape == SCALAR else pivot


def core_of(pivot: Term, proof: Proof) -> Term:
    """Without the factors that are positive anyway."""
    whole = monomial(_factored(pivot))
    doubtful, _ = whole.parted(lambda base: not proof.knows(base, ">"))
    return t.mul(*[base for base, exponent in doubtful.powers if exponent > 0], *whole.chain)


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
    if len(body.chain) == 2 and not squares.powers and body.chain[0].shape.cols == t.ONE:
        return phrase("zero.span", values=body.chain[0]) if body.chain[1] == t.Transpose(body.chain[0]) else None
    match [power for power in squares.powers if power[1] > 0]:
        case [(t.Add((value, t.Neg(mean))), 2)] if total.index not in mean.free and not weight.chain:
            is_mean = isinstance(mean, t.Mean) or isinstance(meaning(mean, proof.context), t.Div)
            return phrase("zero.equal", values=value) if is_mean else None
        case [(value, exponent)] if exponent % 2 == 0 and not weight.chain:
            return phrase("zero.zero", values=value)
    return None
