"""Five mistakes from published notes. The kernel refutes the first two, and proves what answers the others."""

from derive import terms as t
from derive.catalogue.losses import captions, line_loss, matrix_loss, minimiser
from derive.options import Options
from derive.rules import algebra, matrices, moments
from derive.rules.monomials import monomial, quotient
from derive.rules.proof import Proof
from derive.rules.rule import replaced
from derive.rules.strategies.derivatives import gradient_of, hessian_of
from derive.rules.strategies.least_squares import least_squares
from derive.rules.strategies.pivots import require
from derive.rules.strategies.problem import declare, read, state, statements
from derive.rules.strategies.updates import newton_minimum
from derive.steps import phrase
from derive.terms import Relation, Term


def write(proof: Proof, options: Options) -> None:
    proof.say("topic.pitfalls.opening")
    _not_square(proof, options)
    determinant = _not_the_variance(proof, options)
    _saddle(proof)
    _overshoot(proof)
    _cancellation(proof, determinant)
    proof.record(kind="argument", results=(), loss=None, parameters=(), gradient=None, hessian=None, update=None)


def _not_square(proof: Proof, options: Options) -> None:
    proof.section("not-square")
    loss = matrix_loss(options)
    (solution,) = minimiser(loss).values()
    inverse, transposed, response = monomial(solution).chain
    design = t.transpose(transposed)
    proof.say("topic.pitfalls.tempting", split=t.Mul((t.inverse(design), t.inverse(transposed), transposed, response)))
    declare(proof, loss.context, [design, response])
    require(proof, inverse.parts[0], definite=True)
    proof.refute(Relation(solution, "=", t.Mul((t.inverse(design), response))), phrase("topic.pitfalls.no-inverse"))
    proof.say("topic.pitfalls.left-inverse")
    proof.chain(t.mul(inverse, transposed, design)).at_once(algebra.cancel, reason=phrase("reason.inverse-cancels"))


def _not_the_variance(proof: Proof, options: Options) -> Relation:
    """Returns the determinant in raw sums and in centred ones."""
    proof.section("not-the-variance")
    loss, earlier = line_loss(options), Proof("", phrase(""), options)
    least_squares(earlier, state(earlier, loss), "elimination")
    assert earlier.found.system is not None
    proof.reserve([loss.term])
    x = captions(loss)["x"]
    assert isinstance(x, Term)
    points = next(part for part in loss.term.walk() if isinstance(part, t.Sum))
    spread = moments.sum_over(points, t.power(t.sub(x, moments.mean_over(points, x)), 2))
    proof.say("topic.pitfalls.variance")
    matrix = proof.abbreviate(proof.letter("A"), earlier.found.system.matrix)
    variance = proof.abbreviate(proof.letter("V"), quotient(spread, points.upper))
    verdict = proof.refute(Relation(t.Call("det", matrix), "=", variance), phrase("topic.pitfalls.factor"))
    assert verdict.witness is not None
    values = statements([Relation(name, "=", value) for name, value in verdict.witness.values])
    proof.say("topic.pitfalls.witness", values=values, left=verdict.witness.left, right=verdict.witness.right)
    line = proof.chain(t.Call("det", matrix)).by(matrices.determinant)
    raw = line.term
    centred = line.by(moments.means, moments.centre).term
    as_variance = replaced(centred, {spread: t.mul(points.upper, variance)})
    line.to(algebra.tidied(as_variance), "abbreviate", phrase("topic.residuals.by-definition", name=variance))
    return Relation(raw, "=", centred)


def _saddle(proof: Proof) -> None:
    proof.section("saddle")
    proof.say("topic.pitfalls.saddle")
    problem = state(proof, read("f(x, y) = x^2 - y^2", ["x", "y"], ()))
    gradient = gradient_of(proof, problem)
    landing = newton_minimum(proof, problem, gradient, hessian_of(proof, problem, gradient), recalled=True).term.parts
    proof.say("topic.pitfalls.no-minimum")
    x, y = problem.parameters
    signs: tuple[t.Sign, ...] = ("≥", "≤")
    for point, sign in zip(((x, landing[1]), (landing[0], y)), signs, strict=True):
        line = proof.chain(problem.at(*point)).at_once(algebra.definition, algebra.expand)
        line.to(problem.at(*landing), "squares", sign=sign)


def _overshoot(proof: Proof) -> None:
    proof.section("overshoot")
    proof.say("topic.pitfalls.convex")
    problem = state(proof, read(r"h(x) = \sqrt{1 + x^2}", "x", ()))
    gradient = gradient_of(proof, problem)
    curvature = hessian_of(proof, problem, gradient)
    proof.show(Relation(curvature, ">", t.NOUGHT), "positive", phrase("topic.pitfalls.is-convex"))
    newton_minimum(proof, problem, gradient, curvature, recalled=True)
    proof.say("topic.pitfalls.diverges")


def _cancellation(proof: Proof, determinant: Relation) -> None:
    proof.section("cancellation")
    proof.say("topic.pitfalls.cancellation")
    proof.show(determinant, "centre")
    (x,) = {part for part in determinant.left.walk() if isinstance(part, t.Entry)}
    offset = t.Sym(proof.letter("c"))
    proof.say("topic.pitfalls.offset", offset=offset, x=x)
    shifted = replaced(determinant.left, {x: t.add(x, offset)})
    proof.chain(shifted).to(algebra.multiplied_out(shifted, proof.context), "expand")
    proof.say("topic.pitfalls.digits")
