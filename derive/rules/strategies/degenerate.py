"""Says why a quadratic loss has no unique minimum. A direction that it names has been checked by the kernel."""

from collections.abc import Mapping

from derive import terms as t
from derive.errors import InputError
from derive.kernel import Status, judge
from derive.rules import proposals
from derive.rules.algebra import collected, multiplied_out
from derive.rules.equations import Row
from derive.rules.matrices import grid
from derive.rules.monomials import expanded, product
from derive.rules.strategies.pivots import is_singular
from derive.rules.strategies.problem import Problem
from derive.terms import SCALAR, Context, Relation, Sym, Term


class NoUniqueMinimum(InputError):
    """The loss falls without bound, or is least at more than one point."""


def no_minimum(
    problem: Problem, rows: Mapping[Sym, Row], context: Context, definite: bool, negative: bool
) -> NoUniqueMinimum:
    """A pivot was `negative`, or else zero. A loss that is `definite` is a sum of squares and terms of degree one."""
    name = problem.name
    if not rows:
        return NoUniqueMinimum(f"{name} has no unique minimum: its Hessian is not positive definite for any data")
    direction = _flat_direction(rows, context)
    matrix = grid([[row.coefficient(unknown) for unknown in rows] for row in rows.values()])
    if t.is_zero(matrix) and direction is None:
        return NoUniqueMinimum(f"{name} has no minimum: it is linear in {next(iter(rows))}, so it falls without bound")
    if direction is None and (negative or not (definite or is_singular(matrix, context))):
        return NoUniqueMinimum(
            f"{name} has no minimum: its Hessian is not positive definite, and it falls without bound in some "
            "direction. A stationary point is a maximum or a saddle"
        )
    if direction is None:
        return NoUniqueMinimum(
            f"{name} has no unique minimum: its Hessian is singular whatever the data are, "
            f"so the normal equations cannot determine {_listed(list(map(str, rows)))}"
        )
    moves = _listed([f"{step} to {unknown}" for unknown, step in direction.items() if not t.is_zero(step)])
    moved = t.substitute(problem.body, {unknown: t.add(unknown, step) for unknown, step in direction.items()})
    if judge(Relation(moved, "=", problem.body), context).status is Status.PROVED:
        return NoUniqueMinimum(
            f"{name} has no unique minimum: adding {moves} leaves it unchanged, whatever the data are. "
            "Drop a parameter, or add a penalty on it"
        )
    change = multiplied_out(t.sub(moved, problem.body), context)
    if not change.free:
        return NoUniqueMinimum(
            f"{name} has no minimum: each time you add {moves}, it changes by {change}, without bound"
        )
    return NoUniqueMinimum(
        f"{name} has no unique minimum: each time you add {moves}, it changes by the same amount, {change}. "
        "So it falls without bound, or is flat where that is zero"
    )


def _flat_direction(rows: Mapping[Sym, Row], context: Context) -> dict[Sym, Term] | None:
    if any(unknown.shape != SCALAR for unknown in rows):
        return None
    cells = [[collected(expanded(row.coefficient(unknown)), context) for unknown in rows] for row in rows.values()]
    vector = proposals.null_vector(cells)
    if vector is None:
        return None
    for row in rows.values():
        image = t.add(*[product(row.coefficient(unknown), step) for unknown, step in zip(rows, vector, strict=True)])
        if not judge(Relation(image, "=", t.NOUGHT), context):
            return None
    return dict(zip(rows, vector, strict=True))


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
