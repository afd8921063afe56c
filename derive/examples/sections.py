"""Decides which sections follow a derivation in the notes, and in what order."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from derive.codegen import Function
from derive.derivation import Derivation
from derive.errors import InputError
from derive.examples.course import with_course_examples
from derive.examples.crosscheck import crosscheck
from derive.examples.drawing import NoSample, completed, usual_sample
from derive.examples.entered import Entered, entered
from derive.examples.exercise import exercise as drawn_exercise
from derive.examples.givens import listed_columns
from derive.examples.inputs import Inputs, Unsuited
from derive.examples.page import Page
from derive.examples.results import formulas, inputs_of
from derive.examples.sample import Sample
from derive.examples.starts import downhill
from derive.examples.worked import example as worked_example
from derive.examples.worked import require_small
from derive.kernel import Status
from derive.steps import Listing, Section, Typeset

_MOST_TYPESET = 10
"""Lines. A longer function, set again as mathematics, would only repeat the derivation."""
_SCRATCH = re.compile(r"^t_\d &=", re.MULTILINE)
"""A variable of the code's own. Mathematics in such names is harder to read than the derivation was."""


def accompanied(
    derivation: Derivation, *, example: object = None, exercise: int | None = None, strict: bool = True
) -> Derivation:
    """The derivation with its examples, its code and its cross-check, which raises `Disagreement` if it fails.

    `example` is data to work on, and `exercise` a seed. Unless `strict`, they are left out where they do not apply.
    Without the option `code`, the cross-check runs, but neither it nor the code is shown.
    """
    function = derivation.function() if derivation.results and not inputs_of(derivation).functions else None
    sample, tolerated = None, [] if strict else [Unsuited]
    if example is not None:
        with suppress(*tolerated):
            sample = _sample(_inputs(derivation), example if strict else _own_share(derivation, example))
    if sample is None and derivation.kind == "minimum" and derivation.model is not None:
        with suppress(NoSample):
            sample = _sample(_inputs(derivation))
    checked = _crosscheck(derivation, function, sample)
    notes = with_course_examples(derivation)
    if sample is not None:
        notes = notes.followed_by(worked_example(_inputs(derivation), sample))
    if derivation.options.code:
        notes = notes.followed_by(*[each for each in (_code(derivation, function), checked) if each.blocks])
    if exercise is not None:
        with suppress(*tolerated):
            notes = notes.followed_by(*drawn_exercise(_inputs(derivation), exercise))
    return notes


def practised(derivation: Derivation, *, example: object = None, exercise: int | None = None) -> Derivation:
    """With only the worked example and the exercise that were asked for."""
    notes = derivation if example is None else with_example(derivation, example)
    return notes if exercise is None else with_exercise(notes, exercise)


def with_example(derivation: Derivation, data: object = None, /, **values: object) -> Derivation:
    """Symbols that are given no value get small ones, which the example states."""
    inputs = _inputs(derivation)
    return derivation.followed_by(worked_example(inputs, _sample(inputs, data, values)))


def _sample(inputs: Inputs, data: object = None, values: Mapping[str, object] | None = None) -> Sample:
    given = inputs.assigned(entered(data, values, inputs.headings))
    require_small(given)
    has_points = not given.keys().isdisjoint(inputs.columns)
    return downhill(inputs, completed(inputs, given) if has_points else usual_sample(inputs, given), given)


def with_exercise(derivation: Derivation, seed: int = 0) -> Derivation:
    if not isinstance(seed, int):
        raise InputError(f"the seed of an exercise is a whole number, not {seed!r}")
    return derivation.followed_by(*drawn_exercise(_inputs(derivation), seed))


def _own_share(derivation: Derivation, example: object) -> Entered:
    """Data for a whole course may name symbols, such as λ, that only some of its topics have."""
    inputs = _inputs(derivation)
    data = entered(example, wanted=inputs.headings)
    named = {name: value for name, value in data.named.items() if name in inputs.by_name}
    if data.points is None and not named:
        raise Unsuited(f"{derivation.name} has none of these symbols")
    return replace(data, named=named)


def _inputs(derivation: Derivation) -> Inputs:
    has_mistakes = any(step.verdict.status is Status.REFUTED for step in derivation.steps)
    if not derivation.results and (has_mistakes or not formulas(derivation)):
        raise Unsuited(f"{derivation.name} arrives at no formula to put numbers into")
    return inputs_of(derivation)


def _crosscheck(derivation: Derivation, function: Function | None, example: Sample | None) -> Section:
    try:
        return crosscheck(derivation, function, example)
    except NoSample:
        page = Page("crosscheck.title")
        page.say("crosscheck.no-values")
        return page.done()


def _code(derivation: Derivation, function: Function | None) -> Section:
    page = Page("code.title")
    if function is not None:
        page.say("code.source")
        page.write(Listing(function.source))
        # latexify is not there on every Python, and it refuses code that it would misprint.
        with suppress(InputError):
            latex = function.latex()
            if derivation.kind != "argument" and latex.count("&=") <= _MOST_TYPESET and not _SCRATCH.search(latex):
                page.say("code.typeset")
                page.write(Typeset(_indexed(latex, derivation)))
    return page.done()


def _indexed(latex: str, derivation: Derivation) -> str:
    """Code knows no notation, so its xᵢ becomes x⁽ⁱ⁾ again where the derivation writes that."""
    for column in listed_columns(inputs_of(derivation)):
        if column.style == "sup":
            below, above = re.escape(replace(column, style="sub").latex()), column.latex().replace("\\", r"\\")
            latex = re.sub(rf"(?<![\w\\]){below}\b", above, re.sub(rf"(?<![\w\\]){below}(?=\^)", f"({above})", latex))
    return latex
