"""Least squares with a matrix of weights."""

from derive.catalogue.losses import matrix_loss
from derive.options import Options
from derive.rules.proof import Proof
from derive.rules.strategies.least_squares import least_squares
from derive.rules.strategies.problem import state


def write(proof: Proof, options: Options) -> None:
    loss = matrix_loss(options, r"(y - X @)^\top W (y - X @)", [r"W \in \mathbb{R}^{# \times #}", r"W \succ 0"])
    proof.say("topic.weighted.opening")
    least_squares(proof, state(proof, loss))
