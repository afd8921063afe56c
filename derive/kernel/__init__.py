"""The kernel: all that must be trusted. It imports `derive.terms` and python-flint, never SymPy.

judge(claim: Relation, context: Context = Context(), *, search: bool = True) -> Verdict
combine(claim: Relation, combination: Sequence[tuple[Term, Relation]], context) -> Verdict
normal(term: Term, context) -> Term
unfold(term: Term, context) -> Term
evaluate(term: Term, values: Mapping[Sym, Term], context) -> Term
"""

from derive.kernel.verdict import Status, Verdict, Witness

__all__ = ["Status", "Verdict", "Witness"]
