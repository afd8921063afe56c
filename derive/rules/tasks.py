"""The derivations of a user's own formula. Each takes it as LaTeX or SymPy, with `given` declarations.

`options` are those of `derive.options.Options`, such as `lang="ko"`.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from derive import terms as t
from derive.derivation import Derivation
from derive.errors import InputError
from derive.options import Options
from derive.reader import Formula
from derive.rules.calculus import degree
from derive.rules.equations import NotLinear
from derive.rules.matrices import column
from derive.rules.proof import Proof
from derive.rules.strategies import updates
from derive.rules.strategies.derivatives import collected_for_display, gradient_of, hessian_of, jacobian_of
from derive.rules.strategies.least_squares import least_squares
from derive.rules.strategies.problem import Problem, read, state
from derive.steps import phrase
from derive.terms import SCALAR, python_name


def minimize(loss: object, wrt: object = (), given: object = (), **options: Any) -> Derivation:
    r"""The parameters `wrt` that make a loss smallest, derived and proved.

    A loss that is not quadratic in them gets its gradient, its Hessian and Newton's update instead. One that has no
    unique minimum raises `NoUniqueMinimum`, a `ValueError`, with the reason.

    >>> minimize(r"\|y - X w\|^2 + \lambda \|w\|^2", wrt="w", given=r"\lambda > 0").result["w"]
    (XᵀX + λ I)⁻¹ Xᵀy
    """
    begin = partial(_begin, "minimize", read(loss, wrt, given), options, "E")
    proof, problem = begin()
    why = "two-sided" if degree(problem.body, problem.parameters) <= 2 else "not-quadratic"
    if why == "two-sided":
        with suppress(NotLinear):
            least_squares(proof, problem)
            return proof.finish()
    if all(parameter.shape.cols == t.ONE for parameter in problem.parameters):
        with suppress(updates.NoStep):
            return _without_closed_form(*begin(), why, "newton")
    return _without_closed_form(*begin(), why, "descent")


def _without_closed_form(proof: Proof, problem: Problem, why: str, method: str) -> Derivation:
    proof.say(f"no-closed-form.{why}", name=problem.name, parameters=problem.parameters)
    proof.say(f"no-closed-form.{method}")
    moduli = [part for part in problem.body.walk() if isinstance(part, t.Call) and part.name == "abs"]
    if kinks := [part.arg for part in moduli if not part.free.isdisjoint(problem.parameters)]:
        proof.say("no-closed-form.kink", where=kinks[0])
    derivation = _newton_minimum(proof, problem) if method == "newton" else _descent(proof, problem)
    # Under a parameter's name, the next iterate could be taken for the minimiser.
    found = {"gradient": derivation.gradient, "hessian": derivation.hessian, "update": derivation.update}
    results = tuple((name, term) for name, term in found.items() if term is not None)
    return replace(derivation, results=results or tuple((f"next_{name}", term) for name, term in derivation.results))


def gradient(formula: object, wrt: object = (), given: object = (), **options: Any) -> Derivation:
    r"""The derivative by each of `wrt`, step by step. Each is the result under its variable's name.

    `wrt` is such as "w,b", `given` holds declarations, and `options` are such as `lang="ko"`.

    >>> gradient(r"\sum_i (y_i - w x_i)^2", "w").result["w"]
    −2 Σᵢ xᵢ (yᵢ − w xᵢ)
    """
    proof, problem = _begin("gradient", read(formula, wrt, given), options, "f")
    found = gradient_of(proof, problem)
    proof.record(kind="gradient", results=tuple(zip(map(_spelled, problem.variables), found, strict=True)))
    return proof.finish()


def hessian(formula: object, wrt: object = (), given: object = (), **options: Any) -> Derivation:
    r"""The matrix of second derivatives, step by step. It is the result `hessian`.

    >>> hessian(r"\|y - X w\|^2", "w").result["hessian"]
    2 XᵀX
    """
    proof, problem = _begin("hessian", read(formula, wrt, given), options, "f")
    rates = gradient_of(proof, problem)
    matrix = hessian_of(proof, problem, rates)
    if len(problem.variables) > 1:
        proof.say("derivatives.hessian")
        proof.abbreviate(proof.letter("H"), collected_for_display(problem, column(rates), matrix)[1])
    proof.record(kind="hessian", results=(("hessian", matrix),))
    return proof.finish()


def newton_update(
    formula: object, wrt: object = (), given: object = (), *, minimize: bool = False, **options: Any
) -> Derivation:
    """Newton's update for a root of the formula or, with `minimize`, for a point where its gradient is zero.

    >>> newton_update("x^2 - 2").update
    (x² + 2) / (2 x)
    """
    proof, problem = _begin("newton-minimum" if minimize else "newton-root", read(formula, wrt, given), options, "f")
    if minimize:
        return _newton_minimum(proof, problem)
    equations, unknowns = problem.body.shape, t.Dim.total(each.shape.rows for each in problem.parameters)
    if equations != t.Shape(unknowns, t.ONE):
        raise InputError(
            f"a root needs as many equations as unknowns, but the formula is {equations} and there are {unknowns} "
            "unknowns: write several equations as a column, or ask for a minimum"
        )
    if equations == SCALAR:
        updates.newton_root(proof, problem, gradient_of(proof, problem)[0])
    else:
        updates.newton_system(proof, problem, jacobian_of(proof, problem))
    return proof.finish()


def descent_update(formula: object, wrt: object = (), given: object = (), **options: Any) -> Derivation:
    """The update of gradient descent, with the step size as a further symbol, `step_size`.

    >>> descent_update("x^2").update
    x − 2 η x
    """
    return _descent(*_begin("descent", read(formula, wrt, given), options, "f"))


def _begin(name: str, found: Formula, options: dict[str, Any], letter: str) -> tuple[Proof, Problem]:
    if name not in ("gradient", "hessian"):
        if found.term.shape != SCALAR and name != "newton-root":
            raise InputError(
                f"the formula is {found.term.shape}, but it must be a number: perhaps take its squared norm"
            )
        if entries := [variable for variable in found.variables if isinstance(variable, t.Entry)]:
            raise InputError(f"{entries[0]} is one entry of {entries[0].base}: name the whole of it, or a plain letter")
    proof = Proof(name, phrase(f"title.{name}"), Options.load(**options))
    proof.say(f"opening.{name}", variables=found.variables)
    return proof, state(proof, found, letter)


def _newton_minimum(proof: Proof, problem: Problem) -> Derivation:
    proof.section("derivatives")
    rates = gradient_of(proof, problem)
    matrix = hessian_of(proof, problem, rates)
    proof.section("newton")
    updates.newton_minimum(proof, problem, rates, matrix)
    return proof.finish()


def _descent(proof: Proof, problem: Problem) -> Derivation:
    updates.descent(proof, problem, gradient_of(proof, problem))
    return proof.finish()


def _spelled(variable: t.Term) -> str:
    """y_k for an entry."""
    if isinstance(variable, t.Entry):
        return python_name("_".join(part.latex() for part in variable.parts))
    assert isinstance(variable, t.Sym)
    return python_name(variable.name)
