"""Words a verdict: the line, its conditions, a counterexample to check by hand, and what to type next."""

import shlex
from collections.abc import Callable

from derive.kernel.verdict import Status, Verdict, Witness
from derive.render.latex import latex
from derive.render.plain import plain
from derive.terms import NOUGHT, Call, Matrix, Relation, Term

_TESTED = "no proof was found, but both sides agree at every random point tried"


def verdict_text(verdict: Verdict) -> str:
    details = _details(verdict, plain, _plain_value, lambda text: text)
    return "\n  ".join([f"{verdict.status}: {plain(verdict.claim)}", *details])


def verdict_markdown(verdict: Verdict) -> str:
    def inline(item: Term | Relation) -> str:
        return f"${latex(item, inline=True)}$"

    details = "".join(f"\n- {line}" for line in _details(verdict, inline, inline, lambda text: f"`` {text} ``"))
    return f"**{verdict.status}**: $\\displaystyle {latex(verdict.claim)}$\n{details}"


def invertible(condition: Relation) -> Term | None:
    """The M of a condition det M ≠ 0, which reads better as "M is invertible", unless M is written out."""
    match condition:
        case Relation(Call("det", matrix), "≠", right) if right == NOUGHT and not isinstance(matrix, Matrix):
            return matrix
    return None


def condition_text(condition: Relation, show: Callable[[Term | Relation], str] = plain) -> str:
    matrix = invertible(condition)
    return f"{show(matrix)} is invertible" if matrix else show(condition)


def witness_lines(witness: Witness) -> list[str]:
    """The counterexample and the value of each side, as plain text."""
    return _witness(witness, plain, _plain_value)


def _details(
    verdict: Verdict,
    show: Callable[[Term | Relation], str],
    value: Callable[[Term], str],
    verbatim: Callable[[str], str],
) -> list[str]:
    lines = []
    if verdict.conditions:
        *others, last = (condition_text(each, show) for each in verdict.conditions)
        lines.append(f"provided that {', '.join(others)}{' and ' * bool(others)}{last}")
    if verdict.witness:
        lines += _witness(verdict.witness, show, value)
    if verdict.reason or verdict.status is Status.TESTED:
        lines.append(verdict.reason or _TESTED)
    if verdict.advice:
        option, argument = f"--given {shlex.quote(verdict.advice)}", f'given=[r"{verdict.advice}"]'
        lines.append(f"if you mean it, declare it: {verbatim(option)}, or in Python {verbatim(argument)}")
    return lines


def _witness(witness: Witness, show: Callable[[Term], str], value: Callable[[Term], str]) -> list[str]:
    values = ", ".join(f"{show(name)} = {value(number)}" for name, number in witness.values)
    numbers = {"left side ": value(witness.left), "right side": value(witness.right)}
    sides = [f"{side} {'=' if witness.exact or '.' not in text else '≈'} {text}" for side, text in numbers.items()]
    return [f"counterexample: {values}", *sides] if values else sides


def _plain_value(value: Term) -> str:
    """A column of numbers is written as a student would write it: (0, 1)."""
    if isinstance(value, Matrix) and len(value.rows[0]) == 1:
        return f"({', '.join(plain(row[0]) for row in value.rows)})"
    return plain(value)
