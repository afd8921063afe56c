import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from derive.cli import application
from derive.reader import Unreadable, read_claim
from derive.verification import verify

HERE = Path(__file__).parent
CLAIMS = [json.loads(line) for line in (HERE / "claims.jsonl").read_text().splitlines()]
SPELLINGS = [line for line in (HERE / "spellings.txt").read_text(encoding="utf-8").splitlines() if " ;; " in line]
ALLOWED = {"holds": ("proved", "tested"), "undecided": ("unknown", "refuted")}


@pytest.mark.parametrize("row", CLAIMS, ids=lambda row: row["id"])
def test_each_sample_claim_gets_its_verdict(row):
    verdict = verify(row["claim"], given=row["given"])
    assert verdict.status in ALLOWED.get(row["expect"], (row["expect"],)), verdict
    if row["expect"] == "unknown":
        assert verify(row["claim"], given=[*row["given"], verdict.advice]).status != "unknown"


@pytest.mark.parametrize("line", SPELLINGS)
def test_other_spellings_get_their_verdicts(line):
    expected, claim, *given = line.split(" ;; ")
    verdict = verify(claim, given)
    assert verdict.status in ALLOWED.get(expected, (expected,)), verdict


def test_a_chain_keeps_the_conditions_of_every_link():
    verdict = verify(r"\frac{a}{a} = 1 = \frac{b}{b}")
    assert verdict.status == "proved"
    assert [str(condition) for condition in verdict.conditions] == ["a ≠ 0", "b ≠ 0"]


def test_sympy_claims_keep_their_assumptions():
    import sympy

    x, positive, y = sympy.Symbol("x"), sympy.Symbol("x", positive=True), sympy.Symbol("y")
    assert verify(sympy.Eq(sympy.sqrt(x**2), x)).status == "refuted"
    assert verify(sympy.Eq(sympy.sqrt(positive**2 + 2 * positive + 1), positive + 1)).status in ALLOWED["holds"]
    assert verify(sympy.Eq(y**2, x**2 + 2 * x + 1), given=[sympy.Eq(y, x + 1)]).status == "proved"
    assert verify(sympy.Eq(sympy.sqrt(x**2), x), given="x > 0").status == "proved"


def test_a_counterexample_meets_what_a_sympy_symbol_assumes():
    import sympy

    k, even = sympy.Symbol("k", integer=True), sympy.Symbol("k", even=True)
    assert verify(k**2 >= k).status == "unknown"
    assert verify(sympy.Eq(sympy.cos(sympy.pi * even / 2) ** 2, 1, evaluate=False)).status != "refuted"
    assert verify(sympy.Eq(k**2, k)).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "status", "code"), [("-a + a = 0", "proved", 0), ("a = -a", "refuted", 1), ("AB = BA", "unknown", 3)]
)
def test_the_exit_status_follows_the_verdict(claim, status, code):
    result = CliRunner().invoke(application(), ["verify", claim, "--json"])
    assert (json.loads(result.output)["status"], result.exit_code) == (status, code)


def test_the_command_says_which_shapes_it_chose():
    result = CliRunner().invoke(application(), ["verify", "X^T y = y^T X"])
    assert result.output.splitlines() == ["proved: Xᵀy = yᵀX", "  where X is n×1, y is n×1"]


@pytest.mark.parametrize(
    "wrapped", ["(1 + #)", r"\frac{1}{1 + #}", r"\sin(#)", "2(x - #)^2", r"\frac{d}{dx}(x #)", "e^{#}"]
)
def test_the_deepest_formula_that_is_read_gets_a_verdict_that_prints(wrapped):
    text = deepest = "x"
    with pytest.raises(Unreadable, match="deep"):
        for _ in range(100):
            deepest, text = text, wrapped.replace("#", text)
            read_claim(f"{text} = y")
    verdict = verify(f"{deepest} = y")
    assert verdict.status in ("refuted", "unknown")
    assert repr(verdict).startswith(verdict.status)
    assert verdict.claim.latex().endswith("= y")


def test_the_command_refuses_bad_input_with_a_caret_and_loads_nothing_heavy():
    script = (
        "import sys; from derive.cli import main\n"
        "try: main()\n"
        "finally: print(sorted({'sympy', 'numpy', 'matplotlib', 'jinja2'} & sys.modules.keys()))"
    )
    done = subprocess.run([sys.executable, "-c", script, "verify", r"a + \foo = 1"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "[]\n")
    assert done.stderr.splitlines() == [r"error: \foo is not known", r"  a + \foo = 1", "      ^"]
