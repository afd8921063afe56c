from derive.render.verdicts import verdict_markdown
from derive.verification import verify


def test_a_refutation_can_be_checked_by_hand():
    lines = repr(verify(r"\sum_{i=1}^n x_i^2 = \left(\sum_{i=1}^n x_i\right)^2")).split("\n")
    assert lines[0] == "refuted: Σᵢ xᵢ² = (Σᵢ xᵢ)²"
    assert lines[1].startswith("  counterexample: n = 2, x = (")
    x = [int(value.replace("−", "-")) for value in lines[1].split("(")[1].rstrip(")").split(",")]
    assert lines[2:] == [f"  left side  = {x[0] ** 2 + x[1] ** 2}", f"  right side = {sum(x) ** 2}"]


def test_a_proof_shows_its_conditions():
    verdict = verify(r"(X^\top X)^{-1} X^\top X = I")
    assert repr(verdict) == "proved: (XᵀX)⁻¹ XᵀX = I\n  provided that XᵀX is invertible"
    assert r"- provided that $X^\top X$ is invertible" in verdict_markdown(verdict)


def test_an_unknown_says_what_to_type_next():
    verdict = verify("(A + B)^2 = A^2 + 2AB + B^2")
    assert verdict.status == "unknown"
    assert f"--given '{verdict.advice}'" in repr(verdict)
