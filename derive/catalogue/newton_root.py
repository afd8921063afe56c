"""Newton's method for a root of any function, and for a square root."""

from dataclasses import replace

from derive.options import Options
from derive.rules import algebra
from derive.rules.proof import Proof
from derive.rules.strategies.derivatives import gradient_of
from derive.rules.strategies.problem import read, state
from derive.rules.strategies.updates import Iterates, newton_root
from derive.steps import phrase


def write(proof: Proof, options: Options) -> None:
    proof.say("topic.newton-root.opening")
    general = state(proof, read("f(x)", "x", r"f : \mathbb{R} \to \mathbb{R}"))
    newton_root(proof, general, replace(general.head, primes=1))

    proof.section("square-root")
    proof.say("topic.newton-root.square-root")
    square = state(proof, read("g(x) = x^2 - a", "x", ()))
    step = newton_root(proof, square, gradient_of(proof, square)[0], recalled=True)
    step.at_once(algebra.expand, algebra.factor, reason=phrase("rule.tidy"))
    proof.conditions = Iterates.of(proof, square.parameters).restated(proof.conditions)
    proof.say("topic.newton-root.average")
