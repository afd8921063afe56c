"""Turns proofs, examples and counterexamples into verdicts. Only this module can call a claim proved."""

from collections.abc import Sequence
from dataclasses import replace

from flint import ctx

from derive import terms as t
from derive.errors import TooLarge
from derive.kernel.ambiguity import refuse_ambiguous
from derive.kernel.conditions import conditions
from derive.kernel.limits import Undecidable
from derive.kernel.proof import prove
from derive.kernel.search import Search
from derive.kernel.signs import Signs
from derive.kernel.survey import Survey
from derive.kernel.unfolding import Unfolding, unguarded
from derive.kernel.values import PRECISION, NoValue
from derive.kernel.verdict import Status, Verdict
from derive.terms import SCALAR, Context, Misfit, Relation, Sym, Term

ENOUGH_POINTS = 12
NOTHING = Context()
AT_ODDS = "the algebra and an exact example disagree, which is a fault in derive: please report this claim"


def judge(claim: Relation, context: Context = NOTHING, *, search: bool = True, effort: float = 1) -> Verdict:
    """The verdict on a claim, given the context's definitions and facts.

    Without `search`, a claim that is not proved is `unknown` at once. `effort` scales the work spent on looking for
    examples and counterexamples.
    """
    try:
        with ctx.workprec(PRECISION):
            return _Case(claim, context, effort).verdict(search)
    except Misfit as error:
        return Verdict(Status.REFUTED, claim, reason=f"the shapes do not fit: {error}")
    except Undecidable as error:
        return Verdict(Status.UNKNOWN, claim, reason=str(error), advice=error.advice)
    except TooLarge as error:
        return Verdict(Status.UNKNOWN, claim, reason=str(error))
    except RecursionError:
        return Verdict(Status.UNKNOWN, claim, reason="written out, the formula is nested too deeply")


def combine(claim: Relation, combination: Sequence[tuple[Term, Relation]], context: Context = NOTHING) -> Verdict:
    """The verdict on an equation said to be a combination of others: each premise comes with its multiplier.

    A matrix multiplies from the left. What a multiplier divides by is a condition. A wrong combination says nothing
    about the equation itself, which is then `unknown`.
    """
    relations = [claim, *[premise for _, premise in combination]]
    if any(relation.sign != "=" for relation in relations):
        return Verdict(Status.UNKNOWN, claim, reason="only equations can be combined")
    combined = t.add(*[t.Mul((factor, t.sub(premise.left, premise.right))) for factor, premise in combination])
    verdict = judge(Relation(t.sub(claim.left, claim.right), "=", combined), context, search=False)
    if verdict.status is Status.PROVED:
        return replace(verdict, claim=claim)
    return Verdict(Status.UNKNOWN, claim, reason=f"it is not that combination of the equations: {verdict.reason}")


class _Case:
    def __init__(self, claim: Relation, context: Context, effort: float) -> None:
        self.stated, self.context, self.effort = claim, context, effort
        self.unfolding = Unfolding(context)
        self.claim = self.unfolding.relation(claim)
        self.facts = self.unfolding.facts(context.facts)
        refuse_ambiguous((claim.left, claim.right), context, self.unfolding)
        if claim.sign in "<≤>≥" and self.claim.left.shape != SCALAR:
            raise Undecidable("matrices are compared with ≻ and ⪰, which say that the difference is definite")
        self.survey = Survey([self.claim.left, self.claim.right], self.facts)
        self.signs = Signs(self.facts, self.survey)

    def _search(self) -> Search:
        return Search(self.claim, self.survey, self.facts, self.effort)

    def _unknown(self, reason: str, advice: str = "") -> Verdict:
        return Verdict(Status.UNKNOWN, self.stated, reason=reason, advice=advice)

    def _is_unconditional(self) -> bool:
        return not self.facts and all(map(self.signs.show, conditions(self.survey.sides, self.survey)))

    def _without_example(self, finder: Search) -> Verdict:
        if finder.sampler.budget.left < 0:
            return self._unknown("finding an example takes more work than the kernel allows")
        return self._unknown(f"no example in general position gives both sides a value: {finder.obstacle}")

    def verdict(self, search: bool) -> Verdict:
        added = [] if self._is_true_arithmetic() else prove(self.claim, self.facts, self.signs)
        if added is not None:
            finder = self._search()
            example = finder.example(added)
            if example is not None and not finder.outcome(example):
                return self._unknown(AT_ODDS)
            # With nothing to meet, matrices too large to draw need no example.
            if example is not None or (finder.sampler.budget.left < 0 and self._is_unconditional()):
                return Verdict(Status.PROVED, self.stated, self._conditions(added))
            return self._without_example(finder)
        return self._tried() if search else self._unknown("no proof was found")

    def _is_true_arithmetic(self) -> bool:
        if self.survey.unknowns or self.survey.counts or self.survey.indices or self.survey.functions:
            return False
        try:
            return self._search().sampler.evaluation({}).holds(self.claim, certainly=True)
        except (NoValue, TooLarge):
            return False

    def _tried(self) -> Verdict:
        undeclared = [name for name in self.survey.functions if name not in self.context.functions]
        if undeclared:
            name = undeclared[0]
            reason = f"{Sym(name)} is an arbitrary function, and the claim does not follow for every function"
            return self._unknown(reason, rf"{name}(x) := \dots")
        finder = self._search()
        point = finder.counterexample()
        if point is not None:
            if any(isinstance(p, t.Apply) and [a.shape for a in p.args] != [SCALAR] for p in self.survey.parts):
                return self._unknown("the claim does not hold for every function of several numbers")
            if (undecided := self._if_commuting()) is not None:
                return undecided
            return Verdict(Status.REFUTED, self.stated, witness=finder.witness(finder.shrunk(point)))
        if not any(map(finder.is_general, finder.agreed)):
            return self._without_example(finder)
        if finder.sampler.budget.left < 0 and self.effort < 1:
            return self._unknown("no proof was found, and the search for a counterexample was cut short")
        varies = self.survey.unknowns or self.survey.counts
        # Random points would miss the one place where x ≠ 5 fails, and polynomials say little about every function.
        if self.claim.sign in "≠<>≻" or self.survey.functions or (varies and len(finder.agreed) < ENOUGH_POINTS):
            return self._unknown("no proof was found, and no counterexample")
        reason = (
            f"no proof was found; it holds at {len(finder.agreed)} points"
            if varies
            else "no proof was found; it holds to 60 digits"
        )
        return Verdict(Status.TESTED, self.stated, self._conditions(finder.sampler.implied), reason=reason)

    def _if_commuting(self) -> Verdict | None:
        """Undeclared capitals may be numbers, so AB = BA is not refuted until they are declared to be matrices."""
        capitals = [u for u in self.survey.unknowns if u.name in self.context.guessed and u.shape != SCALAR]
        capitals = [capital for capital in capitals if capital.shape.is_square]
        if len(capitals) < 2:
            return None
        finder = self._search()
        finder.sampler.commuting = capitals
        if finder.counterexample() is not None:
            return None
        names, size = ", ".join(capital.name for capital in capitals), capitals[0].shape.rows
        reason = f"it holds only if {', '.join(map(str, capitals))} commute, and they are not declared"
        return self._unknown(reason, rf"{names} \in \mathbb{{R}}^{{{size} \times {size}}}")

    def _conditions(self, added: Sequence[Relation]) -> tuple[Relation, ...]:
        """Those that the facts and signs do not settle, in the author's own names."""
        bound = {part.index for part in self.survey.parts if isinstance(part, t.Binder)}
        names = {body: name for body, name in self.unfolding.names.items() if body.parts}
        needed = conditions([self.claim.left, self.claim.right], self.survey) + list(added)
        kept = [c for c in needed if not self._settled(c, bound)]
        # x > 0 says x ≠ 0 and x ≥ 0 as well.
        kept = [c for c in kept if c.sign == ">" or replace(c, sign=">") not in kept]
        return tuple(dict.fromkeys(replace(c, left=unguarded(t.substitute(c.left, names))) for c in kept))

    def _settled(self, condition: Relation, bound: set[Sym]) -> bool:
        if not condition.left.free and not self.survey.functions:
            return True  # The example shows it.
        # A sum's index may share its name with a symbol that the facts speak of.
        if not condition.left.free.isdisjoint(bound.intersection(self.survey.unknowns + self.survey.counts)):
            return False
        inequalities = [fact for fact in self.facts if fact.sign != "="]
        if inequalities or any(isinstance(part, t.Call) and part.name == "exp" for part in condition.left.walk()):
            return prove(condition, inequalities, self.signs) == []
        return self.signs.show(condition)
