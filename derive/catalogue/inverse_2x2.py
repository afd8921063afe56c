"""The inverse of a general 2×2 matrix, multiplied back to the identity."""

from derive import terms as t
from derive.options import Options
from derive.reader import read_formula
from derive.rules import algebra, matrices
from derive.rules.proof import Proof
from derive.steps import phrase


def write(proof: Proof, options: Options) -> None:
    proof.say("topic.inverse-2x2.opening")
    matrix = proof.abbreviate("A", read_formula(r"\begin{bmatrix} a & b \\ c & d \end{bmatrix}").term)
    determinant = proof.chain(t.Call("det", matrix))
    determinant.at_once(matrices.determinant, reason=phrase("reason.diagonals"))
    condition = t.Relation(determinant.term, "≠", t.NOUGHT)
    proof.say("topic.inverse-2x2.inverse", fact=condition)
    proof.assume(condition)
    inverse = proof.chain(t.inverse(matrix)).at_once(matrices.inverse, reason=phrase("topic.inverse-2x2.swap"))
    inverse.at_once(matrices.determinant, reason=phrase("reason.put-in", what=determinant.start)).numbered()
    proof.say("topic.inverse-2x2.check")
    for factors in ((inverse.start, matrix), (matrix, inverse.start)):
        line = proof.chain(t.mul(*factors))
        written = algebra.definition.rewrite(t.substitute(line.term, {inverse.start: inverse.term}), proof.context)
        line.to(algebra.tidied(written), "substitute", phrase("reason.first"))
        line.by(matrices.multiply).at_once(matrices.scale, reason=phrase("topic.inverse-2x2.divide"))
        line.by(matrices.identity)
    proof.say("topic.inverse-2x2.singular")
    proof.record(results=(("inverse", inverse.term), ("determinant", determinant.term)))
