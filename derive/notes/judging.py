"""Gives each claim of a document its finding: it looks for a proof first, and only then for a mistake.

It remembers the sides that were wrong, so that one mistake is reported once.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

from derive.errors import InputError
from derive.kernel import Status, Verdict
from derive.notes import arithmetic
from derive.notes.attempts import Attempt, Attempts
from derive.notes.estimates import misquoted
from derive.notes.findings import Finding
from derive.notes.knowledge import ZERO, Knowledge, Statement
from derive.notes.links import Link
from derive.notes.misfits import misfit, missing_matrix, zero_divisor
from derive.notes.mistakes import Inquiry
from derive.notes.repairs import Mistake
from derive.notes.settings import Setting
from derive.notes.sides import CONSTANTS, Side
from derive.notes.sources import Place
from derive.reader.syntax import Node


class Outcome(Enum):
    NO_CLAIM = auto()
    IDENTITY = auto()
    BY_DEFINITION = auto()
    FOLLOWS = auto()
    """From earlier equations."""
    OPEN = auto()
    WRONG = auto()
    LEFT_WRONG = auto()
    WRONGLY_SOLVED = auto()
    """It does not follow from earlier equations, but later ones may follow from it."""

    @property
    def is_sound(self) -> bool:
        return self in (Outcome.IDENTITY, Outcome.BY_DEFINITION, Outcome.FOLLOWS)


class Judging:
    def __init__(self, known: Knowledge) -> None:
        self.known = known
        self.findings: list[Finding] = []
        self.blamed: dict[Node, int] = {}
        """The sides that were found wrong, with their lines."""

    def unreadable(self, place: Place, role: str, problem: str) -> Outcome:
        self.findings.append(Finding(*place, Status.UNKNOWN, role, f"cannot be read: {problem}"))
        return Outcome.NO_CLAIM

    def _add(self, link: Link, status: Status, reason: str, verdict: Verdict | None = None, repair: str = "") -> None:
        self.findings.append(Finding(*link.place, status, link.role, reason, verdict, repair))

    def definition(self, link: Link) -> Outcome:
        """A definition is wrong only if it has no value, or misquotes the least-squares line."""
        attempts = Attempts(link, self.known)
        mistake = zero_divisor(attempts) or misfit(attempts, [Setting()]) or misquoted(attempts)
        return self._accuse(link, mistake) if mistake else Outcome.NO_CLAIM

    def claim(self, link: Link, quietly: bool) -> Outcome:
        """`quietly` is for what is more likely a premise than a claim: if it stays open, it gets no finding."""
        if problem := link.left.problem or link.right.problem:
            return self.unreadable(link.place, link.role, problem)
        attempts = Attempts(link, self.known)
        if link.role == "arithmetic":
            return self._arithmetic(attempts, Setting())
        if attempts.with_listed_data:
            return self._arithmetic(attempts, attempts.with_listed_data)
        if mistake := zero_divisor(attempts):
            return self._accuse(link, mistake)
        if self._was_set_to_zero(link) and not attempts.proof(attempts.by_definitions):
            return Outcome.NO_CLAIM
        inquiry = Inquiry(attempts)
        proof = (
            attempts.proof(attempts.by_definitions)
            or attempts.proof(attempts.by_definitions[:2], other_readings=True)
            or self._both_zero(link)
            or attempts.proof(attempts.by_premises)
            or attempts.proof(attempts.by_other_definitions)
        )
        if not proof and link.left.node in self.blamed and not link.first and self._repeats(link):
            return Outcome.WRONG
        if not proof and (
            mistake := misfit(attempts, attempts.by_definitions[:2]) or inquiry.mistake() or missing_matrix(attempts)
        ):
            return self._accuse(link, mistake)
        if proof := proof or inquiry.confirmed or attempts.loose_proof():
            self._add(link, proof.thorough.status, _grounds(proof), proof.thorough)
            setting = proof.setting
            if link.first and len(setting.premises) == 1 and setting.premises[0].names - CONSTANTS <= link.names:
                self.known.rewritten.add(setting.premises[0].original or setting.premises[0].node)
            return (
                Outcome.FOLLOWS
                if setting.premises
                else Outcome.BY_DEFINITION
                if setting.definitions
                else Outcome.IDENTITY
            )
        if attempts.problem and not attempts.was_read:
            return self.unreadable(link.place, link.role, attempts.problem)
        if not quietly:
            self._add(link, Status.UNKNOWN, inquiry.reason or "it does not follow from the formulas before it")
        return Outcome.OPEN

    def _was_set_to_zero(self, link: Link) -> bool:
        """Whether this is the B = 0 of A = B = 0, which is a premise by now and would only prove itself."""
        latest = self.known.equations[-1].node.args if self.known.equations else ()
        return not link.first and link.right.is_zero and latest == (link.left.node, ZERO)

    def _both_zero(self, link: Link) -> Attempt | None:
        """In 0 = A = B, B may be A divided by a constant."""
        if not link.zeroed or link.left.is_zero or link.right.is_zero or link.has_derivative:
            return None
        premise = Statement.of(link.left.node, "=", ZERO, link.place.line, fact=True).with_hats(link.right.names)
        zero = Side(link.right.excerpt.saying("0", 0))
        attempts = Attempts(replace(link, left=link.right, right=zero), self.known)
        proof = attempts.proof([Setting(premises=(premise,))])
        # If B is 0 whatever A is, that says nothing about A.
        return None if not proof or attempts.proof([Setting()]) else proof

    def _arithmetic(self, attempts: Attempts, setting: Setting) -> Outcome:
        link, attempt = attempts.link, attempts.attempt(setting)
        # Nobody writes 0 = 1 by mistake.
        if link.left.text.isdigit() and link.right.text.isdigit() and link.first:
            return Outcome.NO_CLAIM
        if attempt is None:
            return self.unreadable(link.place, link.role, attempts.problem)
        verdict = attempt.thorough
        if verdict.status is not Status.REFUTED:
            self._add(link, verdict.status, verdict.reason or "it is exact", verdict)
            return Outcome.OPEN if verdict.status is Status.UNKNOWN else Outcome.IDENTITY
        readings = [each for each in (attempt, *attempts.readings(setting)) if each.fits]
        try:
            if link.sign in "=≈" and any(
                arithmetic.agrees_when_rounded(each.unfolded, link.sign == "≈") for each in readings
            ):
                self._add(link, Status.TESTED, "it holds to the digits shown")
                return Outcome.IDENTITY
            value = arithmetic.rounded(attempt.unfolded.left) if attempt.fits else ""
        except InputError:
            value = ""
        if not value or not arithmetic.is_calculation(link):
            self._add(link, Status.UNKNOWN, verdict.reason or "the numbers differ, but it may be no calculation")
            return Outcome.OPEN
        if not self._repeats(link):
            self.blamed[link.right.node] = link.place.line
            self._add(
                link, Status.REFUTED, "the numbers differ by more than rounding", verdict, f"the value is {value}"
            )
        return Outcome.WRONG

    def _repeats(self, link: Link, setting: Setting | None = None) -> bool:
        sides = (
            [link.left]
            if link.role == "arithmetic" and not link.first
            else [s for s in (link.left, link.right) if s.names]
        )
        used = (*setting.definitions, *setting.premises) if setting else ()
        nodes = [side.node for side in sides] + [node for each in used for node in (each.original or each.node).args]
        earlier = next((self.blamed[node] for node in nodes if node in self.blamed), None)
        if earlier:
            self._add(link, Status.UNKNOWN, f"it carries on from the mistake on line {earlier}")
        return bool(earlier)

    def _accuse(self, link: Link, mistake: Mistake) -> Outcome:
        if self._repeats(link, mistake.attempt.setting):
            return Outcome.WRONG
        if mistake.on_left and (start := link.left.place).line != link.place.line:
            link = replace(link, place=start)
        wrong = link.left if mistake.on_left or link.right.is_zero else link.right
        if wrong.node.args:
            self.blamed[wrong.node] = link.place.line
        setting, verdict = mistake.attempt.setting, mistake.attempt.thorough
        reason = f"it does not follow from {_lines(setting.premises)}" if setting.premises else "the two sides differ"
        if setting.definitions:
            reason += f", by the definitions on {_lines(setting.definitions)}"
        self._add(
            link,
            Status.REFUTED,
            mistake.reason or verdict.reason or reason,
            None if mistake.reason else verdict,
            mistake.repair,
        )
        if setting.premises:
            return Outcome.WRONGLY_SOLVED
        return Outcome.LEFT_WRONG if mistake.on_left else Outcome.WRONG


def _lines(statements: Sequence[Statement]) -> str:
    numbers = sorted({statement.line for statement in statements} - {0})
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}" if numbers else "the command line"


def _grounds(proof: Attempt) -> str:
    used = (*proof.setting.definitions, *proof.setting.premises)
    return ", ".join(filter(None, (f"from {_lines(used)}" if used else "an identity", proof.note)))
