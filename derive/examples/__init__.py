"""Puts numbers through a derivation: worked examples, exercises, cross-checks, runs and the data of figures.

Each piece makes further sections, which are data. Wording and drawing are left to `render`, and arithmetic in floating
point to `numeric`.

    entered, inputs, drawing, starts    what a user gave, which symbols need values, and made-up values
    givens, substitution, linear        the data and its sums, a formula on numbers, and a system on numbers
    worked, model, exercise             whole examples in exact fractions, judged by the kernel
    landscape, fits, crosscheck         what was derived, beside methods that share nothing with it
    methods, runs, traces               Newton's method and gradient descent
    plots, tables, course, sections     figures, a user's table, the course's own examples, and their order
"""

from derive.examples.methods import gradient_descent, newton
from derive.examples.runs import Run
from derive.examples.sections import accompanied, practised, with_example, with_exercise
from derive.examples.tables import table_figure, table_notes

__all__ = [
    "Run",
    "accompanied",
    "gradient_descent",
    "newton",
    "practised",
    "table_figure",
    "table_notes",
    "with_example",
    "with_exercise",
]
