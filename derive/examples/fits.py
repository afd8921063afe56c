"""Holds a derived minimiser against an exact solve and NumPy's solve of the normal equations, in a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

import numeric
from derive.errors import Disagreement
from derive.examples.inputs import Inputs
from derive.examples.landscape import Landscape
from derive.examples.numerals import fixed
from derive.examples.sample import Sample, flat
from derive.steps import Phrase, Table, Value, phrase
from derive.terms import Term, python_name

PLACES = 8
_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Fits:
    """The value of each parameter by each route, on the data that `label` names."""

    label: Value
    names: Sequence[Term]
    exact: Sequence[Fraction]
    formula: Sequence[float]
    normal: Sequence[float]


def by_loss(label: Value, land: Landscape, found: Sequence[float]) -> Fits:
    """For any quadratic loss. Its normal equations are read off its values, not taken from the derivation."""
    matrix, right = land.quadratic
    referee = numeric.exact_solve(matrix.tolist(), right.ravel().tolist(), intercept=False)
    normal = np.linalg.solve(matrix.astype(float), right.astype(float)).ravel()
    # The referee's condition number is that of the normal equations themselves, which rounding errors grow with.
    slack = max(_TOLERANCE, 1e-14 * referee.condition_number) * (max(map(abs, referee.floats())) or 1)
    for name, got, expected in zip(land.coordinates, found, referee.floats(), strict=True):
        if not abs(got - expected) <= slack:
            raise Disagreement(
                f"{land.derivation.name}: the derived formula gives {name} = {got:.12g}, "
                f"but an exact solve gives {expected:.12g}"
            )
    return Fits(label, land.coordinates, referee.coefficients, found, normal.tolist())


@dataclass(frozen=True)
class Line:
    """An ordinary least-squares line, for which `numeric.crosscheck` has probes and references of its own."""

    inputs: Inputs
    function: Callable[..., Any]
    order: tuple[int, ...]
    """Where the slope, and the intercept if there is one, stand among the parameters."""

    @staticmethod
    def of(inputs: Inputs, function: Callable[..., Any], sample: Sample, fits: Fits) -> "Line | None":
        """It is recognised by having the same exact solution on generic data."""
        size = len(inputs.derivation.parameters)
        if len(inputs.symbols) != 2 or len(inputs.columns) != 2 or inputs.design or len(fits.exact) != size or size > 2:
            return None
        x, y = (sample.values[column].ravel().tolist() for column in inputs.columns)
        usual = numeric.exact_solve(x, y, intercept=size == 2).coefficients
        return Line(inputs, function, tuple(map(fits.exact.index, usual))) if set(usual) == set(fits.exact) else None

    def on(self, label: Value, data: numeric.datasets.Data) -> Fits:
        derivation, names = self.inputs.derivation, [python_name(column.name) for column in self.inputs.columns]

        def fit(x: Any, y: Any) -> Any:
            return flat(self.function(**dict(zip(names, (x, y), strict=True))))[list(self.order)]

        check = numeric.crosscheck(fit, *data, intercept=len(self.order) == 2)
        formula, normal = check.methods[:2]
        if not (check.ok and formula.agrees and formula.coefficients and normal.coefficients):
            raise Disagreement(f"{derivation.name}: {' '.join(check.findings())}")
        places = [self.order.index(at) for at in range(len(self.order))]
        exact = [check.exact.coefficients[at] for at in places]
        by_formula, by_numpy = ([found[at] for at in places] for found in (formula.coefficients, normal.coefficients))
        return Fits(label, derivation.parameters, exact, by_formula, by_numpy)


def table(all_fits: Sequence[Fits], formula: Phrase) -> Table:
    """`formula` heads the column of what was derived."""
    header = (phrase("crosscheck.data"), "", formula, phrase("crosscheck.normal"), phrase("crosscheck.exact"))
    rows: list[tuple[Value, ...]] = []
    for fits in all_fits:
        for at, name in enumerate(fits.names):
            values = fits.formula[at], fits.normal[at], fits.exact[at]
            rows.append(("" if at else fits.label, name, *[fixed(value, PLACES) for value in values]))
    return Table(None, header, tuple(rows))
