"""A line with no intercept."""

from derive.catalogue.losses import captions, line_loss
from derive.options import Options
from derive.rules.proof import Proof
from derive.rules.strategies.least_squares import least_squares
from derive.rules.strategies.problem import state


def write(proof: Proof, options: Options) -> None:
    loss = line_loss(options, intercept=False)
    proof.say("topic.origin.opening", **captions(loss))
    least_squares(proof, state(proof, loss))
