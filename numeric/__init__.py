"""Least squares on arrays: an exact referee, cross-checks, a regression that keeps its digits, and iteration.

Nothing here knows about formulas, so a cross-check shares no code with what it checks.

- `crosscheck` and `check_derivative` test a fitting function and a derivative.
- `exact_solve` fits in fractions, and `LinearRegression` to 13 digits at the speed of float64.
- `newton_root`, `newton_minimum` and `gradient_descent` each give a `Trace`.
- `datasets` has seeded data, and `as_array` and `as_data` check input.
"""

from numeric import datasets
from numeric.arrays import DataError, as_array, as_data, require_finite
from numeric.comparison import Method, correct_digits
from numeric.derivatives import DerivativeCheck, check_derivative
from numeric.exact import ExactFit, exact_solve
from numeric.iteration import gradient_descent, largest_stable_step, newton_minimum, newton_root
from numeric.regression import LinearRegression
from numeric.trace import Ending, Stationary, Trace
from numeric.verdict import CrossCheck, crosscheck

__all__ = [
    "CrossCheck",
    "DataError",
    "DerivativeCheck",
    "Ending",
    "ExactFit",
    "LinearRegression",
    "Method",
    "Stationary",
    "Trace",
    "as_array",
    "as_data",
    "check_derivative",
    "correct_digits",
    "crosscheck",
    "datasets",
    "exact_solve",
    "gradient_descent",
    "largest_stable_step",
    "newton_minimum",
    "newton_root",
    "require_finite",
]
