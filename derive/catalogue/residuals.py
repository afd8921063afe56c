"""What the residuals of a fitted line satisfy: the split of the variation, R², and the hat matrix."""

from derive import terms as t
from derive.catalogue.losses import captions, line_loss, matrix_loss, minimiser
from derive.options import Options
from derive.rules import algebra, moments
from derive.rules.monomials import expanded, monomial, product, total
from derive.rules.proof import Proof
from derive.rules.strategies.pivots import require
from derive.rules.strategies.problem import declare
from derive.steps import phrase
from derive.terms import Sym, Term


def write(proof: Proof, options: Options) -> None:
    loss = line_loss(options)
    proof.reserve([loss.term])
    solution, named = minimiser(loss), captions(loss)
    slope, intercept = Sym(options.slope), Sym(options.intercept)
    x, y, model = [term for key in ("x", "y", "model") if isinstance(term := named[key], Term)]
    points = next(part for part in loss.term.walk() if isinstance(part, t.Sum))
    from_x, from_y = [t.Add((each, t.Neg(moments.mean_over(points, each)))) for each in (x, y)]

    def summed(*factors: Term) -> Term:
        return moments.sum_over(points, product(*factors))

    def per_point(name: str, body: Term) -> t.Entry:
        assert isinstance(y, t.Entry)
        proof.define(entry := t.Entry(Sym(name, y.base.shape), y.indices, y.style), body)
        return entry

    proof.say("topic.residuals.opening")
    stem = proof.letter("S")
    s_xx, _, s_yy = [
        proof.abbreviate(f"{stem}_{{{tag}}}", summed(*pair))
        for tag, pair in (("xx", (from_x, from_x)), ("xy", (from_x, from_y)), ("yy", (from_y, from_y)))
    ]
    require(proof, s_xx, definite=True)
    proof.say("topic.residuals.fit")
    for parameter in (slope, intercept):
        proof.define(parameter, algebra.abbreviate.rewrite(solution[parameter], proof.context))
    fitted = per_point(r"\hat{y}", model)
    residual = per_point(proof.letter("e", "u"), t.sub(y, fitted))

    proof.section("orthogonal")
    proof.say("topic.residuals.sum")
    written = t.Add((y, *[(-part).term for part in expanded(model)]))
    put_in = phrase("reason.put-in", what=residual)
    line = proof.chain(summed(residual)).to(summed(written), "definition", put_in).by(algebra.split, moments.means)
    line.put_in(intercept).at_once(algebra.expand, reason=phrase("rule.tidy"))
    proof.say("topic.residuals.orthogonal", x=x)
    line = proof.chain(summed(x, residual)).to(summed(x, written), "definition", put_in)
    line.to(total(expanded(line.term)), "split").by(moments.means).put_in(intercept).by(algebra.expand)
    line.at_once(moments.centre, algebra.abbreviate).put_in(slope).at_once(algebra.expand, reason=phrase("rule.tidy"))

    proof.section("variation")
    proof.say("topic.residuals.variation")
    explained = t.Add((fitted, from_y.terms[1]))
    sst, ssr, sse = [
        proof.abbreviate(rf"\mathrm{{{name}}}", summed(part, part))
        for name, part in (("SST", from_y), ("SSR", explained), ("SSE", residual))
    ]
    proof.say("topic.residuals.explained")
    along = proof.chain(explained).put_in(fitted).put_in(intercept).by(algebra.expand, algebra.factor)
    proof.say("topic.residuals.cross")
    both = t.Add((explained, residual))
    line = proof.chain(sst).to(summed(both, both), "shift", phrase("topic.residuals.add-fitted", fitted=fitted))
    parts = algebra.collected(expanded(line.term, lambda bracket: bracket == both), proof.context)
    line.to(total(parts), "expand", phrase("reason.expand-squares"))
    line.at_once(algebra.vanish, algebra.abbreviate, reason=phrase("topic.residuals.are-orthogonal"))

    proof.section("determination")
    require(proof, s_yy, definite=True)
    proof.say("topic.residuals.determination")
    share = proof.abbreviate(f"{proof.letter('R')}^{{2}}", t.Div(ssr, sst))
    root = t.Call("sqrt", t.mul(s_xx, s_yy))
    correlation = proof.abbreviate(proof.letter("r", r"\rho"), t.Div(Sym(f"{stem}_{{xy}}"), root))
    line = proof.chain(share).to(t.Div(summed(along.term, along.term), s_yy), "substitute", phrase("reason.first"))
    line.at_once(algebra.constant_out, algebra.abbreviate).put_in(slope)
    line.to(monomial(line.term).term, "cancel")
    line.to(t.power(correlation, 2), "abbreviate", phrase("topic.residuals.by-definition", name=correlation))
    proof.record(results=(("SST", sst), ("SSR", ssr), ("SSE", sse), ("R_squared", share)))
    _hat_matrix(proof, options)


def _hat_matrix(proof: Proof, options: Options) -> None:
    loss = matrix_loss(options)
    (solution,) = minimiser(loss).values()
    *through, response = monomial(solution).chain
    (design,) = [symbol for symbol in solution.free if symbol.name == "X"]
    proof.section("hat")
    proof.say("topic.residuals.hat", fitted=t.mul(design, solution))
    declare(proof, loss.context, [design, response])
    require(proof, through[0].parts[0], definite=True)
    hat = proof.abbreviate(proof.letter("H", "P"), t.mul(design, *through))
    proof.say("topic.residuals.projection", hat=hat)
    twice = (
        proof.chain(t.Mul((hat, hat)))
        .by(algebra.definition)
        .at_once(algebra.cancel, reason=phrase("reason.inverse-cancels"))
    )
    named = phrase("topic.residuals.by-definition", name=hat)
    twice.at_once(algebra.abbreviate, reason=named)
    mirrored = proof.chain(t.Transpose(hat)).by(algebra.definition, algebra.transpose, algebra.symmetry)
    mirrored.at_once(algebra.abbreviate, reason=named)
    proof.say("topic.residuals.onto", hat=hat)
