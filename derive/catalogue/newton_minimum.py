"""Newton's method for a minimum, and its single step on a least-squares loss."""

from dataclasses import replace

from derive.catalogue.losses import matrix_loss
from derive.options import Options
from derive.rules.proof import Proof
from derive.rules.strategies.derivatives import gradient_of, hessian_of
from derive.rules.strategies.least_squares import record_model
from derive.rules.strategies.problem import read, state
from derive.rules.strategies.updates import newton_minimum


def write(proof: Proof, options: Options) -> None:
    proof.say("topic.newton-minimum.opening")
    general = state(proof, read("f(x)", "x", r"f : \mathbb{R} \to \mathbb{R}"))
    newton_minimum(proof, general, [replace(general.head, primes=1)], replace(general.head, primes=2))

    proof.section("one-step")
    proof.say("topic.newton-minimum.least-squares")
    loss = matrix_loss(options)
    problem = state(proof, loss)
    gradient = gradient_of(proof, problem, expand=False)
    newton_minimum(proof, problem, gradient, hessian_of(proof, problem, gradient), recalled=True)
    proof.say("topic.newton-minimum.lands")
    record_model(proof, problem)
