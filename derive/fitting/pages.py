"""Saves a table's fit as a picture or as a worked example. What they show is left to `derive.examples`."""

from fractions import Fraction
from pathlib import Path
from typing import Any

from derive.examples import table_figure, table_notes
from derive.fitting.model import TableFit, rounded
from derive.render.figures import save_figure


def save_plot(fit: TableFit, path: Path, force: bool, **choices: Any) -> None:
    figure = table_figure(rounded(fit.numbers), fit.columns.names, fit.exact.floats(), fit.degree, fit.intercept)
    save_figure(figure, path, force=force, **choices)


def save_worked(fit: TableFit, path: Path, force: bool, **choices: Any) -> None:
    columns = [list(map(Fraction, column)) for column in fit.numbers]
    table_notes(columns, fit.columns.names, fit.degree, fit.intercept, **choices).save(path, force=force, **choices)
