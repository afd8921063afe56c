"""Knows the least-squares line, and finds a formula that is one slip away from its slope or its intercept.

Such a formula is often stated once and never derived. One that differs by more is another estimate, and is left alone.
"""

from __future__ import annotations

from derive.notes import prose
from derive.notes.attempts import Attempt, Attempts
from derive.notes.repairs import Mistake, Repair, find_repair
from derive.notes.settings import Setting
from derive.notes.sides import CONSTANTS
from derive.reader.statements import parse

_KINDS = ("sign", "square", "factor")


def slope(x: str, y: str) -> str:
    return rf"\frac{{\sum_i ({x}_i - \bar {x})({y}_i - \bar {y})}}{{\sum_i ({x}_i - \bar {x})^2}}"


def misquoted(attempts: Attempts) -> Mistake | None:
    link = attempts.link
    names, stated = link.right.names.keys() - CONSTANTS, link.right.node
    if names not in ({"x", "y"}, {"X", "Y"}) or stated.kind != "div" or "sum" not in link.right.kinds:
        return None
    if link.right.kinds & {"function", "transpose", "prime", "norm", "abs"} or not link.can_be_wrong:
        return None
    # Other lines, such as that through the origin, may be a slip away from the centred one.
    if not all(any(part.kind == "add" for part in half.walk()) for half in stated.args):
        return None
    if any(map(attempts.knowledge.definition, names, [(), ()])) or prose.is_special_case(link.formula):
        return None
    x, y = sorted(names)
    for what, text in (("slope", slope(x, y)), ("intercept", rf"\bar {y} - \bar {x} {slope(x, y)}")):
        usual = parse(text)[0].node
        readings = [attempts.attempt(Setting(), (usual, form)) for form in link.right.forms]
        if any(each and each.fits and each.quick for each in readings):
            return None
        if (first := readings[0]) and first.fits and first.thorough.witness:
            repair = find_repair(first.thorough, first.context, _KINDS, left_too=False)
            # With another power above the line, it may be a sum of squares or a higher moment.
            if repair and not repair.overall and (repair.change.kind != "square" or _has_same_top(repair, first)):
                return Mistake(first, str(repair), reason=f"it is one slip away from the least-squares {what}")
    return None


def _has_same_top(repair: Repair, attempt: Attempt) -> bool:
    return repair.claim.right.parts[:1] == attempt.claim.right.parts[:1]
