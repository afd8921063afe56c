"""The route to a gradient and to a Hessian: which lines of the working are shown, and in what order."""

from collections.abc import Sequence
from dataclasses import replace

from derive import terms as t
from derive.errors import InputError
from derive.rules import algebra
from derive.rules.calculus import by, chain_rule, degree, derivative, known_derivative, term_by_term, working
from derive.rules.equations import in_front, scaled
from derive.rules.matrices import column, grid
from derive.rules.moments import deviations
from derive.rules.monomials import addends, expanded, total
from derive.rules.proof import Chain, Proof
from derive.rules.rule import size
from derive.rules.simplification import simplify
from derive.rules.strategies.problem import Problem
from derive.steps import Phrase, phrase
from derive.terms import SCALAR, Term

_WIDEST_LINE = 70
"""In signs. A line of working that is longer teaches nothing, so it is joined with the next."""
_MOST_IN_FULL = 2
"""With more variables than this, the first derivative is worked and the others follow in one line each."""
_MOST_EXPANDED = 9
_WIDEST_MATRIX = 30


def gradient_of(proof: Proof, problem: Problem, expand: bool = True) -> list[Term]:
    """The derivative by each variable. With `expand`, a quadratic in matrices is multiplied out first."""
    body = _multiplied_out(proof, problem) if expand else problem.body
    variables = problem.variables
    kind = "partial" if len(variables) > 1 else "single" if variables[0].shape == SCALAR else "gradient"
    proof.say(f"derivatives.{kind}", name=problem.name, variables=variables)
    found = []
    for at, variable in enumerate(variables):
        line = proof.chain(problem.rate(variable))
        found.append(differentiated(line, body, variable, brief=bool(at) and len(variables) > _MOST_IN_FULL))
    if units := [part for term in found for part in term.walk() if isinstance(part, t.Unit)]:
        proof.say("derivatives.unit", unit=units[0], index=units[0].index)
    proof.record(loss=problem.body, parameters=problem.parameters, gradient=stacked(found))
    return found


def stacked(entries: Sequence[Term]) -> Term | None:
    return column(entries) if len(entries) == 1 or all(entry.shape.cols == t.ONE for entry in entries) else None


def differentiated(line: Chain, body: Term, variable: Term, brief: bool = False) -> Term:
    """Carries on a chain that stands at the derivative of `body`."""
    context = line.proof.context
    if brief:
        return line.to(derivative(body, variable, context), "differentiate", phrase("reason.likewise")).term
    assert isinstance(line.start, t.Derivative)
    before: Term = replace(by(body, variable), style=line.start.style)
    lines = working(before, context)
    if [each for each, _ in lines[-2:]] == [chain_rule, known_derivative]:
        lines[-2:] = [(chain_rule, lines[-1][1])]  # the λw² beside a sum needs no line of its own
    for at, (each, term) in enumerate(lines, 1):
        if at < len(lines):
            if size(term) <= _WIDEST_LINE and not (lines[at][0] is known_derivative and _is_obvious(term)):
                line.to(term, each.name)
            before = term
        elif each is known_derivative or (each is term_by_term and not t.is_zero(term)):
            has_matrices = any(isinstance(part, t.Norm | t.Transpose) for part in body.walk())
            line.to(algebra.tidied(term), known_derivative.name, _matrix_reason(before) if has_matrices else None)
        else:
            line.to(term, each.name, phrase("reason.constant", what=variable) if t.is_zero(term) else None)
    line.by(algebra.constant_out, algebra.tidy, algebra.collect)
    if not isinstance(line.term, t.Add) and isinstance(spread := scaled(line.term, t.UNITY), t.Add):
        line.to(min(line.term, algebra.common_factor(addends(spread), matrices=False), spread, key=size), "tidy")
    if isinstance(variable, t.Entry):
        line.by(deviations)
    return line.by(simplify).term if degree(body, list(variable.free)) > 2 else line.term


def _is_obvious(term: Term) -> bool:
    """Whether a line has nothing to show but one plain derivative."""
    signs = [part for part in term.walk() if isinstance(part, t.Derivative)]
    return len(signs) == 1 and not any(isinstance(part, t.Sum) for part in term.walk())


def _matrix_reason(before: Term) -> Phrase:
    signs = [part for part in before.walk() if isinstance(part, t.Derivative)]
    nested = any(isinstance(part, t.Add) for sign in signs for part in sign.body.walk())
    return phrase("rule.chain-rule" if nested else "reason.matrix-derivative")


def _multiplied_out(proof: Proof, problem: Problem) -> Term:
    """A quadratic in matrices as a sum of linear and quadratic forms. Any other formula is left as it is."""
    body, parameters = problem.body, problem.parameters
    if body.shape != SCALAR or degree(body, parameters) > 2 or any(isinstance(p, t.Binder) for p in body.walk()):
        return body
    if len(problem.variables) > 1 or problem.variables[0].shape == SCALAR:
        return body
    opened = algebra.norm.rewrite(body, proof.context)
    front, bracket = in_front(opened)
    parts = expanded(bracket)
    has_brackets = any(isinstance(inner, t.Add) for part in body.parts for inner in part.walk())
    if len(parts) > _MOST_EXPANDED or not has_brackets:
        return body
    proof.say("derivatives.expand")
    line = proof.chain(problem.head)
    if opened != body:
        line.to(opened, "norm", phrase("reason.frobenius") if parameters[0].shape.cols != t.ONE else None)
    line.to(t.mul(front.term, total(parts)), "expand")
    matrices = {part for part in body.walk() if isinstance(part, t.Sym) and part.shape != SCALAR}
    symmetric = any(algebra.is_symmetric(matrix, proof.context) for matrix in matrices)
    kind = "trace" if parameters[0].shape.cols != t.ONE else "symmetric" if symmetric else "number"
    joined = t.mul(front.term, total(algebra.collected(parts, proof.context)))
    return line.to(joined, "collect", phrase(f"reason.own-transpose-{kind}")).term


def jacobian_of(proof: Proof, problem: Problem) -> Term:
    """The derivative of each equation, row by row, by each unknown."""
    body, variables = problem.body, problem.variables
    if not isinstance(body, t.Matrix):
        jacobian = algebra.tidied(algebra.transpose.rewrite(t.transpose(gradient_of(proof, problem)[0]), proof.context))
    else:
        proof.say("derivatives.jacobian", name=problem.name)
        lines = [[by(entry, variable) for variable in variables] for entry in body.parts]
        found = [[derivative(sign.body, sign.variable, proof.context) for sign in row] for row in lines]
        jacobian = proof.chain(grid(lines)).to(grid(found), "differentiate").term
    proof.record(loss=body, parameters=problem.parameters, gradient=jacobian)
    return jacobian


def hessian_of(proof: Proof, problem: Problem, gradient: Sequence[Term]) -> Term:
    """The matrix of second derivatives. Those below its diagonal are mirrored from those above."""
    variables = problem.variables
    if problem.body.shape != SCALAR or any(variable.shape.cols != t.ONE for variable in variables):
        raise InputError("a Hessian is taken of a number, by numbers and vectors: by a matrix it has four indices")
    proof.say("derivatives.again" if len(variables) == 1 else "derivatives.mixed")
    cells: dict[tuple[int, int], Term] = {}
    for j in range(len(variables)):
        for k in range(j, len(variables)):
            # A vector's derivative by a number has no rule, so the number goes first.
            first, second = (k, j) if variables[k].shape == SCALAR != variables[j].shape else (j, k)
            sign = _second(problem, second, first)
            assert isinstance(sign, t.Derivative)
            line = proof.chain(sign)
            if len(variables) > _MOST_IN_FULL or size(gradient[first]) > _WIDEST_LINE / 2:
                line.to(derivative(gradient[first], variables[second], proof.context), "differentiate")
            else:
                line.to(replace(sign, body=gradient[first]), "substitute", phrase("reason.first"))
                differentiated(line, gradient[first], variables[second])
            cells[first, second] = algebra.tidied(t.transpose(line.term))
            cells[second, first] = line.term
    hessian = grid([[cells[j, k] for k in range(len(variables))] for j in range(len(variables))])
    proof.record(hessian=hessian)
    return hessian


def collected_for_display(problem: Problem, gradient: Term, hessian: Term) -> tuple[Term, Term]:
    """The gradient and the Hessian or, where the Hessian is too wide for a page, the names of their entries."""
    signs = [problem.rate(variable) for variable in problem.variables]
    widths = [sum(map(size, row)) for row in (hessian.rows if isinstance(hessian, t.Matrix) else [[hessian]])]
    if max(widths) <= _WIDEST_MATRIX:
        return gradient, hessian
    count = range(len(signs))
    cells = [[_second(problem, j, k) for k in count] for j in count]
    return column(signs), grid(cells)


def _second(problem: Problem, row: int, col: int) -> Term:
    """One entry or block of the Hessian, by its name. A vector has no derivative by a number, so that is mirrored."""
    one, other = problem.variables[row], problem.variables[col]
    if one.shape == SCALAR != other.shape:
        return t.Transpose(_second(problem, col, row))
    sign = problem.rate(other)
    return t.Derivative(sign, one, sign.style if one.shape == SCALAR else "nabla")
