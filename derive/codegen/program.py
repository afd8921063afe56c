"""Runs terms on values, in the cheapest way that can be trusted.

Numbers that are made of sums come from `Moments`, and the rest runs in float64. Where that overflows or meets an
ill-conditioned matrix, all of it runs again in ball arithmetic. What still has no value is an error that names the
cause.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np
from flint import ctx

from derive import terms as t
from derive.codegen.arguments import Arguments
from derive.codegen.backends import BALLS, EXACT_BITS, as_balls, floats, is_rounding, jiggled
from derive.codegen.emitter import Emitter
from derive.codegen.exponentials import stabilised
from derive.codegen.guards import broken, holds
from derive.codegen.indices import distinct
from derive.codegen.moments import Moments, Vanishes
from derive.errors import InputError, TooLarge
from derive.terms import Relation, Term
from numeric import require_finite

SMALL = 2 * 10**4
"""Up to this much work, a solve keeps 13 digits, as running it again in balls takes no time to speak of."""
LARGE = 10**6
"""Beyond this much work, nothing runs in balls."""
_CAREFUL, _HASTY = floats(worst_condition=3e2), floats(worst_condition=1e8)
_BALL_BITS = 256


class Program:
    """`guards` must hold for the values. A guard det M ≠ 0, or M ≻ 0, is tested by inverting M."""

    def __init__(self, results: Sequence[Term], guards: Sequence[Relation], arguments: Arguments) -> None:
        self.arguments, self._count = arguments, len(results)
        matrices = [guard.left.parts[0] for guard in guards if _is_invertibility(guard)]
        matrices += [t.sub(guard.left, guard.right) for guard in guards if guard.sign == "≻"]
        parts = distinct(results)
        inverses = [t.inverse(matrix) for matrix in matrices if t.inverse(matrix) not in parts]
        # A result that divides by a sum has no value without its condition, which so needs no test of its own.
        divisors = [part.bottom for part in parts if isinstance(part, t.Div) and isinstance(part.bottom, t.Sum)]
        implied = {Relation(divisor, "≠", t.NOUGHT) for divisor in divisors}
        self._guards = [
            guard for guard in dict.fromkeys(guards) if not _is_invertibility(guard) and guard not in implied
        ]
        self._terms = [*results, *[side for guard in self._guards for side in (guard.left, guard.right)], *inverses]
        self._shapes = [
            [([arguments.names[t.Sym(letter)] for letter in size.letters], size.constant) for size in shape]
            for shape in {part.shape for part in distinct(self._terms)}
        ]
        self._moments = Moments(self._terms, arguments.names)
        used = frozenset().union(*[term.free for term in self._moments.rest])
        inputs = [symbol for symbol in arguments.names if symbol in used or symbol in arguments.counts]
        self._inputs = [arguments.names[symbol] for symbol in inputs]
        self._unchecked = [
            name for name in arguments.arrays if name in self._inputs or name not in self._moments.summed
        ]
        emitter = Emitter.numbered([*inputs, *self._moments.lifted], arguments.counts)
        self._rest = emitter.function([emitter.array(stabilised(term)) for term in self._moments.rest])
        self._solves = any(map(_is_invertibility, emitter.domains.values()))
        self._bounds = list(emitter.bounds)
        emitter = Emitter.numbered(inputs, arguments.counts)
        sides = [emitter.array(side) for bound in self._bounds for side in (bound.left, bound.right)]
        self._bound_sides = emitter.function(sides) if sides else None

    @np.errstate(all="ignore")
    def __call__(self, values: Mapping[str, Any]) -> Sequence[Any]:
        for name in self._unchecked:
            require_finite(values[name], name)
        arrays = self.arguments.arrays
        inputs = [np.asarray(values[name], float) if name in arrays else values[name] for name in self._inputs]
        if self._bound_sides:
            self._require(self._bounds, self._bound_sides(np, *inputs), values)
        try:
            if self._moments.lifted:
                inputs += map(np.float64, self._moments.values(values))
            backend = _CAREFUL if self._solves and self._work(values) <= SMALL else _HASTY
            outputs: Sequence[Any] = self._rest(backend, *inputs)
        except Vanishes as failure:
            raise broken(failure.args[0], values, self.arguments.names) from None
        except MemoryError as error:
            raise TooLarge(f"the formula needs more memory than there is: {error}") from None
        except OverflowError:
            outputs = [np.nan] * len(self._terms)
        if not all(map(_is_finite, outputs)):
            for name in arrays:
                require_finite(values[name], name)
            self._require(self._guards, outputs[self._count :], values)
            outputs = self._in_balls(values)
        if self._guards:
            self._require(self._guards, outputs[self._count :], values)
        return outputs[: self._count]

    @np.errstate(all="ignore")
    def precisely(self, values: Mapping[str, Any]) -> Sequence[Any]:
        """The results in balls from the start, for values that a call has accepted."""
        return self._in_balls(values)[: self._count]

    def _work(self, values: Mapping[str, Any]) -> int:
        """About how many numbers there are to compute, a long product counting for more."""
        work = sum(values[name].size for name in self.arguments.numbers)
        for shape in self._shapes:
            rows, columns = (constant + sum(values[letter] for letter in letters) for letters, constant in shape)
            work += rows * columns * (1 + min(rows, columns) // 16)
        return int(work)

    def _require(self, guards: Sequence[Relation], sides: Sequence[Any], values: Mapping[str, Any]) -> None:
        for guard, left, right in zip(guards, sides[::2], sides[1::2], strict=False):
            if not holds(guard, values, self.arguments.names, left, right):
                raise broken(guard, values, self.arguments.names, left, right)

    @cached_property
    def _whole(self) -> tuple[Callable[..., Any], list[Relation]]:
        """A function for all the terms and then for each operand that has a domain, and those domains."""
        emitter = Emitter.numbered(list(self.arguments.names), self.arguments.counts)
        outputs = [emitter.array(stabilised(term)) for term in self._terms]
        return emitter.function([*outputs, *emitter.domains]), list(emitter.domains.values())

    def _in_balls(self, values: Mapping[str, Any]) -> list[Any]:
        domains, count = self._whole[1], len(self._terms)
        outputs = self._run(_HASTY, values, lambda value, _: np.asarray(value, float)[()])
        for domain, operand in zip(domains, outputs[count:], strict=True):
            if isinstance(domain.left, t.Sym | t.Entry):
                self._require([domain], [operand, 0.0], values)
        if self._work(values) > LARGE:
            self._require_domains(outputs[count:], values)
            raise TooLarge(
                "the formula overflows, or a matrix in it is singular or nearly so, "
                "and the input is too large to be tried in higher precision"
            )
        with ctx.workprec(_BALL_BITS):
            outputs = self._run(BALLS, values, lambda value, _: as_balls(value))
            shaken = self._run(BALLS, values, lambda value, seed: as_balls(jiggled(value, seed)))
            self._require_divisors(outputs[count:], shaken[count:], values)
        if not all(map(_is_settled, outputs[:count])):
            with ctx.workprec(EXACT_BITS):
                outputs = self._run(BALLS, values, lambda value, _: as_balls(value))
        if not all(map(_is_settled, outputs[:count])):
            self._require_domains(list(map(_rounded, outputs[count:])), values)
            raise InputError("the formula has no value for these arguments, or one far too large for float64")
        rounded = list(map(_rounded, outputs[:count]))
        if not all(map(_is_finite, rounded[: self._count])):
            raise InputError("the result is too large for float64")
        return rounded

    def _run(self, backend: Any, values: Mapping[str, Any], convert: Callable[[Any, int], Any]) -> Any:
        names, counts = self.arguments.names.items(), self.arguments.counts
        inputs = [
            values[name] if symbol in counts else convert(values[name], at) for at, (symbol, name) in enumerate(names)
        ]
        return self._whole[0](backend, *inputs)

    def _require_divisors(self, exact: Sequence[Any], shaken: Sequence[Any], values: Mapping[str, Any]) -> None:
        for domain, before, after in zip(self._whole[1], exact, shaken, strict=True):
            if _is_invertibility(domain):
                divisors, shown = [BALLS.linalg.det(matrix) for matrix in (before, after)], _rounded(before)
            elif domain.sign == "≠" and np.ndim(before) == 0:
                divisors, shown = [before, after], 0.0
            else:
                continue
            if any(map(is_rounding, *[np.ravel(as_balls(divisor)) for divisor in divisors])):
                raise broken(domain, values, self.arguments.names, shown)

    def _require_domains(self, operands: Sequence[Any], values: Mapping[str, Any]) -> None:
        for domain, operand in zip(self._whole[1], operands, strict=True):
            if not _is_invertibility(domain):
                self._require([domain], [operand, 0.0], values)


def _is_invertibility(relation: Relation) -> bool:
    match relation:
        case Relation(t.Call("det", matrix), "≠", t.NOUGHT):
            return matrix.shape != t.SCALAR
    return False


def _is_finite(value: Any) -> bool:
    return isfinite(value) if isinstance(value, float) else bool(np.isfinite(value).all())


def _is_settled(balls: Any) -> bool:
    """Whether more precision would change no float."""
    return all(
        ball.is_finite() and (ball.rel_accuracy_bits() > 53 or not float(ball.rad()))
        for ball in np.ravel(as_balls(balls))
    )


def _rounded(balls: Any) -> Any:
    """A ball that holds 0 is 0."""
    nearest = np.frompyfunc(lambda ball: np.nan if not ball.is_finite() else 0.0 if 0 in ball else float(ball), 1, 1)
    return np.asarray(nearest(as_balls(balls)), float)[()]
