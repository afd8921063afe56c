"""Finds the lines that have no value: a missing transpose, factors in the wrong order, a divisor that is always 0.

Authors add numbers to vectors, take x_i as a row and use a letter again, so a misfit alone proves nothing. One small
change must make a step provable, or else make a formula in XᵀX, or in declared matrices, fit. Without such a
change, only a product or an inverse that cannot be formed counts.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

from derive import terms as t
from derive.notes import prose
from derive.notes.attempts import Attempt, Attempts
from derive.notes.knowledge import NEARBY_LINES, ZERO, grams
from derive.notes.repairs import Mistake
from derive.notes.settings import Setting
from derive.notes.sides import CONSTANTS
from derive.reader.syntax import Node, branch
from derive.reader.usage import has_index_letter
from derive.terms import ONE, Misfit

MAX_CHANGES = 40


def misfit(attempts: Attempts, settings: Sequence[Setting]) -> Mistake | None:
    link = attempts.link
    known = attempts.knowledge
    if not link.can_be_wrong or not (link.is_step or link.names & (known.designs | known.shapes.keys())):
        return None
    fallback = None
    fits_somehow = False
    for setting in settings:
        if not link.first and attempts.loose_names(setting):
            continue
        attempt = attempts.attempt(setting)
        fits_somehow = fits_somehow or bool(attempt and attempt.fits)
        if attempt is None or attempt.fits or not attempt.definitions_fit:
            continue
        if any(other.fits for other in attempts.readings(setting)):
            return None
        is_plain = _is_plain(attempts, attempt)
        if not (is_plain or link.is_step or link.names & known.designs):
            continue
        for words, on_left, node, mended in _mended(attempts, setting):
            side = mended.claim.left if on_left else mended.claim.right
            mistake = Mistake(attempt, f"{words}, to get {side}", on_left)
            if mended.quick and mended.claim.left != mended.claim.right:
                return mistake
            makes_gram = grams(node) - grams((link.left if on_left else link.right).node)
            if is_plain or (makes_gram and _is_about_matrices(attempt)):
                fallback = fallback or mistake
        if is_plain and _has_no_value(attempts):
            fallback = fallback or Mistake(attempt)
    return None if fits_somehow else fallback


def missing_matrix(attempts: Attempts) -> Mistake | None:
    """A solving step whose shapes clash with the equation before it, and which follows once X or Xᵀ is put in."""
    link, known = attempts.link, attempts.knowledge
    latest = known.related(link.names)[:1]
    designs = sorted(known.designs & link.names)
    if not (latest and designs and link.first and link.can_be_wrong) or link.has_derivative:
        return None
    if link.place.line - latest[0].line > NEARBY_LINES or latest[0].names != link.names:
        return None
    setting = Setting(premises=(latest[0],))
    attempt = attempts.attempt(setting)
    if not attempt or not _is_about_matrices(attempt) or prose.speaks_of_square(link.formula):
        return None
    if any(each.fits and each.facts_fit for each in (attempt, *attempts.readings(setting))):
        return None
    design = Node("name", 0, designs[0])
    for factor, on_left in product((branch("transpose", 0, design, text="⊤"), design), (False, True)):
        for node in islice(_insertions((link.left if on_left else link.right).node, factor), MAX_CHANGES):
            mended = attempts.attempt(setting, (node, link.right.node) if on_left else (link.left.node, node))
            if mended and mended.fits and mended.facts_fit and mended.claim.left != mended.claim.right and mended.quick:
                side = mended.claim.left if on_left else mended.claim.right
                reason = f"its shapes do not fit those of line {latest[0].line}"
                return Mistake(attempt, f"put in the factor {_named(factor)}, to get {side}", on_left, reason)
    return None


def _insertions(node: Node, factor: Node) -> Iterator[Node]:
    if node.kind == "name":
        yield branch("mul", node.at, factor, node)
    elif node.kind in ("mul", "add", "neg", "group", "pow"):
        for k, arg in enumerate(node.args[:1] if node.kind == "pow" else node.args):
            for new in _insertions(arg, factor) if node.kind != "pow" or arg.kind == "group" else ():
                yield node.having(*node.args[:k], new, *node.args[k + 1 :])


def _is_about_matrices(attempt: Attempt) -> bool:
    """Not about entries, which may be rows or columns, nor about a gradient that may be either."""
    parts = [part for side in (attempt.claim.left, attempt.claim.right) for part in side.walk()]
    derivatives = [part for part in attempt.claim.right.walk() if isinstance(part, t.Derivative)]
    return not derivatives and not any(isinstance(part, t.Entry | t.Matrix) for part in parts)


def _is_plain(attempts: Attempts, attempt: Attempt) -> bool:
    """Whether the line is about whole matrices whose shapes are beyond doubt."""
    link, declared = attempts.link, attempts.knowledge.shapes.keys()
    if not _is_about_matrices(attempt) or prose.speaks_of_square(link.formula):
        return False
    parts = attempt.claim.left.free | attempt.claim.right.free
    oblong = {p.name for p in parts if ONE not in p.shape and not p.shape.is_square}
    if oblong & (grams(link.left.node) | grams(link.right.node)):
        return True
    return bool(oblong) and link.formula.display and not link.has_derivative and link.names - CONSTANTS <= declared


def _has_no_value(attempts: Attempts) -> bool:
    """Whether the right side, even by itself, has a product that cannot be formed or inverts an oblong matrix."""
    alone = attempts.attempt(Setting(), (attempts.link.right.node, ZERO))
    for part in alone.claim.left.walk() if alone else ():
        inverts = isinstance(part, t.Pow) and t.number_in(part.exponent) == -1 and isinstance(part.base, t.Sym)
        if (inverts or isinstance(part, t.Mul)) and not _has_shape(part) and all(map(_has_shape, part.parts)):
            return True
    return False


def _has_shape(term: t.Term) -> bool:
    try:
        return bool(term.shape)
    except Misfit:
        return False


def _mended(attempts: Attempts, setting: Setting) -> Iterator[tuple[str, bool, Node, Attempt]]:
    link = attempts.link
    for on_left in (False,) if link.left_is_sound else (False, True):
        for words, node in sorted(
            islice(_changes((link.left if on_left else link.right).node), MAX_CHANGES),
            key=lambda change: change[0].startswith("put"),
        ):
            attempt = attempts.attempt(setting, (node, link.right.node) if on_left else (link.left.node, node))
            if attempt and attempt.fits:
                yield words, on_left, node, attempt


def _changes(node: Node) -> Iterator[tuple[str, Node]]:
    if has_index_letter(node.args[0] if node.kind in ("transpose", "prime") else node):
        return
    if node.kind in ("transpose", "prime"):
        yield f"do not transpose {_named(node.args[0])}", node.args[0]
        if node.args[0].kind == "name":
            return
    elif node.kind in ("name", "group") and node.text not in CONSTANTS:
        yield f"transpose {_named(node)}", branch("transpose", node.at, node, text="⊤")
    elif node.kind == "call":
        yield from _changes(branch("mul", node.at, *node.args))
        return
    for k, arg in enumerate(node.args[:1] if node.kind in ("sum", "derivative", "pow", "bar") else node.args):
        for words, new in _changes(arg):
            yield words, node.having(*node.args[:k], new, *node.args[k + 1 :])
    for k in range(1, len(node.args)) if node.kind == "mul" else ():
        first, second = node.args[k - 1 : k + 1]
        if "num" not in (first.kind, second.kind):
            yield (
                f"put {_named(second)} before {_named(first)}",
                node.having(*node.args[: k - 1], second, first, *node.args[k + 1 :]),
            )


def _named(node: Node) -> str:
    if node.kind in ("transpose", "prime") and node.args[0].spelled:
        return f"{t.Sym(node.args[0].spelled)}ᵀ"
    return str(t.Sym(node.spelled)) if node.spelled else "the bracket"


def zero_divisor(attempts: Attempts) -> Mistake | None:
    """A division by Σ(x − x̄), which has lost its square and is 0 for all data."""
    link = attempts.link
    bottoms = (
        [part.args[1] for part in link.right.node.walk() if part.kind == "div"] if "bar" in link.right.kinds else []
    )
    factors = [factor for bottom in bottoms for factor in (bottom.args if bottom.kind == "mul" else (bottom,))]
    for total in (factor for factor in factors if factor.kind == "sum" and factor.args[0].kind == "group"):
        attempt = attempts.attempt(Setting(), (total, ZERO)) if link.sign in "=≔" else None
        if attempt and attempt.quick and isinstance(side := attempt.claim.left, t.Sum):
            squared = replace(side, body=t.power(side.body, 2))
            return Mistake(attempt, f"write {squared}", reason=f"it divides by {side}, which is always 0")
    return None
