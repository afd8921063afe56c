"""Reads a quadratic loss as weighted squares and other terms, and settles what is assumed about the weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive import terms as t
from derive.rules.algebra import inner_product, is_symmetric, tidied
from derive.rules.calculus import degree
from derive.rules.equations import opened
from derive.rules.monomials import Monomial, expanded, monomial, product, summed
from derive.rules.proof import Proof
from derive.rules.strategies.problem import in_words, statements
from derive.terms import SCALAR, Relation, Sym, Term


@dataclass(frozen=True)
class Square:
    """scale · Σ weight · residual², where there may be no sum, and the square of a vector u is ‖u‖² or uᵀ metric u.

    `written` is the square alone, as its author wrote it.
    """

    scale: Monomial
    residual: Term
    written: Term
    metric: tuple[Term, ...] = ()
    binder: t.Binder | None = None
    weight: Monomial = Monomial()  # noqa: RUF009  (it is frozen)

    def of(self, residual: Term) -> Term:
        """The same square of another residual."""
        square = t.substitute(self.written, {self.residual: residual})
        return self._weighted(tidied(square) if self.residual.shape == SCALAR else square)

    def cross(self, left: Term, right: Term) -> Term:
        """The middle term of the square of left + right."""
        pair = product(left, right) if left.shape == SCALAR else inner_product(left, t.mul(*self.metric, right))
        return product(t.num(2), self._weighted(tidied(pair)))

    def _weighted(self, square: Term) -> Term:
        if self.binder is not None:
            square = summed(self.binder, (self.weight * monomial(square)).term)
        return t.mul(self.scale.term, square)


@dataclass(frozen=True)
class Quadratic:
    """A loss is the sum of its `squares`, its `linear` terms, which include constants, and its `other` terms."""

    squares: tuple[Square, ...]
    linear: tuple[Term, ...]
    other: tuple[Term, ...]

    @property
    def main(self) -> Square | None:
        """The square that measures the fit to data, as against a penalty."""
        fits = [square for square in self.squares if square.binder or square.residual.shape != SCALAR]
        return next((square for square in fits if isinstance(square.residual, t.Add)), None)

    @property
    def scale(self) -> Monomial:
        """What the derivatives are divided by to give the normal equations."""
        main = self.main or self.squares[0]
        return Monomial(2 * abs(main.scale.coefficient), main.scale.powers)


def quadratic(loss: Term, parameters: Sequence[Sym]) -> Quadratic:
    squares, linear, other = [], [], []
    for part in _terms(loss, parameters):
        if degree(part.term, parameters) < 2:
            linear.append(part.term)
        elif square := _square(part, parameters):
            squares.append(square)
        else:
            other.append(part.term)
    return Quadratic(tuple(squares), tuple(linear), tuple(other))


def _terms(loss: Term, parameters: Sequence[Sym]) -> list[Monomial]:
    """Opens the brackets that hold whole squares, as in (Σ r² + λw²)/2m, and splits their sums."""
    return expanded(loss, lambda bracket: bracket is loss or degree(bracket, parameters) == 2)


def _square(part: Monomial, parameters: Sequence[Sym]) -> Square | None:
    varying, scale = part.parted(lambda base: not base.free.isdisjoint(parameters))
    if len(varying.powers) != 1:
        return None
    match varying.powers[0]:
        case t.Sum(body) as binder, 1:
            inner = _square(monomial(body), parameters)
            if inner is None or inner.binder is not None:
                return None
            return replace(inner, scale=scale, binder=binder, weight=inner.scale)
        case base, 2:
            return Square(scale, base.arg if isinstance(base, t.Norm) else base, varying.term)
        case ((t.Mul(factors) | t.Call("tr", t.Mul(factors))), 1):
            # In wᵀXᵀXw the residual is w, and XᵀX is the metric.
            if t.transpose(factors[0]) == factors[-1] and degree(factors[-1], parameters) == 1:
                return Square(scale, factors[-1], varying.term, factors[1:-1])
    return None


def change_of(residual: Term, steps: dict[Sym, Term]) -> tuple[Term, bool]:
    """What a term of degree one gains when each parameter moves by its step; or what it loses, and then True.

    Of a residual y − model or model − y, it is the change in the model.
    """
    parts = opened(residual, list(steps), sums=False)
    moving = [part for part in parts if not part.term.free.isdisjoint(steps)]
    fixed = [part for part in parts if part not in moving]
    falls = fixed[0].coefficient > 0 if fixed else all(part.coefficient < 0 for part in moving)
    changes = [t.substitute((-part if falls else part).term, steps) for part in moving]
    return t.Add(tuple(changes)) if len(changes) > 1 else t.add(*changes), falls


def assume_weights(proof: Proof, loss: Quadratic) -> bool:
    """Whether the loss is a sum of squares with no negative weight, once weights of unknown sign are assumed so."""
    wanted: list[Relation] = []
    for at, square in enumerate(loss.squares):
        needs = _needs(square, not at, proof)
        if needs is None or loss.other:
            return False
        wanted += [need for need in needs if need not in wanted]
    if wanted:
        proof.say("setting.weights", facts=statements(list(map(in_words, wanted))))
        for need in wanted:
            proof.assume(need)
    return bool(loss.squares)


def _needs(square: Square, is_main: bool, proof: Proof) -> list[Relation] | None:
    """What makes a square non-negative, or None if that is known to be false or is not a matter of plain weights."""
    if square.scale.coefficient * square.weight.coefficient < 0:
        return None
    needs = []
    for base, exponent in (*square.scale.powers, *square.weight.powers):
        if exponent % 2 == 0 or proof.knows(base, "≥"):
            continue
        if proof.knows(base, "≤") or not base.free:
            return None
        strict = is_main or exponent < 0 or (base, exponent) in square.weight.powers
        needs.append(Relation(base, ">" if strict else "≥", t.NOUGHT))
    if square.metric and not proof.knows(metric := t.mul(*square.metric), "⪰"):
        if isinstance(metric, t.Pow) and t.number_in(metric.exponent) == -1:
            metric = metric.base
        if isinstance(metric, t.Call) and metric.name == "diag":
            return [*needs, Relation(t.Entry(metric.arg, (t.fresh_index(metric.free),)), ">", t.NOUGHT)]
        if not isinstance(metric, Sym) or not (is_symmetric(metric, proof.context) or metric != square.metric[0]):
            return None
        needs.append(Relation(metric, "≻", t.NOUGHT))
    return needs
