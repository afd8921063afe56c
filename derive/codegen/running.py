"""Runs a user's function, and decides how much of a difference is rounding and which failures are faults.

The kernel's examples are small, so that a counterexample can be checked by hand. Code that passes them is then tried on
longer arrays and larger numbers, against the formula's own function.
"""

import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np

from derive import terms as t
from derive.codegen.arguments import Arguments
from derive.codegen.compiled import compile_function
from derive.codegen.indices import free_ranges, gap
from derive.errors import InputError
from derive.kernel import unfold
from derive.kernel.observation import Observation
from derive.terms import Context, Sym, Term

_NUDGES = 3
_MOST_TERMS = 40_000
_PROBES = ((8, 1, 1e-4), (33, 1, 1e-4), (150, 1, 1e-4), *[(6, 10**power, 0.05) for power in (1, 2, 3, 6)])
"""A length, a size of the numbers, and the part of the result by which right code may be off there."""


class Runner:
    def __init__(self, function: Callable[..., Any], symbols: Mapping[str, Sym], term: Term) -> None:
        self.function, self.symbols, self.term = function, symbols, term
        self.counts = Arguments([term]).counts
        self.ranges = free_ranges(term)
        self.random = np.random.default_rng(0)
        self.failures: list[Mapping[Sym, Term]] = []
        self.working_shapes: set[tuple[t.Shape, ...]] = set()

    def observe(self, values: Mapping[Sym, Term]) -> Observation | str:
        """What the result moves by when the input is nudged in its twelfth digit is put down to rounding."""
        result = self._result(values, nudge=0)
        if isinstance(result, str):
            self.failures.append(values)
            return result
        self.working_shapes.add(_shapes(values))
        nudged = [self._result(values, nudge=1e-12) for _ in range(_NUDGES)]
        moves = [np.abs(other - result).max() for other in nudged if np.shape(other) == result.shape]
        digits = np.finfo(result.dtype).eps * 1e3
        tolerance = float(max(digits, 1e-10) * np.abs(result).max() + 10 * max(moves, default=0) + digits)
        tolerance += self._lost(self._arguments(values, nudge=0))
        rows = tuple(tuple(_decimal(float(cell)) for cell in row) for row in result)
        return Observation(rows[0][0] if result.size == 1 else t.Matrix(rows), tolerance)

    def hole(self) -> str | None:
        """A failure seen that is not due to a shape, an overflow, or a coincidence such as equal data."""
        for values in self.failures:
            if _shapes(values) in self.working_shapes:
                arguments = self._arguments(values, nudge=0)
                near = [self._called(self._shifted(arguments)) for _ in range(4 * _NUDGES)]
                smaller = {name: each if isinstance(each, int) else each / 16 for name, each in arguments.items()}
                if all(isinstance(result, str) for result in (*near, self._called(smaller))):
                    return f"at {_listed(arguments)} the code {self._called(arguments)}"
        return None

    def fault_on_larger_input(self, context: Context) -> str | None:
        """Only a wrong number counts here, as right code may overflow."""
        formula, names = compile_function(self.term, context), Arguments([self.term])
        for fact in context.facts:
            about = Arguments([unfold(side, context) for side in (fact.left, fact.right)]).names.keys()
            if about & names.names.keys() and not about <= names.names.keys():
                # The formula's function cannot tell which input breaks such a declaration.
                return None
        for values, allowed in self._probes(names):
            given = {name: values[symbol] for name, symbol in names.parameters.items()}
            arguments = {name: values[symbol] for name, symbol in self.symbols.items()}
            with suppress(InputError):
                # The formula's own float64 may be what is off, so a difference is confirmed in higher precision.
                if self._differs(arguments, formula(**given), allowed) and self._differs(
                    arguments, expected := formula.reference(**given)[0], allowed
                ):
                    seen = _shown(self._called(arguments))
                    return f"at {_listed(arguments)} the code gives {seen}, and the formula {_shown(expected)}"
        return None

    def _differs(self, arguments: dict[str, Any], expected: Any, allowed: float) -> bool:
        # The nudges are large enough to show in float32.
        seen, *nudged = [self._called(self._shifted(arguments, by)) for by in (0, *[1e-7] * _NUDGES)]
        if any(isinstance(each, str) or each.size != np.size(expected) for each in (seen, *nudged)):
            return False
        noise = 10 * max(np.abs(other - nudged[0]).max() for other in nudged) + self._lost(arguments)
        return bool(
            np.abs(seen.ravel() - np.ravel(expected)).max() > allowed * max(np.abs(expected).max(), 1e-2) + noise
        )

    def _lost(self, arguments: dict[str, Any]) -> float:
        """Twice what longer floats change. A nudge does not show the digits that 1 − σ(36) loses, but this does."""
        longer = {name: value if isinstance(value, int) else np.longdouble(value) for name, value in arguments.items()}
        before, after = self._called(arguments), self._called(longer)
        if isinstance(before, str) or isinstance(after, str) or before.shape != after.shape:
            return 0.0
        return 2 * float(np.abs(after - before).max())

    def _probes(self, names: Arguments) -> Iterator[tuple[dict[Sym, Any], float]]:
        """Numbers of either sign and then positive ones, which more declarations allow. Long arrays have ties."""
        rows = {letter for symbol in names.names for letter in symbol.shape.rows.letters}
        columns = {letter for symbol in names.names for letter in symbol.shape.cols.letters}
        for (length, size, allowed), least in product(_PROBES, (-1, 0.01)):
            if length ** (_depth(self.term) + len(self.ranges)) > _MOST_TERMS:
                continue
            lengths = dict.fromkeys(rows, length) | dict.fromkeys(columns, min(length // 2, 6))
            values: dict[Sym, Any] = {}
            for symbol in names.names:
                shape = [sum(map(lengths.__getitem__, d.letters), d.constant) for d in symbol.shape if d != t.ONE]
                if symbol.name in lengths or symbol in self.counts:
                    values[symbol] = lengths.get(symbol.name, min(length, 8))
                else:
                    values[symbol] = size * self.random.uniform(least, 1, shape).round(2)[()]
            yield values, allowed

    def _shifted(self, arguments: Mapping[str, Any], by: float = 1e-4) -> dict[str, Any]:
        return {
            name: value
            if isinstance(value, int)
            else value + by * (np.abs(value).max() or 1) * self.random.uniform(-1, 1, value.shape)
            for name, value in arguments.items()
        }

    def _arguments(self, values: Mapping[Sym, Term], nudge: float) -> dict[str, Any]:
        return {name: self._argument(symbol, values[symbol], nudge) for name, symbol in self.symbols.items()}

    def _called(self, arguments: dict[str, Any]) -> Any:
        """An array of finite floats, or else what went wrong."""
        arguments = deepcopy(arguments)
        declared = inspect.signature(self.function).parameters.values()
        leading = [arguments.pop(each.name, each.default) for each in declared if each.kind is each.POSITIONAL_ONLY]
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                result = np.asarray(self.function(*leading, **arguments))
            if result.dtype.kind not in "biuf":
                return f"returns {result.tolist()!r:.60}, which is not real numbers"
        except Exception as error:  # Whatever the user's code raises is a finding about it.
            return f"raises {type(error).__name__}: {error}"
        if not np.isfinite(result).all() or not result.size:
            return f"returns {result.tolist()!r:.60}"
        return result if result.dtype.kind == "f" else result.astype(float)

    def _result(self, values: Mapping[Sym, Term], nudge: float) -> Any:
        """As a matrix, or else what went wrong."""
        if isinstance(result := self._called(self._arguments(values, nudge)), str):
            return result
        lengths = tuple(_whole(t.sub(limits.last, limits.first), values) + 1 for limits in self.ranges.values())
        if result.shape[: len(lengths)] != lengths or result.ndim > len(lengths) + 2:
            return f"returns an array of shape {result.shape}"
        result = result[tuple(_whole(t.sub(index, limits.first), values) for index, limits in self.ranges.items())]
        return np.atleast_2d(result) if result.ndim != 1 or self.term.shape.rows == t.ONE else result[:, None]

    def _argument(self, symbol: Sym, value: Term, nudge: float) -> Any:
        if symbol in self.counts:
            return _whole(value, {})
        rows = value.rows if isinstance(value, t.Matrix) else ((value,),)
        array = np.array([[float(t.number_in(cell) or 0) for cell in row] for row in rows])
        array *= 1 + nudge * self.random.uniform(-1, 1, array.shape)
        return array.reshape([length for length, size in zip(array.shape, symbol.shape, strict=True) if size != t.ONE])[
            ()
        ]


def _depth(term: Term) -> int:
    """How deeply its sums are nested."""
    return isinstance(term, t.Binder) + max(map(_depth, term.parts), default=0)


def _shapes(values: Mapping[Sym, Term]) -> tuple[t.Shape, ...]:
    return tuple(value.shape for value in values.values())


def _listed(arguments: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {_shown(value)}" for name, value in arguments.items())


def _shown(value: Any) -> str:
    text = np.array2string(np.asarray(value), separator=", ", threshold=12, formatter={"all": "{:.8g}".format})
    return " ".join(text.split()) + (f" of shape {np.shape(value)}" if np.size(value) > 12 else "")


def _whole(term: Term, values: Mapping[Sym, Term]) -> int:
    return gap(t.substitute(term, values)) or 0


def _decimal(value: float) -> Term:
    text = f"{abs(value):.12g}"
    size = t.Num(Fraction(text), "" if text.isdigit() else text)
    return t.neg(size) if value < 0 else size
