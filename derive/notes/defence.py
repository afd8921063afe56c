"""Tries to save a line that seems wrong: by every other reading, and by the assumptions that authors leave unspoken."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from derive.kernel import Status
from derive.notes import estimates, prose
from derive.notes.attempts import Attempt, Attempts
from derive.notes.knowledge import defined_name
from derive.notes.sides import CONSTANTS
from derive.reader.statements import parse
from derive.terms import ONE, SCALAR, Sym

DATA = frozenset("xyXY")


def excuse(attempts: Attempts, accused: Attempt, explained: bool) -> Attempt | str | None:
    """A reading in which the line holds, or a reason to leave it open. `explained` says that a slip accounts for it."""
    for reading in attempts.readings(accused.setting):
        if reading.fits and reading.thorough.status in (Status.PROVED, Status.TESTED):
            return reading
    premises = (
        attempts.by_premises[:1] + attempts.by_premises[-1:] if attempts.link.zeroed or attempts.link.first else []
    )
    if proof := attempts.proof(attempts.by_definitions + premises, other_readings=True):
        return proof
    if accused.setting.premises and (proof := attempts.proof(attempts.by_each_premise())):
        return proof
    if not explained:
        strictest = attempts.attempt((attempts.by_definitions + attempts.by_premises)[-1])
        if strictest and strictest.fits and strictest.thorough.status is not Status.REFUTED:
            return "no counterexample meets all the equations before it"
    for assumption in _assumptions(attempts, accused, explained):
        attempt = attempts.attempt(accused.setting, extra=[line for text in assumption for line in parse(text)])
        if attempt and attempt.fits and attempt.quick:
            return f"it holds if {' and '.join(assumption)}, which may be said in words"
    return None


def _assumptions(attempts: Attempts, accused: Attempt, explained: bool) -> Iterator[list[str]]:
    link, habits = attempts.link, attempts.knowledge.habits
    terms = [accused.claim.left, accused.claim.right, *[definition.body for definition in accused.context.definitions]]
    defined = {definition.name for definition in accused.context.definitions}
    symbols = sorted(
        {s for term in terms for s in term.free if s.name not in defined}, key=lambda s: (s.name, s.declared)
    )
    names = {symbol.name for symbol in symbols}
    x, y = (next((name for name in pair if name in names), pair[0]) for pair in ("xX", "yY"))
    if square := [s.name for s in symbols if s.shape != SCALAR and s.shape.is_square and s.name != "X"]:
        yield [rf"{name} = {name}^\top" for name in square]
    counts = sorted(names & set("nmN"))
    sizes = [{part.spelled for part in each.node.args[-1].walk()} for each in attempts.knowledge.shapes.values()]
    if len(counts) == 2 and not any(set(counts) <= letters for letters in sizes):
        yield [" = ".join(counts)]
    for v in [s.name for s in symbols if s.name in ("w", "v") and s.shape != SCALAR and "bar" in link.kinds]:
        yield [rf"\bar {name} := \frac{{\sum_i {v}_i {name}_i}}{{\sum_i {v}_i}}" for name in (x, y) if name in names]
    if "orthonormal" in habits:
        yield [rf"{s.name}^\top {s.name} = I" for s in symbols if ONE not in s.shape]
    if ("centred" in habits and not explained) or prose.says_centred(link.formula):
        yield [rf"\sum_i {name}_i = 0" for name in (x, y) if name in names]
    if not (
        link.has_derivative
        or link.differentiates
        or accused.setting.premises
        or (link.first and defined_name(link.left.node))
    ):
        unknowns = [s for s in symbols if s.name not in DATA | CONSTANTS - {"m"} and s.shape.cols == ONE]
        yield from _estimates(unknowns[:4], names, x, y)


def _estimates(unknowns: list[Sym], names: set[str], x: str, y: str) -> Iterator[list[str]]:
    """The parameters may be the least-squares estimates."""
    numbers = [symbol.name for symbol in unknowns if symbol.shape == SCALAR]
    slope = estimates.slope(x, y)
    for w, b in permutations(numbers, 2) if {x, y} <= names else ():
        yield [f"{w} := {slope}", rf"{b} := \bar {y} - ({w}) \bar {x}"]
    for w in numbers:
        values = [slope, rf"\frac{{\sum_i {x}_i {y}_i}}{{\sum_i {x}_i^2}}"] if {x, y} <= names else []
        values += [rf"\bar {name}" for name in (x, y) if name in names and len(numbers) == 1]
        yield from ([f"{w} := {value}"] for value in values)
    for w in (symbol.name for symbol in unknowns if symbol.shape != SCALAR and "X" in names):
        yield [rf"{w} := (X^\top X)^{{-1}} X^\top {y}"]
        if r"\lambda" in names:
            yield [rf"{w} := (X^\top X + \lambda I)^{{-1}} X^\top {y}"]
