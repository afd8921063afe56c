"""Verdicts as assertions. A failure's message is the verdict, with its counterexample or the declaration to add."""

from collections.abc import Callable
from typing import Any

from derive.kernel import Status, Verdict
from derive.reader import Given
from derive.verification import verify

__tracebackhide__ = True


def assert_proved(claim: object, given: Given = ()) -> None:
    """The claim is proved. One that is only tested fails."""
    _require(verify(claim, given), Status.PROVED)


def assert_holds(claim: object, given: Given = ()) -> None:
    """The claim is proved, or at least tested."""
    _require(verify(claim, given), Status.PROVED, Status.TESTED)


def assert_refuted(claim: object, given: Given = ()) -> None:
    """The claim is false, as a pitfall in the notes should be. One that is unknown fails."""
    _require(verify(claim, given), Status.REFUTED)


def assert_computes(function: Callable[..., Any], formula: object, given: Given = (), *, proved: bool = False) -> None:
    """The function computes the formula. With `proved`, it is not enough that it agrees when run."""
    from derive.codegen import verify_code

    _require(verify_code(function, formula, given), Status.PROVED, Status.PROVED if proved else Status.TESTED)


def _require(verdict: Verdict, *accepted: Status) -> None:
    if verdict.status not in accepted:
        raise AssertionError(f"expected {' or '.join(dict.fromkeys(accepted))}, but it is {verdict!r}")
