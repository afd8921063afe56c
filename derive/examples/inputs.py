"""Decides which symbols a derivation needs values for, which of them are columns of data, and who gets which column."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np

from derive import terms as t
from derive.derivation import Derivation
from derive.errors import InputError
from derive.examples.entered import Entered
from derive.examples.numerals import Exact, exact
from derive.examples.sample import Sample
from derive.kernel import unfold
from derive.kernel.survey import Survey
from derive.terms import ONE, SCALAR, Context, Dim, Sym, Term, python_name

_RESPONSES = ("y", "Y", "t", "b")


class Unsuited(InputError):
    """The derivation takes no data of this kind. That is no fault of the data, which may suit another."""


@dataclass(frozen=True)
class Inputs:
    """`predictors`, `response` and `weights` have a row for each point.

    `counts` are the whole numbers among `symbols` that no shape gives, and `indices` pick a point, as the k of yₖ does.
    """

    derivation: Derivation
    terms: tuple[Term, ...]
    symbols: tuple[Sym, ...]
    counts: tuple[Sym, ...]
    indices: tuple[Sym, ...]
    functions: tuple[str, ...]
    predictors: tuple[Sym, ...]
    response: Sym | None
    weights: tuple[Sym, ...]

    @staticmethod
    def of(derivation: Derivation, terms: Iterable[Term | None], without: Sequence[Sym] = ()) -> Inputs:
        """The inputs of these terms, other than those in `without`."""
        context, present = derivation.context, tuple(term for term in terms if term is not None)
        differentiated = [part.body for term in present for part in term.walk() if isinstance(part, t.Derivative)]
        survey = Survey([unfold(term, context) for term in (*differentiated, *present)], [])
        counts = tuple(count for count in survey.counts if count not in survey.dimensions)
        symbols = (*[symbol for symbol in survey.unknowns if symbol not in without], *counts)
        data = [s for s in symbols if s.shape.rows.letters and not s.shape.is_square and s not in derivation.parameters]
        likely = [s for s in data if s in _symbols_in(derivation.response, context)]
        likely += [s for name in _RESPONSES for s in data if s.name == name]
        response = next(iter(likely), None)
        columns = [s for s in data if s.shape.rows == (response or data[0]).shape.rows and s != response]
        if derivation.model is None:
            declared = {
                symbol for fact in context.facts if fact not in derivation.conditions for symbol in fact.left.free
            }
            weights = [s for s in columns if s in declared and s.shape.cols == ONE and s.name != "x"]
        else:
            weights = [s for s in columns if s not in _symbols_in(derivation.model, context)]
        predictors = tuple(s for s in columns if s not in weights)
        indices, functions = tuple(survey.indices), tuple(survey.functions)
        return Inputs(derivation, present, symbols, counts, indices, functions, predictors, response, tuple(weights))

    @property
    def columns(self) -> tuple[Sym, ...]:
        """In the order of a point's coordinates."""
        return (*self.predictors, *filter(None, [self.response]), *self.weights)

    @property
    def count(self) -> Dim | None:
        return self.columns[0].shape.rows if self.columns else None

    @property
    def design(self) -> Sym | None:
        """The matrix that holds all the predictors, if there is one."""
        return self.predictors[0] if len(self.predictors) == 1 and self.predictors[0].shape.cols != ONE else None

    @property
    def needs_ones(self) -> bool:
        """Whether the intercept has to come from a column of ones, because no parameter stands for it."""
        return self.design is not None and all(each.shape != SCALAR for each in self.derivation.parameters)

    @property
    def headings(self) -> list[str]:
        """What the columns of a table would be called, if each symbol has one."""
        return [] if self.design else [python_name(symbol.name) for symbol in self.columns]

    @property
    def by_name(self) -> dict[str, Sym]:
        return {python_name(symbol.name): symbol for symbol in (*self.symbols, *self.indices)}

    def assigned(self, data: Entered) -> dict[Sym, Exact]:
        """Each of the user's numbers under its symbol."""
        values = {} if data.points is None else self.by_column(self._in_order(data))
        known = self.by_name
        for name, value in data.named.items():
            if name not in known:
                raise InputError(
                    f"there is no {name} to give a value to; the symbols are: {', '.join(known) or 'none'}"
                )
            symbol = known[name]
            if symbol in values:
                raise InputError(f"{name} is given twice: by name, and in the points")
            values[symbol] = _shaped(symbol, value)
        if not values.keys().isdisjoint(self.columns):
            for symbol in self.columns[: len(self.columns) - len(self.weights)]:
                if symbol not in values:
                    raise Unsuited(f"no values are given for {symbol}")
        _require_shapes(Sample(values, self.derivation.context))
        return values

    def _in_order(self, data: Entered) -> Exact:
        """Columns that are named as the symbols are go to those, wherever they stand."""
        assert data.points is not None
        header = [normalize("NFC", name).strip().casefold() for name in data.header]
        names = [python_name(symbol.name).casefold() for symbol in self.columns]
        if self.design is None and all(name in header for name in names[: len(names) - len(self.weights)]) and header:
            return data.points[:, [header.index(name) for name in names if name in header]]
        if self.response and (name := self.response.name.casefold()) in header:
            others = [at for at in range(len(header)) if at != header.index(name)]
            place = len(others) if self.design else len(self.predictors)
            return data.points[:, [*others[:place], header.index(name), *others[place:]]]
        return data.points

    def by_column(self, points: Exact) -> dict[Sym, Exact]:
        if not self.columns:
            names = ", ".join(f"{python_name(symbol.name)} = …" for symbol in self.symbols)
            raise Unsuited(f"{self.derivation.name} has no data points; give its values by name: {names}")
        width, least = points.shape[1], len(self.columns) - len(self.weights)
        if self.design is not None and width >= least:
            x = points[:, :-1] if self.response else points
            x = np.hstack([exact([1] * len(x)), x]) if self.needs_ones and not (x[:, 0] == 1).all() else x
            return {self.design: x} | ({self.response: points[:, -1:]} if self.response else {})
        if not least <= width <= len(self.columns):
            wanted = ", ".join(map(str, self.columns))
            raise Unsuited(f"each point must be ({wanted}), but these have {width} number{'s' * (width > 1)}")
        return {symbol: points[:, [at]] for at, symbol in enumerate(self.columns[:width])}


def _shaped(symbol: Sym, value: Exact) -> Exact:
    """A row will do for a vector, and a list for the diagonal of a square matrix such as one of weights."""
    if symbol.shape.cols == ONE and len(value) == 1:
        return value.T
    is_diagonal = symbol.shape != SCALAR and symbol.shape.is_square and value.shape[1] == 1 and len(value) <= 1000
    return exact(np.diag(value.ravel())) if is_diagonal else value


def _symbols_in(term: Term | None, context: Context) -> frozenset[Sym]:
    return frozenset() if term is None else unfold(term, context).free


def _require_shapes(sample: Sample) -> None:
    for symbol, value in sample.values.items():
        if all(letter in sample.sizes for size in symbol.shape for letter in size.letters):
            wanted = sample.extent(symbol)
            if value.shape != wanted:
                raise InputError(f"{symbol} has {_described(value.shape)}, where {_described(wanted)} would fit")


def _described(extent: tuple[int, ...]) -> str:
    rows, cols = extent
    return f"{rows}×{cols} values" if cols > 1 else f"{rows} value{'s' * (rows > 1)}"
