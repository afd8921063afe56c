"""The kernel: all that must be trusted. It imports `derive.terms` and python-flint, never SymPy.

Read it in this order:

    unfolding, calculus                     definitions are put in and derivatives taken
    ambiguity                               formulas that their authors may mean otherwise
    survey, conditions, signs               what each symbol is, where a term has a value, which signs show
    ratios, functions, words, blocks,
    summation, algebra                      the normal form
    proof                                   when a normal form is zero, given the facts
    values, evaluation, sampling, search    exact values, examples and counterexamples
    judgement, observation                  the verdict on a claim, and on code that can only be run
"""

from derive.kernel.judgement import combine, judge
from derive.kernel.services import evaluate, examples, normal, unfold
from derive.kernel.values import NoValue, number_shown
from derive.kernel.verdict import Status, Verdict, Witness

__all__ = [
    "NoValue",
    "Status",
    "Verdict",
    "Witness",
    "combine",
    "evaluate",
    "examples",
    "judge",
    "normal",
    "number_shown",
    "unfold",
]
