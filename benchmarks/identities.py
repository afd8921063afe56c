"""Settling claims, beside SymPy and Maxima. Ours includes reading the LaTeX; the peers get the claim ready made."""

import json
import multiprocessing
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import sympy

import derive
from benchmarks.timing import Row, best, command
from derive import terms as t
from derive.bridge import to_sympy
from derive.kernel import unfold
from derive.reader import read_claim

SYMPY_PATIENCE = 5.0
"""Seconds. A claim that takes SymPy longer counts as this long, and as not settled."""
FIT = [r"u := \frac{\sum_i (s_i-\bar s)(z_i-\bar z)}{\sum_i (s_i-\bar s)^2}", r"c := \bar z - u \bar s"]
IDENTITIES = [
    (r"\sum_i (z_i - a)^2 = \sum_i (z_i - \bar z)^2 + n (\bar z - a)^2", []),
    (r"\sum_i (s_i - \bar s) z_i = \sum_i s_i (z_i - \bar z)", []),
    (r"\sum_i (a s_i + c - a \bar s - c)^2 = a^2 \sum_i (s_i - \bar s)^2", []),
    (r"\sum_i (s_i - \bar s)^3 = \sum_i s_i^3 - 3 \bar s \sum_i s_i^2 + 2 n \bar s^3", []),
    (r"\sum_i \sum_j (s_i - s_j)(z_i - z_j) = 2 n \sum_i (s_i - \bar s)(z_i - \bar z)", []),
    (r"\sum_i (s_i+z_i-\bar s-\bar z)^2 - \sum_i (s_i-z_i-\bar s+\bar z)^2 = 4 \sum_i (s_i-\bar s) z_i", []),
    (r"\sum_i (u s_i + c) = \sum_i z_i", FIT),
    (r"\sum_i (u s_i + c)(z_i - u s_i - c) = 0", FIT),
    (r"\sum_i (z_i - u s_i - c)^2 = \sum_i (z_i - \bar z)^2 - u^2 \sum_i (s_i - \bar s)^2", FIT),
]
LARGE = (r"\sum_i (s_i + z_i - \bar s - \bar z)^8 = \sum_j (\bar z - z_j + \bar s - s_j)^8", [])


def _gap(claim: str, given: list[str]) -> t.Term:
    read = read_claim(claim, given)
    return unfold(t.sub(read.relations[0].left, read.relations[0].right), read.context)


def _ours(claim: str, given: list[str]) -> float:
    return best(lambda: derive.verify(claim, given))


def _in_maxima(term: t.Term) -> str:
    parts = [_in_maxima(part) for part in term.parts]
    match term:
        case t.Num() | t.Sym():
            return f"({term})"
        case t.Entry(base, (index,)):
            return f"{base}[{index}]"
        case t.Binder():
            return f"(sum({','.join(parts)}){'/n' * isinstance(term, t.Mean)})"
        case t.Neg():
            return f"(-{parts[0]})"
    return "(" + {t.Add: "+", t.Mul: "*", t.Div: "/", t.Pow: "^"}[type(term)].join(parts) + ")"


def _maxima(claim: str, given: list[str]) -> tuple[float, bool]:
    """Timed inside one running Maxima, so without its start-up."""
    script = f"""display2d: false$ declare(sum, linear)$ simpsum: true$ least: inf$
        settle() := ratsimp(subst([j = i, k = i], expand(expand({_in_maxima(_gap(claim, given))}))))$
        thru 3 do (start: elapsed_real_time(), thru 5 do result: settle(),
                   least: min(least, (elapsed_real_time() - start) / 5))$
        print("timed", least, is(result = 0))$"""
    done = subprocess.run(["maxima", "--very-quiet"], input=script, capture_output=True, text=True, check=True)
    _, seconds, settled = done.stdout[done.stdout.rindex("timed") :].split()[:3]
    return float(seconds), settled == "true"


def _simplify(claim: str, given: list[str]) -> tuple[float, bool]:
    gap, results = to_sympy(_gap(claim, given)), []
    seconds = best(lambda: results.append(sympy.simplify(sympy.expand(gap).doit())), repeats=1)
    return seconds, results == [0]


def _sympy(claim: str, given: list[str]) -> tuple[float, bool]:
    with multiprocessing.Pool(1) as pool:
        try:
            return pool.apply_async(_simplify, (claim, given)).get(SYMPY_PATIENCE)
        except multiprocessing.TimeoutError:
            return SYMPY_PATIENCE, False


def measure() -> Iterator[Row]:
    for name, claims in ((f"median of {len(IDENTITIES)} sum identities", IDENTITIES), ("degree 8", [LARGE])):
        if any(derive.verify(*claim).status != "proved" for claim in claims):
            raise RuntimeError("an identity of the benchmark is not proved")
        ours = median(_ours(*claim) for claim in claims)
        for peer, run, goal in (("Maxima", _maxima, 3), ("SymPy", _sympy, 2)):
            if peer == "SymPy" or shutil.which("maxima"):
                times, settled = zip(*[run(*claim) for claim in claims], strict=True)
                label = f"{peer} (settles {sum(settled)} of {len(claims)})"
                yield Row(f"verify, {name}", ours, label, median(times), goal_ratio=goal)
    samples = [json.loads(line) for line in next(Path(__file__).parents[1].glob("tests/**/claims.jsonl")).open()]
    times = {sample["id"]: _ours(sample["claim"], sample["given"]) for sample in samples}
    sums = [seconds for name, seconds in times.items() if name.startswith("sum")]
    yield Row(f"verify, median of the tests' {len(sums)} claims about sums", median(sums), goal_seconds=0.003)
    yield Row(f"verify, median of all {len(times)} claims", median(times.values()), goal_seconds=0.005)
    yield Row("verify, the slowest of them", max(times.values()), goal_seconds=0.5)
    importing = best(lambda: subprocess.run([sys.executable, "-c", "import sympy"], check=True))
    yield Row("`derive verify`, whole process", command("verify", IDENTITIES[0][0]), "`import sympy`", importing, 1)
    yield Row("`derive --help`, whole process", command("--help"), "`import sympy`", importing, 1)
