"""Holds verdicts on generated claims against an independent evaluation.

`python -m tests.soundness.audit COUNT [FIRST_SEED]` runs many more than the test suite does.
"""

import gc
import sys
from collections import Counter
from contextlib import suppress
from random import Random

import numpy as np

import derive
from derive.kernel.judgement import AT_ODDS
from derive.terms import Entry, Matrix, number_in
from tests.soundness.formulas import GIVEN, SHAPES, Undefined, close, latex, value
from tests.soundness.generators import FAMILIES, claim, random_point


def audit(family, seed):
    """The status of one generated claim. An AssertionError says that its verdict is wrong."""
    random = Random(f"{family} {seed}")
    left, right = claim(family, random)
    text = f"{latex(left)} = {latex(right)}"
    # Beside a sum to m or 3, only a declaration says that the bar is over n points.
    data = [r"x, y \in \mathbb{R}^n"] if seed % 2 or "}^{m}" in text or "=1}^{3}" in text else []
    given = GIVEN + data if family in ("matrices", "traces") else data
    verdict = derive.verify(text, given=[*given, r"w, b \in \mathbb{R}"])
    assert verdict.reason != AT_ODDS, f"the algebra proved what is false: {text}"
    if verdict.status == "refuted":
        assert verdict.witness is not None, f"{text}: {verdict.reason}"
        point = _point_of(verdict.witness, random)
        assert (point["S"] == point["S"].T).all(), f"the witness breaks a declaration: {text}"
        with suppress(Undefined):  # The independent evaluation has a narrower range.
            assert not close(value(left, point), value(right, point), 45), f"falsely refuted: {text}"
    if verdict.status == "proved":
        for _ in range(4):
            point = random_point(random)
            with suppress(Undefined):
                assert close(value(left, point), value(right, point)), f"falsely proved: {text} at {point}"
    return str(verdict.status)


def _point_of(witness, random):
    point = random_point(random)
    for name, term in witness.values:
        if isinstance(name, Entry):
            point[name.base.name, int(number_in(name.indices[0]))] = number_in(term)
            continue
        rows = [[number_in(x) for x in row] for row in (term.rows if isinstance(term, Matrix) else [[term]])]
        if name.name in SHAPES:
            point[name.name] = np.array(rows, dtype=object)
        elif name.name in "xy":
            point |= {(name.name, k + 1): row[0] for k, row in enumerate(rows)}
        else:
            point[name.name] = rows[0][0]
    return point


if __name__ == "__main__":
    gc.set_threshold(100_000)
    count, first = int(sys.argv[1]), int((sys.argv[2:] or [0])[0])
    tally = Counter()
    for number in range(first, first + count):
        name = list(FAMILIES)[number % len(FAMILIES)]
        try:
            tally[audit(name, number)] += 1
        except Exception as error:
            tally["faults"] += 1
            print(name, number, type(error).__name__, str(error)[:900], flush=True)
    print(dict(tally))
    sys.exit(bool(tally["faults"]))
