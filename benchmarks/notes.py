"""`derive verify` and `derive check`: reading a claim, and whole processes on generated chapters."""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.timing import Row, best, command
from derive.reader import read_claim

CLAIMS = Path(__file__).parents[1] / "tests" / "claims.jsonl"
PROSE = (
    "The next step looks harder than it is. We multiply out, keep what depends on the index inside the sum, and move "
    "everything else in front of it. It helps to check each line on two or three points before going on. "
)
SECTION = r"""
## Section {number}

{prose}The loss, with a penalty on the slope, is
$$ E = \sum_{{i=1}}^n (y_i - {w} x_i - {b})^2 + {k} {w}^2 $$
{prose}
$$ \begin{{aligned}}
\frac{{\partial E}}{{\partial {b}}} &= \sum_{{i=1}}^n 2 (y_i - {w} x_i - {b})(-1) \\
&= -2 n (\bar y - {w} \bar x - {b})
\end{{aligned}} $$
Setting it to zero gives ${b} = \bar y - {w} \bar x$. {prose}
$$ \begin{{aligned}}
\sum_i (x_i - \bar x)(y_i + {k} x_i) &= \sum_i x_i y_i - n \bar x \bar y + {k} \sum_i x_i (x_i - \bar x) \\
&= \sum_i (x_i - \bar x)(y_i - \bar y) + {k} \sum_i (x_i - \bar x)^2
\end{{aligned}} $$
{prose}In matrices,
$$ \|y - X\theta\|^2 + {k} \|\theta\|^2 = y^\top y - 2 \theta^\top X^\top y + \theta^\top (X^\top X + {k} I) \theta $$
"""


def chapter(size: int, sentences: int) -> str:
    """About `size` bytes of notes, in sections of six claims each that differ, so that no cache can answer them."""
    random, text = Random(0), ""
    for number in range(2, size):
        w, b = random.choice([("w", "b"), ("a", "b"), (r"\beta_1", r"\beta_0"), ("w_1", "w_0")])
        text += SECTION.format(number=number, prose=PROSE * sentences, w=w, b=b, k=number)
        if len(text) >= size:
            break
    return text


def measure() -> Iterator[Row]:
    rows = [json.loads(line) for line in CLAIMS.read_text().splitlines()]
    times = [best(lambda row=row: read_claim(row["claim"], row["given"])) for row in rows]
    yield Row("read a claim with its declarations, median", median(times))
    with TemporaryDirectory() as folder:
        path = Path(folder, "chapter.md")

        def checked(text: str, repeats: int) -> float:
            path.write_text(text)
            return command("check", str(path), repeats=repeats)

        small = checked(chapter(40_000, 2), 3)
        yield Row("derive check, 40 kB chapter", small, goal_seconds=1)
        yield Row("derive check, 40 kB of little but formulas", checked(chapter(40_000, 0), 3), goal_seconds=1)
        yield Row("derive check, 400 kB", checked(chapter(400_000, 2), 1), goal_seconds=10 * small)
