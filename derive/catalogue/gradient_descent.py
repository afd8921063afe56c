"""Gradient descent on a least-squares loss: the update, and what each step does to the error."""

from derive import terms as t
from derive.catalogue.losses import matrix_loss, minimiser
from derive.options import Options
from derive.rules import algebra
from derive.rules.calculus import derivative
from derive.rules.monomials import product
from derive.rules.proof import Proof
from derive.rules.strategies.derivatives import gradient_of
from derive.rules.strategies.least_squares import record_model
from derive.rules.strategies.minimum import hatted
from derive.rules.strategies.pivots import require
from derive.rules.strategies.problem import state
from derive.rules.strategies.updates import descent
from derive.steps import phrase


def write(proof: Proof, options: Options) -> None:
    loss = matrix_loss(options)
    proof.say("topic.gradient-descent.opening")
    problem = state(proof, loss)
    proof.section("update")
    (gradient,) = gradient_of(proof, problem, expand=False)
    points, rate = descent(proof, problem, [gradient])

    proof.section("error")
    ((parameter, solution),) = minimiser(loss).items()
    hessian = derivative(gradient, parameter, proof.context)
    require(proof, hessian, definite=True)
    proof.say("topic.gradient-descent.solution")
    best = proof.abbreviate(hatted(proof, parameter).name, solution)
    proof.say("topic.gradient-descent.error", best=best)
    error = t.Add((points.now[0], t.Neg(best)))
    line = proof.chain(t.sub(points.then[0], best))
    line.to(
        t.Add((error, t.neg(product(rate, points.here(gradient))))), "definition", phrase("topic.gradient-descent.step")
    )
    line.to(
        t.Add((error, t.neg(product(rate, hessian, error)))), "stationary", phrase("topic.gradient-descent.normal")
    ).by(algebra.factor)
    factor = line.term.parts[0]
    proof.say("topic.gradient-descent.stable", factor=factor, hessian=hessian)

    proof.say("topic.gradient-descent.newton", rate=rate)
    newton = proof.chain(t.sub(t.Identity(hessian.shape.rows), t.Mul((t.inverse(hessian), hessian))))
    newton.at_once(algebra.cancel, algebra.collect, reason=phrase("reason.inverse-cancels"))
    proof.record(hessian=hessian)
    record_model(proof, problem)
