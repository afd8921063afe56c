"""How far one point can move the fitted line."""

from dataclasses import replace

from derive import terms as t
from derive.catalogue.losses import captions, line_loss, minimiser
from derive.options import Options
from derive.rules import algebra, calculus, moments
from derive.rules.monomials import product
from derive.rules.proof import Proof
from derive.rules.strategies.pivots import require
from derive.steps import phrase
from derive.terms import Sym


def write(proof: Proof, options: Options) -> None:
    loss = line_loss(options)
    proof.reserve([loss.term])
    solution, named = minimiser(loss), captions(loss)
    slope, intercept = Sym(options.slope), Sym(options.intercept)
    k = Sym(proof.letter("k", "j"))
    x, y = [replace(entry, indices=(k,)) for key in "xy" if isinstance(entry := named[key], t.Entry)]

    proof.say("topic.outliers.opening")
    for parameter in (slope, intercept):
        proof.define(parameter, solution[parameter])
    top, bottom = solution[slope].parts
    require(proof, bottom, definite=True)

    proof.say("topic.outliers.slope", y=y, k=k)
    numerator = proof.chain(calculus.by(top, y)).at_once(
        calculus.one_point, algebra.constant_out, reason=phrase("topic.outliers.two-ways", y=y)
    )
    numerator.by(moments.deviations)
    rate = proof.chain(calculus.by(slope, y))
    rate.to(t.div(numerator.term, bottom), "term-by-term", phrase("topic.outliers.denominator")).numbered()

    proof.say("topic.outliers.intercept")
    line = proof.chain(calculus.by(intercept, y))
    # The slope moves too, so it is differentiated as a function of the data.
    held = calculus.derivative(solution[intercept], y, t.Context())
    through_slope = calculus.derivative(solution[intercept], slope, t.Context())
    line.to(t.add(held, t.mul(through_slope, rate.start)), "chain-rule")
    line.to(t.add(held, product(through_slope, rate.term)), "substitute", phrase("reason.first"))

    proof.say("topic.outliers.unbounded", y=y, x=x, mean=numerator.term.parts[1].parts[0])
    proof.record(
        results=((f"d{t.python_name(slope.name)}_dy", rate.term), (f"d{t.python_name(intercept.name)}_dy", line.term))
    )
