"""Least squares with a penalty on the size of the parameters."""

from derive.catalogue.losses import matrix_loss
from derive.options import Options
from derive.rules.proof import Proof
from derive.rules.strategies.least_squares import least_squares
from derive.rules.strategies.problem import state


def write(proof: Proof, options: Options) -> None:
    loss = matrix_loss(options, r"\|y - X @\|^2 + \lambda \|@\|^2", [r"\lambda > 0"])
    proof.say("topic.ridge.opening", parameters=loss.variables)
    least_squares(proof, state(proof, loss))
