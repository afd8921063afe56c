"""The worked example and the picture of a fit to a user's table. The names of its columns are only ever text."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from derive.derivation import Derivation
from derive.errors import TooLarge
from derive.examples import plots
from derive.examples.numerals import exact, together
from derive.examples.page import Page
from derive.examples.results import inputs_of
from derive.examples.sample import Sample
from derive.examples.worked import MOST_POINTS, example
from derive.fitting.model import TableFit, rounded
from derive.options import Options
from derive.rules import minimize
from derive.steps import Figure, Panel, Premise, Series, phrase
from derive.terms import Sym

MOST_COEFFICIENTS = 4
_PREDICTORS = ("x", "z", "u", "v")


def table_notes(
    columns: Sequence[Sequence[Fraction]], names: Sequence[str], degree: int = 1, intercept: bool = True, **choices: Any
) -> Derivation:
    """The fit of the last column to the powers of the others, worked in exact fractions."""
    options, letters = Options.load(**choices), _PREDICTORS[: len(columns) - 1]
    if (size := (len(columns) - 1) * degree + intercept) > MOST_COEFFICIENTS:
        raise TooLarge(f"a worked example takes up to {MOST_COEFFICIENTS} coefficients, and this fit has {size}")
    if len(columns[-1]) > MOST_POINTS:
        raise TooLarge(f"a worked example takes up to {MOST_POINTS} rows, and this table has {len(columns[-1]):,}")
    basis = [f"{letter}_i" + (f"^{power}" if power > 1 else "") for letter in letters for power in range(1, degree + 1)]
    if len(basis) == 1:
        parts = {
            name: basis[0] * (name == options.slope) for name in options.names if intercept or name == options.slope
        }
    else:
        parts = {rf"\beta_{at}": each for at, each in enumerate(["", *basis]) if intercept or at}
    model = " - ".join(f"{name} {each}" for name, each in parts.items())
    loss = rf"\sum_{{i=1}}^{{{options.count}}} (y_i - {model})^2"
    derivation = minimize(loss, list(parts), **choices)
    inputs = inputs_of(replace(derivation, sections=()))  # Its lines are not shown.
    data = {symbol: exact(column) for symbol, column in zip(inputs.columns, columns, strict=True)}
    opening = Page("example.title")
    meanings = [
        phrase("example.stands-for", symbol=Sym(s.name), name=name) for s, name in zip(data, names, strict=True)
    ]
    opening.say("example.table", meanings=together(meanings), parameters=derivation.parameters)
    opening.write(next(block for block in derivation.blocks if isinstance(block, Premise)))
    worked = example(inputs, Sample(data, derivation.context), names)
    section = replace(worked, title=None, blocks=(*opening.done().blocks, *worked.blocks))
    return Derivation("fit", phrase("example.fit-of", name=names[-1]), (section,), options=options)


def table_figure(
    columns: Sequence[ArrayLike],
    names: Sequence[str],
    coefficients: Sequence[float],
    degree: int = 1,
    intercept: bool = True,
) -> Figure:
    """`coefficients` are those of each predictor's powers in turn, and then the intercept."""
    *xs, y = (np.asarray(column, dtype=np.float64) for column in columns)

    def model(*at: np.ndarray) -> np.ndarray:
        powers = [x**power for x in at for power in range(1, degree + 1)] + [np.ones(len(at[0]))] * intercept
        return np.asarray(sum(each * column for each, column in zip(coefficients, powers, strict=True)))

    fitted = model(*xs)
    if len(xs) == 1:
        panels = (
            plots.fit_panel(xs[0], y, model, names, phrase("plot.fit")),
            plots.residual_panel(xs[0], y - fitted, names[0]),
        )
        return Figure("fit", phrase("plot.fit-and-residuals"), panels)
    ends, label = [fitted.min(), fitted.max()], phrase("plot.fitted", name=names[-1])
    layers = Series("points", plots.paired(fitted, y)), Series("line", plots.paired(ends, ends), accent=1)
    return Figure(
        "fit",
        phrase("plot.observed"),
        (Panel(layers, label, names[-1]), plots.residual_panel(fitted, y - fitted, label)),
    )


def save_plot(fit: TableFit, path: Path, force: bool, **choices: Any) -> None:
    # Only a picture needs matplotlib, which is slow to import.
    from derive.render.figures import save_figure

    figure = table_figure(rounded(fit.numbers), fit.columns.names, fit.exact.floats(), fit.degree, fit.intercept)
    save_figure(figure, path, force=force, **choices)


def save_worked(fit: TableFit, path: Path, force: bool, **choices: Any) -> None:
    columns = [list(map(Fraction, column)) for column in fit.numbers]
    table_notes(columns, fit.columns.names, fit.degree, fit.intercept, **choices).save(path, force=force, **choices)
