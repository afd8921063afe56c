"""Decides whether a link that could not be proved is a mistake. A false alarm is worse than a miss.

The kernel's counterexample is never enough, as the line may be a condition, or lean on something said in words.
There must also be one small change that makes it provable, or else the line must be a step of a chain in plain
symbols. Then it must survive the `defence`.
"""

from __future__ import annotations

import re

from derive import terms as t
from derive.errors import InputError
from derive.kernel import Status, unfold
from derive.notes import prose
from derive.notes.attempts import Attempt, Attempts
from derive.notes.defence import DATA, excuse
from derive.notes.knowledge import defined_name
from derive.notes.repairs import SLIPS, Mistake, Repair, find_repair
from derive.notes.settings import Setting
from derive.notes.sides import CONSTANTS
from derive.reader.syntax import Node, unbracketed

_PLAIN = re.compile(
    r"[a-dmnNptv-zXYi-l]|(\\hat\{)?([abw]|\\(alpha|beta|theta|omega))\}?(_\d|\^\{\*\})?|\\(lambda|eta|mu)"
)
"""The names that stand for any data or any parameter. Others, such as e, ŷ or H, may have a meaning given in words."""
_COUNTS = frozenset("nmN")
_SIZES = _COUNTS | frozenset("pdk")
_STALE = 60
"""Lines after which a definition may no longer be the one that is meant."""
_ONE_SIDED = "{} is on one side only, and may be defined in words or elsewhere"
_TELLING = frozenset(("sum", "bar", "transpose", "prime", "derivative", "norm", "matrix"))


class Inquiry:
    """If it finds no mistake, `confirmed` is a reading in which the line holds, or `reason` says why it stays open."""

    def __init__(self, attempts: Attempts) -> None:
        self.attempts, self.link = attempts, attempts.link
        head = self.link.left.node
        self.redefines = self.link.first and head.kind != "bar" and bool(defined_name(head))
        self.is_estimate = self.redefines and attempts.knowledge.is_parameter(defined_name(self.link.left.node))
        self.reason = ""
        self.confirmed: Attempt | None = None
        self._names: dict[Setting, tuple[set[str], set[str]] | None] = {}

    def mistake(self) -> Mistake | None:
        link, attempts = self.link, self.attempts
        suspected = None
        solving = [] if link.is_step or (self.redefines and not self.is_estimate) else attempts.by_premises
        solving = [
            setting
            for setting in solving
            if len(setting.premises + setting.definitions) <= 2
            and link.place.line - setting.premises[0].line <= _STALE // 2
        ]
        if loose := attempts.loose_names(attempts.by_definitions[-1]):
            self.reason = _ONE_SIDED.format(t.Sym(loose[0]))
        for setting in attempts.hopeful(attempts.by_definitions + solving):
            is_value = (link.left.is_numeric or link.right.is_numeric) and not (link.zeroed and setting.premises)
            accusable = link.can_be_wrong and not is_value
            # A search is worth its time only to find a mistake, or to test what algebra cannot prove.
            attempt = attempts.fitting(setting) if accusable or link.kinds & {"function", "derivative"} else None
            if attempt is None or not self._is_closed(attempt):
                continue
            verdict = attempt.thorough
            if verdict.status in (Status.PROVED, Status.TESTED):
                self.confirmed = attempt
                return None
            self.reason = (
                verdict.reason or "it is no identity, but may be a condition or rest on something said in words"
            )
            if not verdict.witness or not accusable:
                continue
            is_plain = self._is_plain_step(attempt)
            kinds = (*SLIPS, *["data", "letter"] * link.is_step, *["term"] * is_plain)
            repair = find_repair(
                verdict, attempt.context, kinds, left_too=not link.left_is_sound and not self.redefines
            )
            mistake = Mistake(attempt, str(repair or ""), bool(repair and repair.on_left))
            if repair and self._is_evidence(repair, setting):
                return self._unless_excused(mistake, explained=True)
            if not (repair and repair.overall) and is_plain:
                suspected = suspected or mistake
        return suspected and self._unless_excused(suspected, explained=False)

    def _unless_excused(self, mistake: Mistake, explained: bool) -> Mistake | None:
        found = excuse(self.attempts, mistake.attempt, explained)
        if isinstance(found, Attempt):
            self.confirmed = found
        elif found:
            self.reason = found
        return None if found else mistake

    def _unfolded_names(self, attempt: Attempt) -> tuple[set[str], set[str]] | None:
        if attempt.setting not in self._names:
            try:
                names = self._names_of(attempt.claim.left, attempt), self._names_of(attempt.claim.right, attempt)
                self._names[attempt.setting] = names
            except InputError as error:
                self.reason, self._names[attempt.setting] = str(error), None
        return self._names[attempt.setting]

    @staticmethod
    def _names_of(side: t.Term, attempt: Attempt) -> set[str]:
        """A derivative loses the names that do not matter to it, so those of its operand count."""
        if not attempt.context.definitions and not any(
            isinstance(part, t.Derivative | t.Apply) for part in side.walk()
        ):
            return {symbol.name for symbol in side.free}
        unfolded = unfold(side, attempt.context)
        if call := next((part for part in unfolded.walk() if isinstance(part, t.Apply)), None):
            raise InputError(f"the function {t.Sym(call.name)} is not defined in a formula")
        names = {symbol.name for symbol in unfolded.free}
        for part in side.walk():
            if isinstance(part, t.Derivative) and not isinstance(part.body, t.Derivative):
                inner = {symbol.name for symbol in unfold(part.body, attempt.context).free}
                # A tilde marks data or weights that were extended by the intercept.
                letters = [name.removeprefix(r"\tilde{").rstrip("}") if "tilde" in name else name for name in inner]
                loose = [name for name in letters if not _PLAIN.fullmatch(name) and not name[0].isupper()]
                if loose or not {symbol.name for symbol in part.variable.free} - CONSTANTS <= inner:
                    raise InputError(f"it is not clear how {part.body} depends on {part.variable}")
                names |= inner
        return names

    def _lonely(self, attempt: Attempt) -> set[str] | None:
        """The names that one side has and the other lacks; with premises, those that the premises lack."""
        names = self._unfolded_names(attempt)
        if names is None:
            return None
        left, right = names
        if attempt.setting.premises:
            sides = [side for fact in attempt.context.facts for side in (fact.left, fact.right)]
            bodies = [definition.body for definition in attempt.context.definitions]
            return (left | right) - {symbol.name for side in sides + bodies for symbol in side.free} - CONSTANTS
        if "derivative" in self.link.left.kinds and "derivative" not in self.link.right.kinds:
            return right - left - CONSTANTS
        return (left ^ right) - CONSTANTS

    def _is_closed(self, attempt: Attempt) -> bool:
        """Whether nothing in the line is waiting for a definition."""
        lonely = self._lonely(attempt)
        if lonely is None or any(not definition.needs for definition in attempt.setting.definitions):
            return False
        if _mixes_points_and_data(attempt):
            self.reason = "one side seems to be about one point, and the other about all the data"
            return False
        loose = sorted(name for name in lonely if not (self.link.is_step and _PLAIN.fullmatch(name)))
        if loose and not attempt.setting.premises:
            self.reason = _ONE_SIDED.format(t.Sym(loose[0]))
        return not loose

    def _is_evidence(self, repair: Repair, setting: Setting) -> bool:
        """Whether the change is too small, and fits too well, for the line to be meant as it stands."""
        link, change = self.link, repair.change
        names = {symbol.name for part in change.parts for symbol in part.free} - CONSTANTS
        if change.kind == "term" or (change.kind in ("data", "letter") and not (names and names <= DATA)):
            return False
        # x_i may be X_i − X̄, and x² may be x.
        if (change.kind == "letter" and len({name.lower() for name in names}) == 1) or (
            change.kind in ("square", "data") and prose.has_binary_data(link.formula)
        ):
            return False
        if change.kind == "factor" and prose.drops_terms(link.formula):
            return False
        if link.is_step:
            # In ∂E/∂w = … = 0 a factor may have been divided out, but then the 2 would be gone.
            divided_out = repair.overall and (link.zeroed or (not link.first and prose.sets_to_zero(link.formula)))
            return not divided_out or (change.kind == "sign" and link.first and _has_factor_two(link.right.node))
        if (
            setting.premises
            and link.zeroed
            and change.kind == "square"
            and "add" not in (link.left.node.kind, link.right.node.kind)
        ):
            # Σx²r = 0 after Σxr = 0 is the next normal equation.
            return False
        kinds = link.kinds
        is_algebra = len(link.names) > 1 and "pow" in kinds and not setting.premises and not self.redefines
        if not (kinds & _TELLING or is_algebra) or prose.is_hypothesis(link.formula):
            return False
        if self.redefines and not setting.premises:
            return not repair.overall and self._is_no_new_definition(repair)
        return repair.claim.left != repair.claim.right

    def _is_no_new_definition(self, repair: Repair) -> bool:
        """A loss may gain a factor or lose its square on purpose, but hardly a sign, or the 2 of its cross term."""
        kind, right = repair.change.kind, self.link.right.node
        if kind == "factor" and t.num(2) in repair.change.parts and right.kind == "add" and len(right.args) > 2:
            return True
        is_penalty = any(symbol.name == r"\lambda" for part in repair.change.parts for symbol in part.free)
        return kind in ("sign", "transpose", "order") or (self.is_estimate and not is_penalty)

    def _is_plain_step(self, attempt: Attempt) -> bool:
        """Whether a counterexample is enough, as nothing in the line can have a meaning that was missed."""
        link, names = self.link, self._unfolded_names(attempt)
        if not link.is_step or link.zeroed or names is None:
            return False
        if prose.drops_terms(link.formula) or prose.is_special_case(link.formula):
            return False
        left, right = names
        if not right - _SIZES and "function" in link.left.kinds:
            return self._are_two_sizes(left | right | {part.sub for part in link.left.node.walk()} - {""})
        # A function such as f is soon another one, a root may rest on a sign, and x′ may be a new x.
        definitions = attempt.setting.definitions
        oldest = max(link.place.line - _STALE, self.attempts.knowledge.remodelled)
        if any(
            each.line < oldest or (each.node.args[0].kind == "call" and len(each.needs) < 3) for each in definitions
        ):
            return False
        if link.kinds & {"function", "abs"} or ("prime" in link.kinds and "X" not in left):
            return False
        terms = [attempt.claim.left, attempt.claim.right, *[each.body for each in attempt.context.definitions]]
        defined = {each.name for each in attempt.context.definitions}
        weights = {
            p.base.name for term in terms for p in term.walk() if isinstance(p, t.Entry) and isinstance(p.base, t.Sym)
        }
        if weights - defined - DATA - {r"\beta", r"\theta"}:
            return False
        return (
            bool((left | right) - _SIZES) and all(map(_PLAIN.fullmatch, left | right)) and not (left ^ right) - _COUNTS
        )

    def _are_two_sizes(self, letters: set[str]) -> bool:
        """tr I_p = n is wrong only if n and p are declared as the two sizes of a matrix."""
        spaces = [declaration.node.args[-1] for declaration in self.attempts.knowledge.shapes.values()]
        return len(letters) == 2 and any(
            {size.spelled for size in map(unbracketed, space.args)} == letters for space in spaces
        )


def _mixes_points_and_data(attempt: Attempt) -> bool:
    """Authors drop the Σ, or the index, "for a single example", and sum a whole vector."""
    sides = attempt.claim.left, attempt.claim.right
    bodies = [each.body for each in attempt.context.definitions if not isinstance(each.head, t.Entry)]
    loose = [
        {index for part in side.walk() if isinstance(part, t.Entry) for index in part.indices} & side.free
        for side in sides
    ]
    local = {part for each in attempt.context.definitions for part in each.head.parts}
    data = {s for term in (*sides, *bodies) for s in term.free - (set() if term in sides else local) if s.name in DATA}
    sums = [part for term in (*sides, *bodies) for part in term.walk() if isinstance(part, t.Sum)]
    if any(
        each.index not in each.body.free
        and any(isinstance(part, t.Sym) and part.name in DATA for part in _outside_entries(each.body))
        for each in sums
    ):
        return True
    return (loose[0] != loose[1] and not attempt.setting.premises) or len({s.name for s in data}) < len(data)


def _outside_entries(term: t.Term) -> list[t.Term]:
    return (
        [] if isinstance(term, t.Entry) else [term, *[part for each in term.parts for part in _outside_entries(each)]]
    )


def _has_factor_two(node: Node) -> bool:
    if node.kind in ("sum", "div"):
        return _has_factor_two(node.args[0])
    inner = node.args if node.kind in ("neg", "mul", "dot", "group", "add") else ()
    return (node.kind, node.text) == ("num", "2") or any(map(_has_factor_two, inner))
