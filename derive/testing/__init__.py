r"""For test suites: assertions that show their counterexample, regression data for Hypothesis, and ready properties.

Only the strategies and the properties need Hypothesis, which the `testing` extra installs.

>>> assert_proved(r"\sum_i (x_i - \bar x) = 0")
>>> assert_computes(lambda x: x.sum() / len(x), r"\bar x")
"""

from derive.testing.assertions import assert_computes, assert_holds, assert_proved, assert_refuted
from derive.testing.properties import (
    assert_exact_recovery,
    assert_least_squares,
    assert_orthogonal_residuals,
    assert_permutation_invariant,
    assert_scale_equivariant,
    assert_shift_equivariant,
)
from derive.testing.strategies import exact_data, regression_data

__all__ = [
    "assert_computes",
    "assert_exact_recovery",
    "assert_holds",
    "assert_least_squares",
    "assert_orthogonal_residuals",
    "assert_permutation_invariant",
    "assert_proved",
    "assert_refuted",
    "assert_scale_equivariant",
    "assert_shift_equivariant",
    "exact_data",
    "regression_data",
]
