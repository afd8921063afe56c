"""Least squares with any number of predictors, and the line as its special case."""

from derive import terms as t
from derive.catalogue.losses import matrix_loss
from derive.options import Options
from derive.rules import matrices
from derive.rules.moments import in_style
from derive.rules.proof import Proof
from derive.rules.strategies.least_squares import least_squares
from derive.rules.strategies.problem import state


def write(proof: Proof, options: Options) -> None:
    loss = matrix_loss(options)
    proof.say("topic.normal-equation.opening", parameters=loss.variables)
    least_squares(proof, state(proof, loss))

    (design,) = [symbol for symbol in loss.term.free if symbol.name == "X"]
    ones, x = t.Ones(design.shape.rows), t.Sym("x", t.Shape(design.shape.rows, t.ONE))
    columns = t.Matrix(((ones, x),))
    proof.section("line-again")
    proof.say("topic.normal-equation.line", ones=ones, x=x, columns=columns)
    system = proof.found.system
    assert system is not None
    for side in (system.matrix, system.right):
        line = proof.chain(t.substitute(side, {design: columns})).by(matrices.multiply)
        sums = matrices.as_sums.rewrite(line.term, proof.context)
        line.to(in_style(sums, "sup") if options.index == "sup" else sums, "as-sums")
    proof.say("topic.normal-equation.same")
