"""Words the account that closes a derivation: what was proved, under which conditions, and what was only tested."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.kernel.verdict import Status
from derive.options import Options
from derive.render.verdicts import invertible
from derive.steps import Figure, Paragraph, Section, Table, Value, joined, phrase
from derive.terms import Relation, is_zero

if TYPE_CHECKING:
    from derive.derivation import Derivation


def summary(derivation: Derivation, options: Options) -> list[Section]:
    """Counted from the verdicts, so it cannot claim more than the kernel did."""
    if not derivation.steps:
        return []
    steps = [step for step in derivation.steps if not step.is_arithmetic]
    statuses = [step.verdict.status for step in derivation.steps]
    proved = sum(step.verdict.status is Status.PROVED for step in steps)
    how_many = "some" if proved < len(steps) else "all" if proved > 1 else "one"
    sentences = [phrase(f"summary.{how_many}", count=proved, total=len(steps))] if steps else []
    if steps and (conditions := dict.fromkeys((*derivation.context.facts, *derivation.conditions))):
        *others, last = map(_condition, conditions)
        needed = phrase("summary.both", first=joined("document.comma", others), second=last) if others else last
        sentences.append(phrase("summary.conditions", conditions=needed))
    if options.depth == "main" and not all(step.main for step in steps):
        sentences.append(phrase("summary.shortened"))
    sentences += [phrase(f"summary.{status}") for status in (Status.TESTED, Status.REFUTED) if status in statuses]
    if len(steps) < len(derivation.steps):
        sentences.append(phrase("summary.arithmetic"))
    if steps and any(isinstance(block, Table | Figure) for block in derivation.blocks):
        sentences.append(phrase("summary.numerical"))
    elif steps and Status.TESTED not in statuses:
        sentences.append(phrase("summary.nothing-tested"))
    return [Section(phrase("summary.title"), (Paragraph(joined("document.sentences", sentences)),))]


def _condition(condition: Relation) -> Value:
    if matrix := invertible(condition):
        return phrase("summary.invertible", matrix=matrix)
    if condition.sign in "≻⪰" and is_zero(condition.right):
        return phrase("summary.definite" if condition.sign == "≻" else "summary.semidefinite", matrix=condition.left)
    return condition
